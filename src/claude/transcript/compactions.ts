import { asRecord } from '../../core/history.ts';
import { VOICE_TAGS } from '../../core/texts/ledger.ts';
import {
  BOUNDARY_NEEDLE,
  blocksOf,
  findBackward,
  isBoundary,
  isLater,
  MAX_ANSWER_BYTES,
  type PlacedRow,
  parseRow,
  type Row,
  readLines,
  readRows,
  skimRow,
} from './rows.ts';
import { isOwnTool } from './tools.ts';
import { ANCHOR_NEEDLES, contentTokens, requestSize } from './usage.ts';

/** What a transcript says of one compaction. What it does not say is left out. */
export type Compaction = {
  /** The boundary's uuid in the conversation where it happened, so the same in every fork and copy. */
  id: string;
  at?: string;
  session?: string;
  project?: string;
  version?: string;
  model?: string;
  trigger: 'auto' | 'manual';
  preTokens?: number;
  postTokens?: number;
  /** False if a mod answered in the summariser's place. */
  summary: boolean;
  durationMs?: number;
  /** What Tidemark put back, and its estimated size. */
  ledger?: 'agent' | 'mechanical';
  carriedTokens?: number;
  /** It fell between a tool call and the agent's next step. */
  midTask?: boolean;
  tool?: string;
  /** Seen in a fork, which copied it from another conversation. */
  forked?: true;
};

type CompactionScan = { compactions: Compaction[]; damagedLines: number };

const PROGRESS_BYTES = 8 * 1024 * 1024;
const NEARBY = { maxBytes: MAX_ANSWER_BYTES, chunkBytes: 32_768 };

/** Searches from the end, where a compaction that has just landed is. */
export function findCompaction(path: string, boundaryUuid: string): Compaction | undefined {
  const options = { needles: [BOUNDARY_NEEDLE], maxBytes: MAX_ANSWER_BYTES };
  return findBackward(path, options, (row, placed) =>
    isBoundary(row) && row.uuid === boundaryUuid ? describe(path, placed) : undefined,
  );
}

/** Every compaction of the main conversation, in bounded memory. */
export function scanCompactions(path: string, onProgress?: (offset: number) => void): CompactionScan {
  const scan: CompactionScan = { compactions: [], damagedLines: 0 };
  let reported = 0;
  for (const line of readLines(path, { maxBytes: MAX_ANSWER_BYTES })) {
    const row = skimRow(line);
    if (!row) scan.damagedLines++;
    else if (isBoundary(row)) scan.compactions.push(describe(path, { ...line, row: parseRow(line) ?? row }));
    if (line.end - reported < PROGRESS_BYTES) continue;
    reported = line.end;
    onProgress?.(reported);
  }
  return scan;
}

function describe(path: string, { row, start, end }: PlacedRow): Compaction {
  const { trigger, preTokens, postTokens } = row.compactMetadata ?? {};
  const { answer, turnEnded } = lastAnswerBefore(path, start);
  const model = text(answer?.message?.model);
  // Older clients leave the size afterwards to the next request.
  const next = model && count(postTokens) ? undefined : firstAnswerAfter(path, end, row);
  const tool = blocksOf(answer?.message?.content).findLast((block) => block.type === 'tool_use')?.name;
  const signalled = trigger !== 'auto' && isOwnTool(tool ?? '', 'ready');
  const midTask = answer && tool !== undefined && !turnEnded && !signalled;
  const original = text(row.forkedFrom?.messageUuid);
  const atMs = Date.parse(row.timestamp ?? '');
  return {
    id: original ?? text(row.uuid) ?? `${row.timestamp} ${preTokens}`,
    at: Number.isNaN(atMs) ? undefined : new Date(atMs).toISOString(),
    session: text(row.forkedFrom?.sessionId) ?? text(row.sessionId),
    project: text(row.cwd),
    version: text(row.version),
    model: model ?? text(next?.message?.model),
    trigger: trigger === 'auto' ? 'auto' : 'manual',
    preTokens: count(preTokens) ?? (answer && requestSize(answer)?.inputTokens),
    postTokens: count(postTokens) ?? (next && requestSize(next)?.inputTokens),
    ...carriedAfter(path, end),
    durationMs: count(asRecord(row.compactMetadata).durationMs),
    midTask,
    tool: midTask ? text(tool) : undefined,
    forked: original ? true : undefined,
  };
}

/** Reads the rows that the compaction left, up to the model's next answer. */
function carriedAfter(path: string, from: number): Pick<Compaction, 'summary' | 'ledger' | 'carriedTokens'> {
  const needles = [...ANCHOR_NEEDLES, '"rowSource"', '"isCompactSummary"', '"hook_additional_context"'];
  const parts: string[] = [];
  let [summarised, answeredByMod] = [false, false];
  for (const { row } of readRows(path, { ...NEARBY, from, needles })) {
    if (isBoundary(row) || requestSize(row)) break;
    summarised ||= row.isCompactSummary === true;
    answeredByMod ||= row.type === 'user' && row.rowSource === 'hook';
    if (row.attachment?.type !== 'hook_additional_context') continue;
    const contexts = [row.attachment.content].flat().map(String);
    parts.push(...contexts.filter((part) => part.startsWith('[tidemark]')));
  }
  const holds = (tag: string): boolean => parts.some((part) => part.includes(`\n<${tag}>\n`));
  const summary = summarised || !answeredByMod;
  if (!Object.values(VOICE_TAGS).some(holds)) return { summary };
  const ledger = holds(VOICE_TAGS.agent) ? 'agent' : 'mechanical';
  return { summary, ledger, carriedTokens: Math.round(contentTokens(parts.join('\n'))) };
}

function lastAnswerBefore(path: string, to: number): { answer?: Row; turnEnded: boolean } {
  const needles = ['"assistant"', '"user"', '"turn_duration"', BOUNDARY_NEEDLE];
  let turnEnded = false;
  for (const { row } of readRows(path, { ...NEARBY, to, needles, backward: true })) {
    if (isBoundary(row)) break;
    if (requestSize(row)) return { answer: row, turnEnded };
    turnEnded ||= endsTurn(row);
  }
  return { turnEnded };
}

/** The client's own mark, or a message that is no tool's result: a prompt, a command or an interruption. */
function endsTurn(row: Row): boolean {
  if (row.isSidechain || row.isMeta) return false;
  if (row.type !== 'user') return row.subtype === 'turn_duration';
  return !blocksOf(row.message?.content).some((block) => block.type === 'tool_result');
}

function firstAnswerAfter(path: string, from: number, boundary: Row): Row | undefined {
  for (const { row } of readRows(path, { ...NEARBY, from, needles: ANCHOR_NEEDLES })) {
    if (isBoundary(row)) break;
    if (requestSize(row) && !isLater(boundary, row)) return row;
  }
  return undefined;
}

function text(value: unknown): string | undefined {
  return typeof value === 'string' && value ? value.slice(0, 4096) : undefined;
}

function count(value: unknown): number | undefined {
  return typeof value === 'number' && value > 0 && Number.isFinite(value) ? value : undefined;
}
