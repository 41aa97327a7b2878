import { groupBy, median } from '../lib/lists.ts';
import { type FlightRecord, type Restart, restartsIn } from '../session/flight-log/read.ts';
import { type CeilingLevel, ceilingLevels, type ObservedCeiling, observedCeilings } from './ceilings.ts';

/** Counts by name, largest first. */
type Tally = Record<string, number>;

export type Review = {
  compactions: number;
  /** Handoffs by /clear. The figures below count them along with the compactions. */
  clears: number;
  conversations: number;
  first: string | null;
  last: string | null;
  triggers: Tally;
  /** Started by the agent or the person, outside a tool loop. */
  atChosenBoundary: number;
  midTask: number;
  midTaskTools: Tally;
  medianPreTokens: number | null;
  medianPostTokens: number | null;
  ceilings: ObservedCeiling[];
  ceilingLevels: CeilingLevel[];
  /** Compactions that Tidemark was there for. The fields below leave out imported ones. */
  supervised: number;
  ledgers: Tally;
  medianLedgerAgeMs: number | null;
  /** Every handoff, whether or not it came to a compaction. */
  handoffOutcomes: Tally;
  /** Of the handoffs that compacted and were due to go on, those that did so with the agent's own ledger. */
  resumedFromLedger: { resumed: number; due: number };
  trackRecord: { recent: number; prepared: number; autoEarned: boolean; autoInUse: boolean };
};

/** `auto` is earned when most of the latest supervised compactions found a fresh ledger of the agent's. */
export const EARNING = { recent: 10, atLeast: 5, share: 0.8, freshMs: 30 * 60_000 };

const RESUMED = ['resumed', 'resumed-by-hook'];

export function reviewRecords(records: FlightRecord[], autoInUse = false): Review {
  const restarts = restartsIn(records);
  const clears = restarts.filter(({ cleared }) => cleared).length;
  const midTask = restarts.filter((record) => record.midTask);
  const supervised = restarts.filter((record) => !record.imported && record.ledger);
  const withLedger = supervised.filter(({ ledger }) => ledger === 'agent');
  const due = supervised.filter(({ handoff }) => handoff && [...RESUMED, 'stalled'].includes(handoff.outcome));
  const resumed = due.filter(({ ledger, handoff }) => ledger === 'agent' && handoff?.outcome !== 'stalled');
  const ceilings = observedCeilings(records);
  return {
    compactions: restarts.length - clears,
    clears,
    conversations: new Set(restarts.map(({ session }) => session)).size,
    first: restarts[0]?.at ?? null,
    last: restarts.at(-1)?.at ?? null,
    triggers: tally(restarts, ({ trigger }) => trigger),
    atChosenBoundary: restarts.filter((record) => record.trigger !== 'auto' && !record.midTask).length,
    midTask: midTask.length,
    midTaskTools: tally(midTask, ({ tool }) => tool),
    medianPreTokens: medianOf(restarts, 'preTokens'),
    medianPostTokens: medianOf(restarts, 'postTokens'),
    ceilings,
    ceilingLevels: ceilingLevels(ceilings),
    supervised: supervised.length,
    ledgers: tally(supervised, ({ ledger }) => ledger),
    medianLedgerAgeMs: medianOf(withLedger, 'ledgerAgeMs'),
    handoffOutcomes: tally(records, outcomeOf),
    resumedFromLedger: { resumed: resumed.length, due: due.length },
    trackRecord: trackRecord(supervised.slice(-EARNING.recent), autoInUse),
  };
}

function trackRecord(recent: Restart[], autoInUse: boolean): Review['trackRecord'] {
  const prepared = recent.filter(
    ({ ledger, ledgerAgeMs = Infinity, handoff }) =>
      ledger === 'agent' && ledgerAgeMs <= EARNING.freshMs && handoff?.outcome !== 'stalled',
  ).length;
  const autoEarned = recent.length >= EARNING.atLeast && prepared >= EARNING.share * recent.length;
  return { recent: recent.length, prepared, autoEarned, autoInUse };
}

function outcomeOf(record: FlightRecord): string | undefined {
  if (record.kind === 'handoff') return record.outcome;
  return record.kind === 'compaction' ? record.handoff?.outcome : undefined;
}

function tally<T>(items: T[], nameOf: (item: T) => string | undefined): Tally {
  const counts = [...groupBy(items, nameOf)].map(([name, group]) => [name, group.length] as const);
  return Object.fromEntries(counts.filter(([name]) => name).sort(([, a], [, b]) => b - a));
}

function medianOf(records: Restart[], field: 'preTokens' | 'postTokens' | 'ledgerAgeMs'): number | null {
  return median(records.map((record) => record[field]).filter((value) => typeof value === 'number')) ?? null;
}
