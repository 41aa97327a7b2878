import { asRecord } from '../../core/history.ts';
import { unlessMissing } from '../../lib/files.ts';
import { HOUR_MS, MINUTE_MS } from '../../lib/text.ts';
import {
  BOUNDARY_NEEDLE,
  blocksOf,
  findBackward,
  isBoundary,
  isLater,
  type Line,
  liveStart,
  MAX_ANSWER_BYTES,
  parseRow,
  type Row,
  readLines,
  readRows,
  type Usage,
} from './rows.ts';

type RequestSize = { inputTokens: number; outputTokens: number };

/** Of the rows that fix a reading: usages and boundaries. */
export const ANCHOR_NEEDLES = ['"usage"', BOUNDARY_NEEDLE];
export const CHARACTERS_PER_TOKEN = 4;
/** The API scales an image down to about this, whatever its size in bytes. */
const IMAGE_TOKENS = 1_600;

/** What the API counted for the request behind this row, if it was a real one of the main conversation. */
export function requestSize(row: Row): RequestSize | undefined {
  const { usage, model } = row.message ?? {};
  if (!isAnswer(row) || !usage) return undefined;
  const counted = lastOwnIteration(usage, model) ?? usage;
  const inputTokens =
    count(counted.input_tokens) + count(counted.cache_creation_input_tokens) + count(counted.cache_read_input_tokens);
  return inputTokens > 0 ? { inputTokens, outputTokens: count(counted.output_tokens) } : undefined;
}

/** The model wrote it, in the main conversation. */
function isAnswer({ type, isSidechain, isApiErrorMessage, message }: Row): boolean {
  return type === 'assistant' && !isSidechain && !isApiErrorMessage && message?.model !== '<synthetic>';
}

/** A guess at what a row adds to the next request. The client's own notes on the row add nothing. */
export function estimateTokens(row: Row): number {
  if (row.type === 'attachment') return contentTokens(row.rendered);
  return row.type === 'user' || row.type === 'assistant' ? contentTokens(row.message?.content) : 0;
}

/** The totals add up every pass that the server made, an advisor's too. The context is the main model's last. */
function lastOwnIteration({ iterations }: Usage, model: string | undefined): Usage | undefined {
  if (!Array.isArray(iterations)) return undefined;
  return iterations.findLast(
    (pass) => pass && (pass.type ? /^(fallback_)?message$/.test(pass.type) : (pass.model ?? model) === model),
  );
}

export function contentTokens(content: unknown): number {
  let tokens = 0;
  for (const block of blocksOf(content)) {
    if (block.type === 'image' || block.type === 'document') tokens += IMAGE_TOKENS;
    else if (typeof block.text === 'string') tokens += Buffer.byteLength(block.text) / CHARACTERS_PER_TOKEN;
    else tokens += contentTokens(block.input ? JSON.stringify(block.input) : block.content);
  }
  return tokens;
}

function count(value: unknown): number {
  return typeof value === 'number' && value > 0 ? value : 0;
}

export type Occupancy = {
  /** The last real usage plus an estimate for what came after it. */
  tokens: number;
  /** The part that the API counted: the input of the last request that succeeded. */
  measuredTokens: number;
  /** The API reports no usage, so all of `tokens` comes from the transcript. */
  estimated?: boolean;
  measuredAtMs?: number;
  /** The tool calls whose results `tokens` includes, among those near the end of the file. */
  countedCalls: string[];
  model?: string;
  version?: string;
};

/** All that is kept of a row, so that memory does not follow the rows' size. */
type SizedRow = Pick<Row, 'uuid' | 'timestamp' | 'version'> & {
  estimatedTokens: number;
  results: string[];
  /** The rest are set only for an answer of the model's. */
  isAnswer?: boolean;
  size?: RequestSize;
  answerId?: string;
  model?: string;
};

/** The last usage may be a replay of an old one, so its time is checked against this much before it. */
const REPLAY_BYTES = 256 * 1024;
const CONTEXT_NEEDLES = [...ANCHOR_NEEDLES, '"user"', '"assistant"', '"rendered"'];
const TYPE_WITHIN_BYTES = 1024;
/** The system prompt and the tools' definitions, which the transcript's messages leave out. */
const UNSEEN_TOKENS = 30_000;
/** Code and tool output take more tokens than prose, and each message has a frame. */
const DENSITY = 2;

