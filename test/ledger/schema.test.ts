import { expect, test } from 'vitest';
import { LIST_FIELDS } from '../../src/ledger/fields.ts';
import { parseLedgerCall, toolInputSchema } from '../../src/ledger/schema.ts';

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
  [{ ...base, task: 3 }, '`task` must be a string, not 3'],
  [{ ...base, done: ['a', {}] }, '`done[1]` must be a string'],
  [{ ...base, files: [{ why: 'w' }] }, '`files[0].path` is missing'],
  [{ ...base, files: [{ path: 'a', line: 3 }] }, '`line` is not a field of `files[0]`'],
  [{ ...base, notes: 'x' }, '`notes` is not a field of `ready`'],
  [{ ...base, ...JSON.parse('{"then":"stop"}') }, '`then` must be continue, wait or end'],
  [{ ...base, done: ['x'.repeat(20_000)], lessons: ['é'.repeat(25_000)] }, 'Shorten `lessons` (50,000 bytes)'],
])('refuses a bad call and names the field (%#)', (input, message) => {
  expect(() => parseLedgerCall('ready', input)).toThrow(message);
});

test('takes exactly 64 KB, and no more', () => {
  const sized = (bytes: number) => () => parseLedgerCall('checkpoint', { task: 'x'.repeat(bytes - 1), next: 'n' });
  expect(sized(65_536)).not.toThrow();
  expect(sized(65_537)).toThrow('Shorten `task`');
});

test('lists every field, compactly', () => {
  const fields = ['task', 'next', ...LIST_FIELDS, 'files'];
  expect(Object.keys(toolInputSchema('checkpoint').properties)).toEqual(fields);
  expect(Object.keys(toolInputSchema('ready').properties)).toEqual([...fields, 'focus', 'then']);
  expect(JSON.stringify([toolInputSchema('checkpoint'), toolInputSchema('ready')]).length).toBeLessThan(1_400);
});
