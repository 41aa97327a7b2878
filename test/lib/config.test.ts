import { lstatSync, mkdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, test, vi } from 'vitest';
import { explainConfig } from '../../src/lib/config.ts';
import { configJsonSchema, parseAt, saveConfigValue } from '../../src/lib/config-schema.ts';
import { scratchFolder, writeUnder } from '../support/scratch.ts';

let root: string;
beforeEach(() => {
  root = scratchFolder();
});

const write = (name: string, content: string | object) => writeUnder(root, name, content);
const explain = (env = {}, folder = 'repo') => explainConfig(join(root, folder), env);
const messages = async () => (await explain()).problems.map(({ message }) => message);

test('the default is to nudge, and under `run` to do the whole handoff', async () => {
  expect((await explain()).config).toMatchObject({ mode: 'nudge', via: 'compact' });
  expect((await explain({ TIDEMARK_RUN: '1' })).config.mode).toBe('auto');
});

test('flags beat the repository, which beats the user, and each value names its source', async () => {
  const user = write('state/config.json', { mode: 'ask', at: '100k', contextWindow: '1m', retentionDays: 7 });
  const project = write('repo/.tidemark.json', { mode: 'off', at: '60%' });
  expect(await explain({ TIDEMARK_MODE: 'auto' }, 'repo/src/deep')).toMatchObject({
    config: { mode: 'auto', at: { share: 0.6 }, contextWindow: 1_000_000, retentionDays: 7 },
    sources: { mode: 'TIDEMARK_MODE', at: project, contextWindow: user, via: 'default' },
    problems: [],
  });
});

test('the search for a repository’s config stops at its top', async () => {
  write('.tidemark.json', { mode: 'off' });
  write('repo/.git/HEAD', '');
  expect((await explain()).config.mode).toBe('nudge');
});

test('a repository can never raise autonomy, set typed text, run a command or delete state', async () => {
  const { config: untouched } = await explain();
  write('repo/.tidemark.json', {
    mode: 'ask',
    via: 'clear',
    continuation: 'push it',
    notify: ['sh'],
    retentionDays: 1,
  });
  const { config, problems } = await explain();
  expect(config).toEqual(untouched);
  expect(problems.map(({ inProject }) => inProject)).toEqual([true, true, true, true, true]);
});

test('a mistake is named with its file, key and form, and falls to its default', async () => {
  const path = write('state/config.json', { mode: 'off', at: '200k' });
  await explain();
  write('state/config.json', { mode: 'of', at: '300k', retention: 3 });
  expect((await explain()).config).toMatchObject({ mode: 'nudge', at: { tokens: 300_000 } });
  expect((await explain({ TIDEMARK_RUN: '1' })).config.mode).toBe('nudge');
  expect(await messages()).toEqual([
    `${path}: "mode" must be auto, ask, nudge or off, not "of".`,
    expect.stringMatching(/"retention" is not a setting.*retentionDays/),
  ]);
  write('state/config.json', '{\n"mode": "auto"\n"at": 5');
  expect((await explain()).config).toEqual({
    mode: 'off',
    via: 'compact',
    recover: true,
    summary: 'auto',
    wrapUp: true,
    carry: 16_000,
    retentionDays: 30,
  });
  expect(await messages()).toEqual([expect.stringContaining(`${path}, line 3: comma expected`)]);
  write('state/config.json', {});
  expect((await explain()).config.at).toBeUndefined();
});

test('removing the mode from a config that also has a typo removes it', async () => {
  write('state/config.json', { mode: 'auto', retention: 3 });
  expect((await explain()).config.mode).toBe('auto');
  saveConfigValue('mode', undefined);
  expect(await explain()).toMatchObject({ config: { mode: 'nudge' }, sources: { mode: 'default' } });
});

test.each([
  ['{ "mode": "off", ', '{}', 'off'],
  ['{ "mode": "auto" }', '{ "mode": "off" "at": 1 }', 'off'],
  ['{ "mode": "auto" }', '{ "mode": "of" }', 'nudge'],
  ['{ "mode": "off" }', '{ "mode": "of" }', 'off'],
])('under `run`, %s with a repository’s %s gives %s', async (user, project, mode) => {
  write('state/config.json', user);
  write('repo/.tidemark.json', project);
  expect((await explain({ TIDEMARK_RUN: '1' })).config.mode).toBe(mode);
});

