import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { turnIsOver } from '../../../src/claude/transcript/latest.ts';

const answer = { type: 'assistant', message: { content: 'Done.' } };
const stopped = { type: 'attachment', attachment: { type: 'hook_stopped_continuation' } };
const summary = (fields = {}) => ({ type: 'system', subtype: 'stop_hook_summary', hookErrors: [], ...fields });

test.each([
  ['a hook ended it', [stopped], true],
  ['the Stop hooks let it end', [summary()], true],
  ['a Stop hook only failed', [summary({ hookErrors: ['not found'], failedHookErrorIndexes: [0] })], true],
  ['the API failed', [{ ...answer, isApiErrorMessage: true }], true],
  ['the Stop hooks have yet to answer', [], false],
  ['a Stop hook blocked', [summary({ hookErrors: ['Run the linter'] })], false],
  ['a Stop hook added context', [summary({ hookAdditionalContext: ['Wrap up'] })], false],
  ['a teammate wrote since', [stopped, { type: 'user', message: { content: 'Another Claude session sent' } }], false],
])('whether a turn with no duration row is over: %s', (_, rows, over) => {
  const folder = mkdtempSync(join(tmpdir(), 'tidemark-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const path = join(folder, 'transcript.jsonl');
  writeFileSync(path, [answer, ...rows].map((row) => `${JSON.stringify(row)}\n`).join(''));
  expect(turnIsOver(path)).toBe(over);
});
