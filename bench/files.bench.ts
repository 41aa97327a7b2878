import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { SourceMap } from 'node:module';
import { join, relative, resolve } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { buildSync } from 'esbuild';
import { expect, test } from 'vitest';
import { scratchFolder } from '../test/support/scratch.ts';
import { bash, ready, supervise } from '../test/support/supervised.ts';

const ROOT = join(import.meta.dirname, '..');
const ROUNDS = 3;
/** No real model answers at once, so by then the client has written its transcript. */
const THINK_MS = 500;

/** Runs first in the server. For each request, it logs the functions that ran up to the answer. */
const probe = (log: string) => `{
  require = require('node:module').createRequire(${JSON.stringify(join(ROOT, 'package.json'))});
  const fs = require('node:fs');
  const session = new (require('node:inspector').Session)();
  session.connect();
  session.post('Profiler.enable');
  session.post('Profiler.startPreciseCoverage', { callCount: true });
  const takeOffsets = (offsets) => {
    session.post('Profiler.takePreciseCoverage', (_, { result }) => {
      const functions = result.find(({ url }) => url.endsWith('covered.cjs'))?.functions ?? [];
      offsets = functions.flatMap(({ ranges: [{ count, startOffset }] }) => (count ? startOffset : []));
    });
    return offsets;
  };
  let request, journalReads;
  const { openSync } = fs, { emit } = process.stdin, { write } = process.stdout;
  fs.openSync = (path, flags, mode) => {
    if (flags === 'r' && /clients.*journal.jsonl$/.test(path)) journalReads++;
    return openSync(path, flags, mode);
  };
  process.stdin.emit = function (event, data) {
    if (event === 'data') [request, journalReads] = [String(data), 0, takeOffsets()];
    return emit.apply(this, arguments);
  };
  process.stdout.write = function () {
    fs.appendFileSync(${JSON.stringify(log)}, JSON.stringify({ request, journalReads, offsets: takeOffsets() }) + '\\n');
    return write.apply(this, arguments);
  };
}`;

/** A copy of the package, with the probe in its MCP server. */
function coveredPackage(folder: string, log: string) {
  const { files } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
  for (const name of ['package.json', ...files]) cpSync(join(ROOT, name), join(folder, name), { recursive: true });
  const outfile = join(folder, 'dist/mcp/covered.cjs');
  buildSync({
    entryPoints: [join(ROOT, 'src/entries/mcp/main.ts')],
    outfile,
    bundle: true,
    platform: 'node',
    // In one bundle with its lazy importers, zod would be used before it is initialised.
    external: ['zod'],
    mainFields: ['module', 'main'],
    define: { 'import.meta.dirname': '__dirname' },
    banner: { js: probe(log) },
    sourcemap: true,
  });
  writeFileSync(join(folder, 'dist/mcp/main.js'), "import('./covered.cjs');");

  const code = readFileSync(outfile, 'utf8');
  const map = new SourceMap(JSON.parse(readFileSync(`${outfile}.map`, 'utf8')));
  const sourceAt = (offset: number) => {
    const lines = code.slice(0, offset).split('\n');
    const { originalSource = '' } = map.findEntry(lines.length - 1, lines.at(-1).length) as { originalSource?: string };
    return relative(ROOT, resolve(outfile, '..', originalSource));
  };
  return { cli: join(folder, 'dist/cli/main.js'), sourceAt };
}

/** Unset, not `WITH_MOD`: checking a variable's value runs one more file. */
const DEFAULTS = { TIDEMARK_SUBMIT: '', TIDEMARK_SUMMARY: '' };

test.each([
  ['with the default settings', { env: DEFAULTS }, {}],
  ['with the pane only', { env: { ...DEFAULTS, TIDEMARK_SUBMIT: 'pane' } }, {}],
  ['with a config, a focus and files', { env: DEFAULTS, config: { carry: '8k' } }, { focus: 'Tides', files: ['a.ts'] }],
])('the source files that a warm MCP server runs, %s', async (setting, options, fields) => {
  const folder = scratchFolder();
  const log = join(folder, 'coverage.jsonl');
  const { cli, sourceAt } = coveredPackage(join(folder, 'package'), log);
  const client = await supervise({ cli, ...options });
  await client.stage.exec('git', ['init']);
  const slowly = (reply) => () => delay(THINK_MS, reply);
  for (let round = 1; round <= ROUNDS; round++) {
    const work = [bash('echo work', 80_000), bash('echo uneventful', 81_000), ready(fields, 82_000)];
    client.model.script('agent', ...work.map(slowly), { text: 'Done.', tokens: 30_000 });
    await client.say('Go');
    await client.request('agent', 4 * round);
    await client.ends('resumed');
  }

  const answers = readFileSync(log, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  for (const [title, wanted] of [
    ['An uneventful tool call', /^(?=.*PostToolBatch).*echo uneventful/],
    ['ready', /"name":"ready"/],
  ] as const) {
    // The first round warms the server. Its timer can fire during a request, so the shorter list counts.
    const [{ files, journalReads }, ...others] = answers
      .filter(({ request }) => wanted.test(request))
      .slice(1)
      .map(({ offsets, journalReads }) => ({
        files: [...new Set<string>(offsets.map(sourceAt))].filter((path) => path.startsWith('src/')).sort(),
        journalReads,
      }))
      .sort((a, b) => a.files.length - b.files.length);
    expect(others).toHaveLength(ROUNDS - 2);
    console.log(
      `\n${title}, ${setting}:  ${files.length} source files, ${journalReads} reads of the journal\n${files.join('\n')}`,
    );
  }
});
