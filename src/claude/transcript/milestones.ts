import { closeSync, openSync, readSync, statSync } from 'node:fs';
import type { Bookmark } from '../../core/history.ts';
import { sha256, unlessMissing } from '../../lib/files.ts';
import { oneLine } from '../../lib/text.ts';
import { type Author, authorOf, originOf } from './prompts.ts';
import {
  BOUNDARY_NEEDLE,
  findBackward,
  isBoundary,
  parseRow,
  type Row,
  readLines,
  readRows,
  textOf,
  timeOf,
} from './rows.ts';

type Occurrence =
  | { kind: 'boundary'; uuid: string }
  | { kind: 'compaction-failed'; message: string }
  | { kind: 'prompt'; from: Author }
  | { kind: 'interrupted' }
  /** The person called off the client's own wait for a usage limit. */
  | { kind: 'wait-cancelled' }
  | { kind: 'moved' };

/** What happens to a conversation that no hook reports, or none that can be relied on. */
export type Milestone = Occurrence & { atMs: number };

const NEEDLES = [
  BOUNDARY_NEEDLE,
  '"local_command"',
  '"promptSource"',
  '"origin"',
  '"queued_command"',
  '[Request interrupted',
  '"continued-in"',
  'Automatic continue cancelled',
];
/** A revived watcher's bookmark is from the conversation's start, and no handoff moves while it reads. */
const MAX_BACKLOG_BYTES = 32 * 1024 * 1024;
const COMPACT_ERROR =
  /^<local-command-(?:stderr>(?:Error during compaction: )?|stdout>(?=Not enough messages))([\s\S]*)<\/local-command-/;

/**
 * The milestones in the whole lines after a bookmark, and the bookmark to go on from. If the transcript was rewritten,
 * or the bookmark is far behind, reading starts at the last reply before `sinceMs`, so some milestones may come again.
 */
export function readMilestones(
  path: string,
  from: Bookmark,
  sinceMs: number,
): { milestones: Milestone[]; next: Bookmark } {
  const milestones: Milestone[] = [];
  // The file is missing for a moment when it moves with the agent into a worktree.
  if (transcriptSize(path) === 0) return { milestones, next: from };
  const isOfNoUse = wasRewritten(path, from) || transcriptSize(path) - from.offset > MAX_BACKLOG_BYTES;
  let offset = isOfNoUse ? endOfReplyBefore(path, sinceMs) : from.offset;
  for (const line of readLines(path, { from: offset })) {
    if (line.torn) break;
    offset = line.end;
    const row = NEEDLES.some((needle) => line.bytes.includes(needle)) ? parseRow(line) : undefined;
    const found = row && !row.isSidechain && milestoneOf(row);
    if (found) milestones.push({ ...found, atMs: timeOf(row) || Date.now() });
  }
  return { milestones, next: { offset, digest: digestBefore(path, offset) } };
}

export function bookmarkAtEnd(path: string): Bookmark {
  const offset = transcriptSize(path);
  return { offset, digest: offset > 0 ? digestBefore(path, offset) : undefined };
}

function endOfReplyBefore(path: string, atMs: number): number {
  const isBefore = (row: Row): boolean => row.type === 'assistant' && timeOf(row) < atMs;
  return findBackward(path, { needles: ['"assistant"'] }, (row, { end }) => (isBefore(row) ? end : undefined)) ?? 0;
}

export function transcriptSize(path: string): number {
  return statSync(path, { throwIfNoEntry: false })?.size ?? 0;
}

function milestoneOf(row: Row): Occurrence | undefined {
  if (isBoundary(row) && row.uuid) return { kind: 'boundary', uuid: row.uuid };
  if (row.type === 'system' && textOf(row.content).startsWith('Automatic continue cancelled'))
    return { kind: 'wait-cancelled' };
  if (row.type === 'continued-in') return { kind: 'moved' };
  if (row.subtype === 'local_command') {
    const message = COMPACT_ERROR.exec(textOf(row.content))?.[1];
    return message === undefined ? undefined : { kind: 'compaction-failed', message: oneLine(message) };
  }
  if (row.attachment?.type === 'queued_command') {
    const { prompt, isMeta } = row.attachment;
    return { kind: 'prompt', from: isMeta ? 'client' : authorOf(prompt, originOf(row)) };
  }
  if (row.type !== 'user') return undefined;
  const content = row.message?.content;
  if (/^\[Request interrupted by user[^\]]*\]$/.test(textOf(content))) return { kind: 'interrupted' };
  if (!row.promptSource && !row.origin) return undefined;
  return { kind: 'prompt', from: row.isMeta ? 'client' : authorOf(content, originOf(row)) };
}

/** Enough to reach a row's uuid and time. */
const DIGEST_BYTES = 4096;

/** Undefined if the file is shorter than the offset. Throws if there is no file. */
export function digestBefore(path: string, offset: number): string | undefined {
  const bytes = Buffer.alloc(Math.min(offset, DIGEST_BYTES));
  const fd = openSync(path, 'r');
  try {
    if (readSync(fd, bytes, 0, bytes.length, offset - bytes.length) < bytes.length) return undefined;
  } finally {
    closeSync(fd);
  }
  return sha256(bytes).slice(0, 16);
}

export function wasRewritten(path: string, { offset, digest }: Bookmark): boolean {
  const found = digestBefore(path, offset);
  return found === undefined || found !== (digest ?? found);
}

export function personWroteSince(path: string, sinceMs: number): boolean {
  const { milestones } = readMilestones(path, { offset: offsetBefore(path, sinceMs) }, sinceMs);
  return milestones.some((one) => one.kind === 'prompt' && one.from === 'person' && one.atMs > sinceMs);
}

const NEAR_BYTES = 256 * 1024;

/** The start of a row shortly before a time, by bisection. */
export function offsetBefore(path: string, atMs: number): number {
  let [low, high] = [0, transcriptSize(path)];
  while (high - low > NEAR_BYTES) {
    const middle = Math.floor((low + high) / 2);
    const next = unlessMissing(() => {
      for (const placed of readRows(path, { from: middle, to: high, chunkBytes: 32_768 }))
        if (placed.start > middle && timeOf(placed.row)) return placed;
      return undefined;
    });
    if (next && timeOf(next.row) < atMs) low = next.start;
    else high = middle;
  }
  return low;
}
