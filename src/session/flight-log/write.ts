import { appendFileSync, closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { dirname } from 'node:path';
import { findCompaction } from '../../claude/transcript/compactions.ts';
import { readOccupancy } from '../../claude/transcript/usage.ts';
import type { Client, Report } from '../../core/handoff/state.ts';
import type { Conversation } from '../../core/ledger/fields.ts';
import { makePrivateDir, unlessMissing } from '../../lib/files.ts';
import { flightLogPath } from '../../lib/paths.ts';
import { clip } from '../../lib/text.ts';
import { loadLedgers, loadPredecessors } from '../ledger/store.ts';
import { type Cleared, type CompactionRecord, type FlightRecord, type HeadroomRecord, LOG_FORMAT } from './read.ts';

type Known = 'session' | 'project' | 'contextWindow' | 'settings' | 'ledger' | 'ledgerAgeMs' | 'ledgerHeld' | 'handoff';

type LandedCompaction = Pick<CompactionRecord, Known | 'summary'> & {
  transcript: string;
  boundaryUuid: string;
  byTidemark: boolean;
};

const MAX_NOTE_LENGTH = 400;

/** Writes down one item of a client's outbox. */
export function recordReport(item: Report, client: Client): void {
  const { session, project, transcript } = item.conversation;
  const common = { at: new Date(item.kind === 'stop' ? item.stop.sinceMs : item.atMs).toISOString(), session, project };
  if (item.kind === 'wait') {
    appendRecords([
      { kind: 'wait', ...common, id: item.id, reason: `${item.stalled ? 'stalled: ' : ''}${item.reason}` },
    ]);
  } else if (item.kind === 'stop') {
    const { id, cause, reason, sinceMs, tries } = item.stop;
    const ended = item.endedBy && { endedBy: item.endedBy, lastedMs: Math.max(0, item.atMs - sinceMs) };
    appendRecords([{ kind: 'stop', id, ...common, cause, reason, tries, ...ended }]);
  } else if (item.kind === 'handoff') {
    const { outcome: ending, reason } = item.result;
    const outcome = item.cleared ? 'cleared' : ending === 'cancelled' || ending === 'failed' ? ending : 'dropped';
    // A handoff that resumes ends in the new conversation. One that leaves the agent idle ends in the old.
    const cleared = client.conversation?.session === session ? loadPredecessors(session).at(-1) : item.conversation;
    const before = item.cleared && cleared && describeCleared(cleared, item.atMs);
    appendRecords([{ kind: 'handoff', ...common, ...before, ...item.timing, via: item.via, outcome, reason }]);
  } else {
    const { byTidemark, summary, ledger, handoff } = item.landing;
    const where = { session, project, transcript, boundaryUuid: item.boundaryUuid };
    const conditions = { contextWindow: client.settings.contextWindow, settings: client.watermark?.settings };
    const kept = { summary, ledger: ledger.source, ledgerAgeMs: ledger.ageMs, ledgerHeld: ledger.held };
    const result = handoff && { ...handoff, outcome: handoff.outcome ?? 'pending' };
    recordCompaction({ ...where, ...conditions, ...kept, byTidemark, handoff: result });
  }
}

function describeCleared({ session, transcript }: Conversation, atMs: number): Cleared & { session: string } {
  const { agent, mechanical } = loadLedgers(session);
  const { measuredTokens: preTokens, model } = readOccupancy(transcript) ?? {};
  const ledger = agent ? 'agent' : mechanical ? 'mechanical' : 'none';
  const ledgerAgeMs = agent && Math.max(0, atMs - Date.parse(agent.savedAt));
  return { session, transcript, model, preTokens, ledger, ledgerAgeMs };
}

/** May be called again for the same boundary as more becomes known: readers merge the records. */
export function recordCompaction({ boundaryUuid, byTidemark, ledgerHeld: held, ...known }: LandedCompaction): void {
  const found = unlessMissing(() => findCompaction(known.transcript, boundaryUuid));
  // The client's own compaction can get in ahead of the one that Tidemark asked for.
  const trigger = found?.trigger === 'auto' ? 'auto' : byTidemark ? 'tidemark' : 'manual';
  const brief = (note?: string): string | undefined => note && clip(note, MAX_NOTE_LENGTH);
  const ledgerHeld = held && { ...held, task: brief(held.task), next: brief(held.next) };
  const seen = { ...found, ...(trigger === 'tidemark' && { midTask: false, tool: undefined }), ...known };
  const at = found?.at ?? new Date().toISOString();
  appendRecords([{ kind: 'compaction', id: boundaryUuid, ...seen, at, trigger, ledgerHeld }]);
}

/** Call it when a ceiling comes back with source `raised`, so that other conversations start from the raised one. */
export function recordHeadroom(headroom: Omit<HeadroomRecord, 'kind' | 'id' | 'at'>): void {
  appendRecords([{ kind: 'headroom', id: crypto.randomUUID(), at: new Date().toISOString(), ...headroom }]);
}

/** Each record is one write to a file in append mode, so many writers need no lock. */
export function appendRecords(records: FlightRecord[]): void {
  if (records.length === 0) return;
  makePrivateDir(dirname(flightLogPath()));
  const fd = openSync(flightLogPath(), 'a+', 0o600);
  try {
    for (const record of records) {
      // Format 1 is a pino log, whose lines begin with a level.
      const line = `${JSON.stringify({ level: 30, format: LOG_FORMAT, ...record })}\n`;
      appendFileSync(fd, endsTorn(fd) ? `\n${line}` : line);
    }
  } finally {
    closeSync(fd);
  }
}

/** A crash or a full disk can leave half a line, which would take the next record with it. */
function endsTorn(fd: number): boolean {
  const { size } = fstatSync(fd);
  const last = Buffer.alloc(1);
  return size > 0 && readSync(fd, last, 0, 1, size - 1) === 1 && last.toString() !== '\n';
}
