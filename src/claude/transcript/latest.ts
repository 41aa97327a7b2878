// Where a conversation stands, read from the end of its transcript whatever the file's size.

import { statSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { asText, type Call } from '../../core/history.ts';
import { BOUNDARY_NEEDLE, blocksOf, findBackward, isBoundary, type Row, textOf, timeOf } from './rows.ts';
import { readCall } from './tools.ts';

type Place = { cwd: string; branch?: string; atMs: number };

/** Where the last message was written. Undefined if there is none. */
export function lastPlace(path: string): Place | undefined {
  return findBackward(path, { needles: ['"user"', '"assistant"'] }, (row) => {
    if (!row.message || typeof row.cwd !== 'string') return undefined;
    return { cwd: row.cwd, branch: branchOf(row), atMs: timeOf(row) };
  });
}

/** The client writes HEAD when there is no branch. */
export function branchOf({ gitBranch }: Row): string | undefined {
  return asText(gitBranch).replace(/^HEAD$/, '') || undefined;
}

/** The text of the agent's last message, and its calls that have no result yet. */
export function lastAnswer(path: string): { text: string; openCalls: Call[] } {
  const answered = new Set<string | undefined>();
  const rows: Row[] = [];
  findBackward(path, { needles: ['"assistant"', '"tool_result"'] }, (row) => {
    if (row.type === 'user') for (const block of blocksOf(row.message?.content)) answered.add(block.tool_use_id);
    if (row.type !== 'assistant') return undefined;
    if (rows[0] && rows[0].message?.id !== row.message?.id) return true;
    rows.unshift(row);
    return undefined;
  });
  const openCalls = rows.flatMap((row) =>
    blocksOf(row.message?.content)
      .filter(({ type, id }) => type === 'tool_use' && !answered.has(id))
      .map((block) => readCall(block, row)),
  );
  return { text: rows.map((row) => textOf(row.message?.content)).join('\n'), openCalls };
}

/** Claude Code writes its rows about 100 ms late, and later when the machine is busy. */
const MAX_LAG_MS = 2_000;

/** Whether something that happened a moment ago has yet to show in the file. */
export function lagsBehind(path: string, happenedAtMs: number): boolean {
  const writtenAtMs = statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  return writtenAtMs < happenedAtMs && Math.abs(Date.now() - happenedAtMs) < MAX_LAG_MS;
}

/** Waits for the call's row to be written. False if the main agent turns out to have made no such call. */
export async function awaitOpenCall(path: string, matches: (call: Call) => boolean): Promise<boolean> {
  for (const deadline = performance.now() + MAX_LAG_MS; performance.now() < deadline; await delay(10)) {
    if (lastAnswer(path).openCalls.some(matches)) return true;
  }
  return false;
}

/** Waits for one of the conversation's last rows to be written. */
export async function awaitRow(path: string, uuid: string): Promise<void> {
  for (const deadline = performance.now() + MAX_LAG_MS; performance.now() < deadline; await delay(5)) {
    let rowsLeft = 50;
    const verdict = (row: Row): boolean | undefined => row.uuid === uuid || (--rowsLeft > 0 && undefined);
    if (findBackward(path, { needles: ['"uuid"'] }, verdict)) return;
  }
}

/**
 * When the work began that the person has rewound, given the last row that the client still holds. The transcript
 * itself shows a rewind only with the next row, and that of a /compact may not be written yet.
 */
export function rewoundSince(path: string, lastRow: string): number | undefined {
  let wasAnswered = false;
  let sinceMs: number | undefined;
  const reachesIt = findBackward(path, { needles: ['"user"', '"assistant"', BOUNDARY_NEEDLE, lastRow] }, (row) => {
    if (row.uuid === lastRow || isBoundary(row)) return row.uuid === lastRow;
    wasAnswered ||= row.type === 'assistant' && row.message?.model !== '<synthetic>';
    const isResult = blocksOf(row.message?.content).some(({ type }) => type === 'tool_result');
    if (wasAnswered && row.type === 'user' && !row.isMeta && !isResult) sinceMs = timeOf(row);
    return undefined;
  });
  return reachesIt ? sinceMs : undefined;
}

/** Whether the last thing in the conversation is the end of a turn, a local command's output or an interruption. */
export function turnIsOver(path: string): boolean {
  const over = (row: Row): boolean | undefined => {
    if (row.subtype === 'turn_duration' || row.subtype === 'local_command' || isBoundary(row)) return true;
    // While a teammate lives no `turn_duration` is written, so each way to end a turn is known by its own row.
    if (row.attachment?.type === 'hook_stopped_continuation') return true;
    if (row.subtype === 'stop_hook_summary') return !prolongsTurn(row);
    if (row.type === 'assistant') return row.isApiErrorMessage === true;
    if (row.type !== 'user' || row.isCompactSummary || (row.isMeta && !row.promptSource)) return undefined;
    return /^(\[Request interrupted|<local-command-|<command-name>|<bash-std)/.test(textOf(row.message?.content));
  };
  return (
    findBackward(path, { needles: ['"user"', '"assistant"', '"system"', '"hook_stopped_continuation"'] }, over) ?? true
  );
}

/** A Stop hook that blocks is listed among the errors, together with those that only failed. */
function prolongsTurn(summary: Row): boolean {
  const count = (field: string): number => [summary[field] ?? []].flat().length;
  const answers = count('hookErrors') - count('failedHookErrorIndexes') + count('hookAdditionalContext');
  return answers > 0 && !summary.preventedContinuation;
}

export function hasActiveGoal(path: string): boolean {
  const active = ({ attachment }: Row): boolean | undefined =>
    attachment?.type === 'goal_status' ? !attachment.met && !attachment.failed : undefined;
  return findBackward(path, { needles: ['"goal_status"'] }, active) ?? false;
}
