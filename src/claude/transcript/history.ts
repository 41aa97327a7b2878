import { existsSync, statSync } from 'node:fs';
import { asRecord, type Cursor, type HistoryEvent } from '../../core/history.ts';
import { subagentTranscripts } from './files.ts';
import { digestBefore, wasRewritten } from './milestones.ts';
import { RowReader } from './row-reader.ts';
import {
  BOUNDARY_NEEDLE,
  isBoundary,
  type Line,
  liveStart,
  parseRow,
  type Row,
  readLines,
  textOf,
  timeOf,
} from './rows.ts';

/** A prompt with many pasted images is still a prompt. */
export const MAX_ROW_BYTES = 64 * 1024 * 1024;
const HEAD_BYTES = 512;
/** Most of a transcript's bytes, and nothing that the other rows do not say. Matches a row's own type only. */
const BULK =
  /^[^{]*\{[^{]*"type": ?"(?:api-request|call-started|file-history|progress"(?!.*(?:agent_progress|"message")))/;

/**
 * What happened in a transcript, in order, from the cursor on. The cursor moves with the reading, so it can be stored
 * and passed again. Of a subagent's rows only the edits are told. A transcript that was rewritten is read from its
 * start, and the rows' times tell which are new. Throws if there is no file.
 */
export function* readHistory(transcript: string, cursor: Cursor = { offset: 0, reread: 0 }): Generator<HistoryEvent> {
  const rewritten = wasRewritten(transcript, cursor);
  const toldUntilMs = (rewritten && cursor.atMs) || -1;
  if (rewritten) Object.assign(cursor, { offset: 0, reread: 0 });
  try {
    for (const event of readOn(transcript, cursor)) {
      // A prompt has an id, so telling it twice does no harm.
      if (event.atMs > toldUntilMs || (event.atMs === toldUntilMs && event.kind === 'prompt')) yield event;
    }
  } finally {
    cursor.digest = digestBefore(transcript, cursor.offset);
  }
}

/** What happened since the last compaction. Nothing if there is no file yet. */
export function readLiveHistory(transcript: string): Iterable<HistoryEvent> {
  const from = liveStart(transcript);
  return existsSync(transcript) ? readHistory(transcript, { offset: from, reread: from }) : [];
}

function* readOn(transcript: string, cursor: Cursor): Generator<HistoryEvent> {
  const reader = new RowReader();
  let atMs = 0;
  for (const line of readLines(transcript, { from: cursor.reread, maxBytes: MAX_ROW_BYTES })) {
    const row = isBulk(line) ? undefined : parseRow(line);
    if (!row && line.torn) return;
    atMs = Math.max(atMs, row ? timeOf(row) : 0);
    const happenings = row ? reader.read(row, line.start) : [];
    if (line.start < cursor.offset) continue;
    cursor.offset = line.end;
    cursor.atMs = Math.max(cursor.atMs ?? 0, atMs);
    cursor.reread = reader.firstOpenCall() ?? line.end;
    for (const happening of happenings) yield { ...happening, atMs, offset: line.start };
  }
}

export function isBulk({ bytes }: Line): boolean {
  return BULK.test(bytes.toString('latin1', 0, HEAD_BYTES));
}

export function* readSubagentEdits(transcript: string, sinceMs: number): Generator<HistoryEvent> {
  for (const path of subagentTranscripts(transcript)) {
    if (statSync(path).mtimeMs < sinceMs) continue;
    for (const event of readHistory(path)) if (event.kind === 'edit' && event.atMs >= sinceMs) yield event;
  }
}

/** More than the rows of a full context of 1M tokens, which hold most output twice. */
const MAX_PARSED_BYTES = 12 * 1024 * 1024;
const MAX_SCANNED_BYTES = 192 * 1024 * 1024;
/** A longer row holds images, which cost little to parse. */
const MAX_COUNTED_ROW_BYTES = 256 * 1024;

/**
 * What happened in the last few contexts, at a cost that does not grow with the transcript. `contexts` in the result is
 * how many were asked for and lie before this transcript's start. Throws if there is no file.
 */
export function readRecentHistory(transcript: string, contexts: number): { events: HistoryEvent[]; contexts: number } {
  let [from, parsed, left] = [0, 0, contexts];
  let size: number | undefined;
  for (const line of readLines(transcript, { backward: true, maxBytes: MAX_ROW_BYTES })) {
    size ??= line.end;
    const isRead = !isBulk(line);
    if (isRead) parsed += Math.min(line.bytes.length, MAX_COUNTED_ROW_BYTES);
    if (isRead && line.bytes.includes(BOUNDARY_NEEDLE) && isBoundary(parseRow(line) ?? {})) left--;
    if (left > 0 && parsed < MAX_PARSED_BYTES && size - line.start < MAX_SCANNED_BYTES) continue;
    [from, left] = [line.start, 0];
    break;
  }
  const events = [...readHistory(transcript, { offset: from, reread: from })];
  return { events, contexts: Math.max(0, left - 1) };
}

/** `briefs` are the message that started a subagent and those that its starter sent later. They are not among `events`. */
type SubagentHistory = { briefs: string[]; events: HistoryEvent[] };

/** A fork has no brief: it begins with another's conversation, which its own transcript does not hold. */
export function readSubagent(transcript: string): SubagentHistory | undefined {
  const reader = new RowReader();
  const briefs = new Map<string | undefined, string>();
  const events: HistoryEvent[] = [];
  let atMs = 0;
  for (const line of readLines(transcript, { maxBytes: MAX_ROW_BYTES })) {
    const row = isBulk(line) ? undefined : parseRow(line);
    if (!row) continue;
    if (briefs.size === 0 && (row.type === 'assistant' || row.type === 'fork-context-ref')) return undefined;
    atMs = Math.max(atMs, timeOf(row));
    if ((briefs.size === 0 && row.type === 'user') || isFromStarter(row)) {
      briefs.set(row.uuid, textOf(row.attachment?.prompt ?? row.message?.content));
      continue;
    }
    for (const happening of reader.read({ ...row, isSidechain: false }, line.start)) {
      // Only the tool's own record tells exit 0 from a status that the client excuses, and a subagent's row may lack it.
      if (happening.kind === 'run' && happening.exitCode === 0 && !row.toolUseResult) happening.exitCode = undefined;
      events.push({ ...happening, atMs, offset: line.start });
    }
  }
  return briefs.size > 0 ? { briefs: [...briefs.values()], events } : undefined;
}

function isFromStarter(row: Row): boolean {
  return asRecord((row.attachment ?? row).origin).kind === 'coordinator';
}
