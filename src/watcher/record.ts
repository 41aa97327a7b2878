import type { Client, Report } from '../handoff/state.ts';
import { recordCompaction, recordHandoff, recordWait } from '../recorder/record.ts';

export function record(item: Report, { contextWindow, watermark }: Client): void {
  const { session, project, transcript } = item.conversation;
  const common = { at: item.atMs, session, project };
  if (item.kind === 'wait') {
    recordWait({ ...common, id: item.id, reason: item.stalled ? `stalled: ${item.reason}` : item.reason });
  } else if (item.kind === 'handoff') {
    const { outcome, reason } = item.result;
    const stopped = outcome === 'cancelled' || outcome === 'failed' ? outcome : 'dropped';
    recordHandoff({ ...common, ...item.timing, via: item.via, outcome: item.cleared ? 'cleared' : stopped, reason });
  } else {
    const { byTidemark, ledger, handoff } = item.landing;
    recordCompaction({
      session,
      project,
      transcript,
      contextWindow,
      settings: watermark?.settings,
      byTidemark,
      boundaryUuid: item.boundaryUuid,
      ledger: ledger.source,
      ledgerAgeMs: ledger.ageMs,
      ledgerHeld: ledger.held,
      handoff: handoff && { ...handoff, outcome: handoff.outcome ?? 'pending' },
    });
  }
}
