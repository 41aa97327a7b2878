import { parseRow, readLines, skimRow } from '../../claude/transcript/rows.ts';
import type { LedgerHeld, LedgerSource, Stop, StopEnder } from '../../core/handoff/state.ts';
import { unlessMissing } from '../../lib/files.ts';
import { flightLogPath } from '../../lib/paths.ts';

export const LOG_FORMAT = 1;

export type HandoffResult = { id: string; waitedMs: number; tookMs?: number; outcome: string; reason?: string };

/** `at` is an ISO time in UTC, so that text order is time order. */
type Common = { id: string; at: string; session: string; project: string };

/** The conditions under which a ceiling holds. An import cannot know the last two. */
type Conditions = { model?: string; version?: string; contextWindow?: number; settings?: string };

export type CompactionRecord = Common &
  Conditions & {
    kind: 'compaction';
    /** Read from a transcript afterwards, not seen as it happened. */
    imported?: boolean;
    transcript?: string;
    /** Seen in a fork, which copied it from another conversation. */
    forked?: boolean;
    trigger: 'auto' | 'manual' | 'tidemark';
    /** Whether the model was asked for one. Absent in records from 0.1.0, when it always was. */
    summary?: boolean;
    preTokens?: number;
    postTokens?: number;
    /** The ledger and the record, which `postTokens` includes. */
    carriedTokens?: number;
    durationMs?: number;
    midTask?: boolean;
    tool?: string;
    ledger: LedgerSource;
    ledgerAgeMs?: number;
    ledgerHeld?: LedgerHeld;
    handoff?: HandoffResult;
  };

/** What is known of a conversation that a handoff cleared. Records from 0.1.0 have none of it. */
export type Cleared = Partial<Pick<CompactionRecord, 'transcript' | 'model' | 'preTokens' | 'ledger' | 'ledgerAgeMs'>>;

/** A compaction, or a handoff by /clear in the same shape. */
export type Restart = Omit<CompactionRecord, 'ledger'> & { ledger?: LedgerSource; cleared?: boolean };

/** A handoff that produced no compaction. */
type HandoffRecord = Common &
  Cleared & {
    kind: 'handoff';
    via: 'compact' | 'clear';
    outcome: 'cleared' | 'cancelled' | 'dropped' | 'failed';
    reason?: string;
    waitedMs: number;
    tookMs?: number;
  };

type WaitRecord = Common & { kind: 'wait'; reason: string };

/** Requests went on succeeding above the ceiling, up to `tokens`. */
export type HeadroomRecord = Common & Conditions & { kind: 'headroom'; tokens: number };

/** Something kept the agent from working. It is written when it begins, at `at`, and again when it ends. */
type StopRecord = Common &
  Pick<Stop, 'cause' | 'reason' | 'tries'> & { kind: 'stop'; endedBy?: StopEnder; lastedMs?: number };

export type FlightRecord = CompactionRecord | StopRecord | HandoffRecord | WaitRecord | HeadroomRecord;

type FlightLog = {
  /** Oldest first, one per event. */
  records: FlightRecord[];
  damagedLines: number;
  /** Offset after the last whole line. */
  end: number;
};

const KINDS: unknown[] = ['compaction', 'handoff', 'wait', 'stop', 'headroom'];

export function readFlightLog(from = 0): FlightLog {
  return unlessMissing(() => read(from)) ?? { records: [], damagedLines: 0, end: 0 };
}

export function restartsIn(records: FlightRecord[]): Restart[] {
  return records.flatMap((record) => asRestart(record) ?? []);
}

export function asRestart(record: FlightRecord): Restart | undefined {
  if (record.kind === 'compaction') return record;
  if (record.kind !== 'handoff' || record.outcome !== 'cleared') return undefined;
  return { ...record, kind: 'compaction', cleared: true, trigger: 'tidemark', midTask: false, handoff: record };
}

export function byTime(a: { at: string }, b: { at: string }): number {
  return a.at < b.at ? -1 : a.at > b.at ? 1 : 0;
}

function read(from: number): FlightLog {
  const events = new Map<string, FlightRecord>();
  let damagedLines = 0;
  let end = from;
  for (const line of readLines(flightLogPath(), { from })) {
    const row = parseRow(line);
    if (!line.torn) end = line.end;
    if (Number(row?.format) > LOG_FORMAT)
      throw new Error(
        `${flightLogPath()} has records of format ${row?.format}, from a newer Tidemark. Upgrade to read them.`,
      );
    if (isRecord(row)) {
      const earlier = events.get(keyOf(row));
      events.set(keyOf(row), earlier ? merge(earlier, row) : row);
    } else if (row || !(line.torn || skimRow(line))) damagedLines++;
  }
  const records = [...events.values()].sort(byTime);
  return { records, damagedLines, end };
}

function keyOf(record: FlightRecord): string {
  if (record.kind === 'compaction') return record.id;
  return `${record.kind} ${record.id} ${record.kind === 'wait' ? record.reason : ''}`;
}

/** Later fields win, except that an import only fills the gaps in what was seen live. A wait keeps its start. */
function merge(earlier: FlightRecord, later: FlightRecord): FlightRecord {
  if (earlier.kind !== 'compaction' || later.kind !== 'compaction') return later.kind === 'wait' ? earlier : later;
  const [weak, strong] = later.imported && !earlier.imported ? [later, earlier] : [earlier, later];
  return Object.assign(weak, strong, { imported: strong.imported });
}

function isRecord(row: Record<string, unknown> | undefined): row is FlightRecord {
  return KINDS.includes(row?.kind) && ['id', 'at', 'session', 'project'].every((key) => typeof row?.[key] === 'string');
}

/** Records are written as things happen, but a few come late: the end of a stop, or a handoff's outcome. */
const OLDER_IN_A_ROW = 200;

/** What was seen live from a time on, with the stops that lasted into it. Its cost follows the period, not the log. */
export function readLiveRecordsSince(since: string): FlightRecord[] {
  const from = unlessMissing(() => offsetOf(since));
  if (from === undefined) return [];
  return readFlightLog(from).records.filter((record) =>
    record.kind === 'stop'
      ? Date.parse(record.at) + (record.lastedMs ?? 0) >= Date.parse(since)
      : record.at >= since && !('imported' in record && record.imported),
  );
}

/** An import appends records of any age, so those say nothing of where the period starts. */
function offsetOf(since: string): number | undefined {
  let [offset, older]: [number | undefined, number] = [undefined, 0];
  for (const { bytes, start } of readLines(flightLogPath(), { backward: true })) {
    const text = bytes.toString('latin1');
    if (text.includes('"imported":true')) continue;
    const isOlder = (/"at":"([^"]+)"/.exec(text)?.[1] ?? '') < since;
    older = isOlder ? older + 1 : 0;
    if (older > OLDER_IN_A_ROW) break;
    offset = start;
  }
  return offset;
}