test('saving keeps a byte-order mark and a Latin-1 comment, and writes UTF-8; a Latin-1 value is refused', async () => {
  const before = Buffer.from('\xef\xbb\xbf{\r\n  "mode": "ask" // caf\xe9\r\n}\r\n', 'latin1');
  const path = write('state/config.json', before);
  saveConfigValue('continuation', 'Voilà, 続けて');
  expect(await explain()).toMatchObject({ config: { continuation: 'Voilà, 続けて' }, problems: [] });
  saveConfigValue('continuation', undefined);
  expect(readFileSync(path)).toEqual(before);
  write('state/config.json', Buffer.from('{ "continuation": "Voil\xe0" }', 'latin1'));
  expect(await messages()).toEqual([expect.stringContaining('Save the file as UTF-8')]);
});

test.each([
  ['a byte-order mark and CRLF', '\ufeff{\r\n"mode": "ask"\r\n}\r\n'],
  ['comments and a trailing comma', '// mine\n{ "mode": "ask", /* why */ }'],
  ['capitals, spaces and a quoted number', '{ "mode": " Ask ", "retentionDays": "14" }'],
  ['a schema and a null', '{ "$schema": "x", "mode": "ask", "at": null }'],
])('%s change nothing', async (_, text) => {
  write('state/config.json', text);
  expect(await explain()).toMatchObject({ config: { mode: 'ask' }, problems: [] });
});

test('a folder, a huge file or an unwritable state folder throws nothing', async () => {
  write('state/config.json/x', '');
  write('repo/.tidemark.json', ' '.repeat(1_000_001));
  expect(await messages()).toEqual([expect.stringContaining('at most 1 MB'), expect.stringContaining('at most 1 MB')]);
  vi.stubEnv('TIDEMARK_HOME', write('a-file', ''));
  write('repo/.tidemark.json', { mode: 'off' });
  expect(await explain()).toMatchObject({ config: { mode: 'off' }, problems: [] });
});

test('amounts are read as people write them', () => {
  for (const text of ['250k', '250K', ' 250 k', '0.25m', '250,000', '250_000', 250_000]) {
    expect(parseAt(text)).toEqual({ tokens: 250_000 });
  }
  expect(parseAt('62.5 %')).toEqual({ share: 0.625 });
  for (const text of ['', '4%', '96%', '60', 0.6, '250.000', '2,5k', '-250k', '1e5'])
    expect(parseAt(text)).toBeUndefined();
});

test.each([
  ['off', 'off'],
  [undefined, 'nudge'],
])('saving %s over a mode that is there twice gives %s', async (saved, mode) => {
  write('state/config.json', '{ "mode": "ask", "mode": "auto" }');
  saveConfigValue('mode', saved);
  expect((await explain()).config.mode).toBe(mode);
});

test('saving keeps comments, permissions and a link, and refuses a wrong value', () => {
  const before = '{\n\t// careful\n\t"mode": "ask" // for now\n}\n';
  const real = write('dotfiles/tidemark.json', before);
  const { mode } = statSync(real);
  mkdirSync(join(root, 'state'));
  symlinkSync(real, join(root, 'state/config.json'));
  saveConfigValue('at', '250k');
  saveConfigValue('mode', 'off');
  expect(() => saveConfigValue('at', '1%')).toThrow('5% to 95%');
  expect(readFileSync(real, 'utf8')).toBe('{\n\t"at": "250k",\n\t// careful\n\t"mode": "off" // for now\n}\n');
  expect(lstatSync(join(root, 'state/config.json')).isSymbolicLink()).toBe(true);
  expect(statSync(real).mode).toBe(mode);
});

test('the examples load, and the manual has every key of the schema', async () => {
  write('state/config.json', readFileSync('examples/config.jsonc', 'utf8'));
  write('repo/.tidemark.json', readFileSync('examples/project.jsonc', 'utf8'));
  expect(await explain()).toMatchObject({
    config: { mode: 'ask', at: { share: 0.25 }, retentionDays: 14 },
    problems: [],
  });
  const manual = readFileSync('docs/reference.md', 'utf8');
  for (const key of Object.keys(configJsonSchema().properties)) expect(manual).toContain(`\`${key}\``);
});
