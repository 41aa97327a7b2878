import { unlessMissing } from '../store/files.ts';
import { type Line, readLinesBackward } from './lines.ts';
import { BOUNDARY_NEEDLE, isBoundary, isLater, MAX_ANSWER_BYTES, parseRow, type Row } from './rows.ts';
import { estimateTokens, requestSize, USAGE_NEEDLE } from './usage.ts';

export type Occupancy = {
  /** The last real usage plus an estimate for what came after it. */
  tokens: number;
  /** The part that the API counted: the input of the last request that succeeded. */
  measuredTokens: number;
  model?: string;
  version?: string;
};

/** The last usage may be a replay of an old one, so its time is checked against this much before it. */
const REPLAY_BYTES = 256 * 1024;
const ANCHOR_NEEDLES = [USAGE_NEEDLE, BOUNDARY_NEEDLE];
const CONTEXT_NEEDLES = [...ANCHOR_NEEDLES, '"user"', '"rendered"'];

/** Undefined when it is not known: before the first answer, and between a compaction and the next answer. */
export function readOccupancy(path: string): Occupancy | undefined {
  const { anchors, rows } = unlessMissing(() => readTail(path)) ?? { anchors: [], rows: [] };
  const newest = anchors.reduce((best, row) => (best && !isLater(row, best) ? best : row), anchors[0]);
  const size = newest && requestSize(newest);
  if (!newest || !size) return undefined;

  // One answer is a row per block, and results of its first calls can lie between them.
  const first = anchors.findLast((row) => sameAnswer(row, newest)) ?? newest;
  const seen = new Set<string | undefined>();
  let answerTokens = 0;
  let laterTokens = 0;
  for (const row of rows.slice(0, rows.indexOf(first) + 1)) {
    if ((row.uuid && seen.has(row.uuid)) || (anchors[0] !== newest && isLater(first, row))) continue;
    seen.add(row.uuid);
    if (sameAnswer(row, newest)) answerTokens += estimateTokens(row);
    else if (row.type !== 'assistant') laterTokens += estimateTokens(row);
  }
  // Older clients record the output count from the start of the stream, when it is still about 1.
  const tokens = Math.round(size.inputTokens + Math.max(size.outputTokens, answerTokens) + laterTokens);
  return { tokens, measuredTokens: size.inputTokens, model: newest.message?.model, version: newest.version };
}

/** The main conversation's last rows, last first. Anchors are those that fix the reading: usages and boundaries. */
function readTail(path: string): { anchors: Row[]; rows: Row[] } {
  const anchors: Row[] = [];
  const rows: Row[] = [];
  let needles = CONTEXT_NEEDLES;
  let limit = 0;
  for (const line of readLinesBackward(path, { maxBytes: MAX_ANSWER_BYTES })) {
    if (line.end < limit) break;
    if (!needles.some((needle) => line.bytes.includes(needle))) continue;
    const row = parseRow(line) ?? standIn(line);
    if (!row || row.isSidechain || row.type?.startsWith?.('api-request')) continue;
    rows.push(row);
    if (!isBoundary(row) && !requestSize(row)) continue;
    if (anchors[0] && !sameAnswer(row, anchors[0])) needles = ANCHOR_NEEDLES;
    limit ||= Math.max(1, line.start - REPLAY_BYTES);
    anchors.push(row);
    if (isBoundary(row)) break;
  }
  return { anchors, rows };
}

/** An oversized message counts as one image. */
function standIn(line: Line): Row | undefined {
  if (!line.oversized) return undefined;
  const head = line.bytes.toString();
  if (!/"type": ?"user"/.test(head) || /"isSidechain": ?true/.test(head)) return undefined;
  return { type: 'user', message: { content: [{ type: 'image' }] } };
}

function sameAnswer(row: Row, other: Row): boolean {
  return row === other || (row.message?.id !== undefined && row.message.id === other.message?.id);
}
