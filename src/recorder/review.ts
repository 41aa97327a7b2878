import { groupBy } from '../lists/group.ts';
import { median } from '../lists/statistics.ts';
import { type CeilingLevel, ceilingLevels, type ObservedCeiling, observedCeilings } from './ceilings.ts';
import { compactionsIn } from './read.ts';
import type { CompactionRecord, FlightRecord } from './records.ts';

/** Counts by name, largest first. */
export type Tally = Record<string, number>;

export type Review = {
  compactions: number;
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
  trackRecord: { recent: number; prepared: number; autoEarned: boolean };
};

/** `auto` is earned when most of the latest supervised compactions found a fresh ledger of the agent's. */
export const EARNING = { recent: 10, atLeast: 5, share: 0.8, freshMs: 30 * 60_000 };

const RESUMED = ['resumed', 'resumed-by-hook'];

export function reviewRecords(records: FlightRecord[]): Review {
  const compactions = compactionsIn(records);
  const midTask = compactions.filter((record) => record.midTask);
  const supervised = compactions.filter((record) => !record.imported);
  const withLedger = supervised.filter(({ ledger }) => ledger === 'agent');
  const due = supervised.filter(({ handoff }) => handoff && [...RESUMED, 'stalled'].includes(handoff.outcome));
  const resumed = due.filter(({ ledger, handoff }) => ledger === 'agent' && handoff?.outcome !== 'stalled');
  const ceilings = observedCeilings(records);
  return {
    compactions: compactions.length,
    conversations: new Set(compactions.map(({ session }) => session)).size,
    first: compactions[0]?.at ?? null,
    last: compactions.at(-1)?.at ?? null,
    triggers: tally(compactions, ({ trigger }) => trigger),
    atChosenBoundary: compactions.filter((record) => record.trigger !== 'auto' && !record.midTask).length,
    midTask: midTask.length,
    midTaskTools: tally(midTask, ({ tool }) => tool),
    medianPreTokens: medianOf(compactions, 'preTokens'),
    medianPostTokens: medianOf(compactions, 'postTokens'),
    ceilings,
    ceilingLevels: ceilingLevels(ceilings),
    supervised: supervised.length,
    ledgers: tally(supervised, ({ ledger }) => ledger),
    medianLedgerAgeMs: medianOf(withLedger, 'ledgerAgeMs'),
    handoffOutcomes: tally(records, outcomeOf),
    resumedFromLedger: { resumed: resumed.length, due: due.length },
    trackRecord: trackRecord(supervised.slice(-EARNING.recent)),
  };
}

function trackRecord(recent: CompactionRecord[]): Review['trackRecord'] {
  const prepared = recent.filter(
    ({ ledger, ledgerAgeMs = Infinity, handoff }) =>
      ledger === 'agent' && ledgerAgeMs <= EARNING.freshMs && handoff?.outcome !== 'stalled',
  ).length;
  const autoEarned = recent.length >= EARNING.atLeast && prepared >= EARNING.share * recent.length;
  return { recent: recent.length, prepared, autoEarned };
}

function outcomeOf(record: FlightRecord): string | undefined {
  if (record.kind === 'handoff') return record.outcome;
  return record.kind === 'compaction' ? record.handoff?.outcome : undefined;
}

function tally<T>(items: T[], nameOf: (item: T) => string | undefined): Tally {
  const counts = [...groupBy(items, nameOf)].map(([name, group]) => [name, group.length] as const);
  return Object.fromEntries(counts.filter(([name]) => name).sort(([, a], [, b]) => b - a));
}

function medianOf(records: CompactionRecord[], field: 'preTokens' | 'postTokens' | 'ledgerAgeMs'): number | null {
  return median(records.map((record) => record[field]).filter((value) => typeof value === 'number')) ?? null;
}
