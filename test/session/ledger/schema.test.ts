import { expect, test } from 'vitest';
import { LIST_FIELDS } from '../../../src/core/ledger/fields.ts';
import { LEDGER_SCHEMAS, parseInput } from '../../../src/core/ledger/schema.ts';
import { listingOf } from '../../../src/entries/mcp/server.ts';
import { checkpointTool, readyTool } from '../../../src/session/signal.ts';

const parseLedgerCall = (tool, input) => parseInput(LEDGER_SCHEMAS[tool], input);
const base = { task: 'Port the parser', next: 'Run the tests' };

test.each([
  ['one rule', ['one rule']],
  ['["a", "b"]', ['a', 'b']],
  ['[ ] not JSON', ['[ ] not JSON']],
  ['[1, 2]', ['[1, 2]']],
  ['{"error": "quota"}', ['{"error": "quota"}']],
  [['  kept as it is\n', '', null], ['  kept as it is\n']],
  ['[]', undefined],
  [null, undefined],
])('reads the list %j', (errors, expected) => {
  expect(parseLedgerCall('checkpoint', { ...base, errors }).fields.errors).toEqual(expected);
});

test.each([
  ['a.ts', [{ path: 'a.ts' }]],
  ['[id].tsx', [{ path: '[id].tsx' }]],
  ['[{"path":"a.ts","why":"w"}]', [{ path: 'a.ts', why: 'w' }]],
  [{ path: 'a.ts', symbols: 'f' }, [{ path: 'a.ts', symbols: ['f'] }]],
])('reads the files %j', (files, expected) => {
  expect(parseLedgerCall('ready', { ...base, files }).fields.files).toEqual(expected);
});

test('keeps focus and then apart from the ledger', () => {
  const { fields, focus, then } = parseLedgerCall('ready', { ...base, ...JSON.parse('{"focus":"API","then":"Wait"}') });
  expect([fields, focus, then]).toEqual([base, 'API', 'wait']);
});

test.each([
  [undefined, '`task` is missing'],
  ['text', 'the input must be an object'],
  [{ task: 't', next: ' ' }, '`next` is missing'],
  [{ ...base, task: [] }, '`task` is missing'],
  [{ ...base, files: [{ why: 'w' }] }, '`files[0].path` is missing'],
  [{ ...base, ...JSON.parse('{"then":"later"}') }, '`then` must be continue, wait or end'],
  [{ ...base, done: ['x'.repeat(20_000)], lessons: ['é'.repeat(25_000)] }, 'Shorten `lessons` (50,000 bytes)'],
])('refuses a bad call and names the field (%#)', (input, message) => {
  expect(() => parseLedgerCall('ready', input)).toThrow(message);
});

test.each([
  [
    { decisions: [{ decision: 'sqlite', reason: 'no server' }] },
    { decisions: ['decision: sqlite; reason: no server'] },
  ],
  [{ decisions: '[{"what":"a","why":["b","c"]}]' }, { decisions: ['what: a; why: b; c'] }],
  [{ done: ['a', {}, 3] }, { done: ['a', '3'] }],
  [
    { in_flight: 'a', Constraint: 'b', 'Lessons learned': 'c' },
    { inFlight: ['a'], constraints: ['b'], lessons: ['c'] },
  ],
  [{ inProgress: 'a', inFlight: 'b' }, { inFlight: ['a', 'b'] }],
  [{ next_steps: ['lint', 'push'] }, { next: 'Run the tests; lint; push' }],
  [{ focus: 'API', branch: 'main', blank: null }, { notes: ['branch: main', 'focus: API'] }],
  [
    { verify: [{ command: 'npm test' }], skills: [{ name: 'tidy' }] },
    { verify: ['npm test'], skills: ['tidy'] },
  ],
  [{ verify: { cmd: 'make', why: 'w' } }, { verify: ['make'], notes: ['verify: cmd: make; why: w'] }],
  [{ files: [{ file_path: 'a', reason: 'w', line: 3 }] }, { files: [{ path: 'a', why: 'w; line: 3' }] }],
  [{ files: { 'a.ts': 'w', 'b/c': '' } }, { files: [{ path: 'a.ts', why: 'w' }, { path: 'b/c' }] }],
  [{ ledger: '{"done":["a"]}' }, { done: ['a'] }],
  [
    { constraints: [], awaiting: '[]', done: [] },
    { constraints: [], awaiting: [] },
  ],
  [{ constraints: null, awaiting: '' }, {}],
])('takes %j', (input, expected) => {
  expect(parseLedgerCall('checkpoint', { ...base, ...input }).fields).toEqual({ ...base, ...expected });
});

test('takes exactly 64 KB, and no more', () => {
  const sized = (bytes: number) => () => parseLedgerCall('checkpoint', { task: 'x'.repeat(bytes - 1), next: 'n' });
  expect(sized(65_536)).not.toThrow();
  expect(sized(65_537)).toThrow('Shorten `task`');
});

test('lists every field, compactly', () => {
  const fields = ['task', 'next', ...LIST_FIELDS, 'files'];
  expect(Object.keys(listingOf(checkpointTool).inputSchema.properties)).toEqual(fields);
  expect(Object.keys(listingOf(readyTool).inputSchema.properties)).toEqual([...fields, 'focus', 'then']);
  expect(JSON.stringify([listingOf(checkpointTool).inputSchema, listingOf(readyTool).inputSchema]).length).toBeLessThan(
    1_400,
  );
});