/** Undefined when it is not known: before the first answer, and between a compaction and the next answer. */
export function readOccupancy(path: string): Occupancy | undefined {
  const { anchors, entries } = unlessMissing(() => readTail(path)) ?? { anchors: [], entries: [] };
  const newest = anchors.reduce((best, entry) => (best && !isLater(entry, best) ? best : entry), anchors[0]);
  if (!newest?.size) return estimateOccupancy(sinceCompaction(entries, newest));

  // One answer is a row per block, and results of its first calls can lie between them.
  const first = anchors.findLast((entry) => sameAnswer(entry, newest)) ?? newest;
  const replayed = anchors[0] !== newest;
  const seen = new Set<string | undefined>();
  let answerTokens = 0;
  let laterTokens = 0;
  for (const entry of entries.slice(0, entries.indexOf(first) + 1)) {
    if ((entry.uuid && seen.has(entry.uuid)) || (replayed && isLater(first, entry))) continue;
    seen.add(entry.uuid);
    if (sameAnswer(entry, newest)) answerTokens += entry.estimatedTokens;
    else if (!entry.size) laterTokens += entry.estimatedTokens;
  }
  const { size } = newest;
  // Older clients record the output count from the start of the stream, when it is still about 1.
  const tokens = Math.round(size.inputTokens + Math.max(size.outputTokens, answerTokens) + laterTokens);
  return { ...describe(newest, entries), tokens };
}

/** Tokens added since a moment, or since the first answer after a later compaction. 0 when there is no reading. */
export function growthSince(path: string, sinceMs: number): number {
  let baseline: number | undefined;
  findBackward(path, { needles: ANCHOR_NEEDLES }, (row) => {
    if (isBoundary(row)) return true;
    const size = requestSize(row);
    baseline = size?.inputTokens ?? baseline;
    return size && Date.parse(row.timestamp ?? '') <= sinceMs ? true : undefined;
  });
  return baseline === undefined ? estimateGrowth(path, sinceMs) : (readOccupancy(path)?.tokens ?? 0) - baseline;
}

/** Where the API reports no usage: the tokens added since a moment, or since the first answer after a later compaction. */
function estimateGrowth(path: string, sinceMs: number): number {
  const { anchors, entries } = unlessMissing(() => readTail(path)) ?? { anchors: [], entries: [] };
  const context = sinceCompaction(entries, anchors.at(-1));
  const answered = context.slice(0, context.findLastIndex(({ isAnswer }) => isAnswer) + 1);
  return estimateSize(answered.filter(({ timestamp }) => Date.parse(timestamp ?? '') > sinceMs));
}

function estimateOccupancy(context: SizedRow[]): Occupancy | undefined {
  const answer = context.find(({ isAnswer }) => isAnswer);
  return answer && { ...describe(answer, context), tokens: UNSEEN_TOKENS + estimateSize(context), estimated: true };
}

function describe({ size, timestamp, model, version }: SizedRow, entries: SizedRow[]): Omit<Occupancy, 'tokens'> {
  const measuredAtMs = Date.parse(timestamp ?? '') || undefined;
  const countedCalls = entries.flatMap(({ results }) => results);
  return { measuredTokens: size?.inputTokens ?? 0, measuredAtMs, countedCalls, model, version };
}

/** Without the older rows that a replay repeats after the boundary. */
function sinceCompaction(entries: SizedRow[], boundary: SizedRow | undefined): SizedRow[] {
  return entries.filter((entry) => !boundary || !isLater(boundary, entry));
}

function estimateSize(entries: SizedRow[]): number {
  const distinct = new Map(entries.map((entry) => [entry.uuid ?? entry, entry.estimatedTokens]));
  return Math.round(DENSITY * [...distinct.values()].reduce((sum, tokens) => sum + tokens, 0));
}

