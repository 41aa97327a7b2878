import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';

const ENTRIES = ['cli', 'hooks', 'mcp', 'watcher'];
/** From the top down. A folder imports from its own layer and from those below. */
const LAYERS = [
  ENTRIES,
  ['plugin'],
  ['context', 'handoff', 'handover', 'launch', 'ledger', 'recall', 'recorder', 'rehearsal', 'watermark'],
  ['pane', 'transcript'],
  ['prose', 'store'],
  ['lists', 'text'],
];

const root = join(import.meta.dirname, '../src');
const sources = new Map(
  readdirSync(root, { recursive: true, encoding: 'utf8' })
    .filter((file) => file.endsWith('.ts'))
    .map((file) => [file, readFileSync(join(root, file), 'utf8')]),
);
/** Lazy imports and imports of types count too. */
const imports = [...sources].flatMap(([from, text]) =>
  [...text.matchAll(/\b(?:from |import ?\(?)'(\.[^']*\.ts)'/g)].map(([, path]) => ({
    from,
    to: join(dirname(from), path),
  })),
);
const folderOf = (file: string) => file.split('/')[0];
const layerOf = (file: string) => LAYERS.findIndex((folders) => folders.includes(folderOf(file)));
const foldersWith = (pattern: RegExp) =>
  [...new Set([...sources].flatMap(([file, text]) => (pattern.test(text) ? folderOf(file) : [])))].sort();

test('every folder has a layer, and every file is reached from an entry', () => {
  expect([...sources.keys()].filter((file) => layerOf(file) === -1)).toEqual([]);
  // The build wraps each entry in the loader of chunks.
  const reached = new Set([...ENTRIES.map((entry) => `${entry}/main.ts`), 'store/chunks.ts']);
  for (const file of reached) for (const { from, to } of imports) if (from === file) reached.add(to);
  expect([...reached].sort()).toEqual([...sources.keys()].sort());
});

test('imports run from entries to logic to adapters', () => {
  expect(imports.filter(({ from, to }) => layerOf(to) < layerOf(from))).toEqual([]);
});

test('nothing imports an entry, not even another entry', () => {
  expect(imports.filter(({ from, to }) => ENTRIES.includes(folderOf(to)) && folderOf(from) !== folderOf(to))).toEqual(
    [],
  );
});

test('no file imports itself by way of others', () => {
  // An import cannot be part of a cycle if nothing leads to it or on from it.
  let left = imports;
  for (let count = Infinity; left.length < count; ) {
    count = left.length;
    const [importers, imported] = [new Set(left.map(({ from }) => from)), new Set(left.map(({ to }) => to))];
    left = left.filter(({ from, to }) => imported.has(from) && importers.has(to));
  }
  expect(left).toEqual([]);
});

test('only the transcript adapter knows the fields of a row', () => {
  expect(
    foldersWith(/isSidechain|isMeta|parentUuid|toolUseResult|compact_boundary|compactMetadata|\breadRows/),
  ).toEqual(['transcript']);
});

test('only the pane adapter runs tmux, besides the rehearsal on its private server', () => {
  expect(foldersWith(/\('tmux',|'(capture-pane|send-keys|paste-buffer)'|TMUX_PANE/)).toEqual(['pane', 'rehearsal']);
});

test('what is said to the model under Tidemark’s label is prose', () => {
  expect(foldersWith(/['"`]\[tidemark\] /)).toEqual(['prose']);
});