/** The main conversation's last rows, last first. Anchors are those that fix the reading: usages and boundaries. */
function readTail(path: string): { anchors: SizedRow[]; entries: SizedRow[] } {
  const anchors: SizedRow[] = [];
  const entries: SizedRow[] = [];
  let needles = CONTEXT_NEEDLES;
  let limit = 0;
  for (const line of readLines(path, { backward: true, maxBytes: MAX_ANSWER_BYTES })) {
    if (line.end < limit) break;
    const row = needles.some((needle) => line.bytes.includes(needle)) ? contextRow(line) : undefined;
    if (!row || row.isSidechain) continue;
    const entry = toSizedRow(row);
    const isAnchor = entry.size !== undefined || isBoundary(row);
    const addsTokens = entry.estimatedTokens > 0 && row.type !== 'assistant';
    if (isAnchor || entry.isAnswer || entry.results.length > 0 || addsTokens) entries.push(entry);
    if (!isAnchor) continue;
    if (anchors[0] && !sameAnswer(entry, anchors[0])) needles = ANCHOR_NEEDLES;
    limit ||= Math.max(1, line.start - REPLAY_BYTES);
    anchors.push(entry);
    if (!entry.size) break;
  }
  return { anchors, entries };
}

/** Spares parsing the bulky rows that only quote messages. An oversized message counts as one image. */
function contextRow(line: Line): Row | undefined {
  const head = line.bytes.toString('latin1', 0, TYPE_WITHIN_BYTES);
  const type = /"type": ?"([\w-]+)"/.exec(head)?.[1];
  if (type === 'progress' || type?.startsWith('api-request')) return undefined;
  if (!line.oversized) return parseRow(line);
  const isMessage = type === 'user' && !/"isSidechain": ?true/.test(head);
  return isMessage ? { type, message: { content: [{ type: 'image' }] } } : undefined;
}

function toSizedRow(row: Row): SizedRow {
  const { uuid, timestamp, version, message } = row;
  const size = requestSize(row);
  const answer = isAnswer(row) && { isAnswer: true, size, answerId: message?.id, model: message?.model };
  const results = blocksOf(message?.content).flatMap((block) => block.tool_use_id ?? []);
  return { uuid, timestamp, version, estimatedTokens: estimateTokens(row), results, ...answer };
}

function sameAnswer(entry: SizedRow, other: SizedRow): boolean {
  return entry === other || (entry.answerId !== undefined && entry.answerId === other.answerId);
}

/** What a request's prices depend on. */
export type Tariff = { model?: string; cacheLifeMs?: number };

export const SHORT_CACHE_MS = 5 * MINUTE_MS;

/** Only a request that wrote to the cache shows how long that lasts, so any other keeps the life known before it. */
function tariffOf({ message }: Row, before: Tariff = {}): Tariff {
  const written = asRecord(asRecord(message?.usage).cache_creation);
  const [long, short] = [written.ephemeral_1h_input_tokens, written.ephemeral_5m_input_tokens];
  return { model: message?.model, cacheLifeMs: long ? HOUR_MS : short ? SHORT_CACHE_MS : before.cacheLifeMs };
}

/** `restarted` marks the first request after a compaction. */
export type TimedRequest = Tariff & { atMs: number; tokens: number; restarted: boolean };

/** The input size of each request of the main conversation, once each and in order, from a byte offset on. */
export function readTimeline(path: string, from = 0): TimedRequest[] {
  const requests: TimedRequest[] = [];
  const seen = new Set<string>();
  let restarted = false;
  for (const { row } of readRows(path, { from, needles: ANCHOR_NEEDLES, maxBytes: MAX_ANSWER_BYTES })) {
    const size = requestSize(row);
    const id = row.message?.id ?? row.uuid;
    if ((!size && !isBoundary(row)) || (id && seen.has(id))) continue;
    if (id) seen.add(id);
    const atMs = Date.parse(row.timestamp ?? '') || (requests.at(-1)?.atMs ?? 0);
    if (size) requests.push({ atMs, tokens: size.inputTokens, restarted, ...tariffOf(row, requests.at(-1)) });
    restarted = !size;
  }
  return requests;
}

/** The requests since the last compaction. None if there is no file yet. */
export function readLiveRequests(path: string): TimedRequest[] {
  return unlessMissing(() => readTimeline(path, liveStart(path))) ?? [];
}
