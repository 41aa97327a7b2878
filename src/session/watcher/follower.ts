import { classifyFailure } from '../../claude/errors.ts';
import { type Milestone, readMilestones } from '../../claude/transcript/milestones.ts';
import type { Move } from '../../core/handoff/events.ts';
import { awaitsBoundary } from '../../core/handoff/outcomes.ts';
import type { Client } from '../../core/handoff/state.ts';
import type { Bookmark } from '../../core/history.ts';
import { describeObstacle } from '../../core/texts/handoff.ts';
import { redact } from '../../lib/redact.ts';
import { clip } from '../../lib/text.ts';
import type { ClientJournal } from '../journal.ts';

const MAX_REASON_LENGTH = 200;

/** Tells the state machine what the transcript shows. */
export class Follower {
  #attachedAtMs = 0;
  #bookmark: Bookmark = { offset: 0 };

  constructor(private readonly journal: ClientJournal) {}

  async catchUp(): Promise<void> {
    const { conversation, attachedAtMs, bookmark, boundaryAtMs = 0 } = this.journal.read();
    if (!conversation) return;
    if (attachedAtMs !== this.#attachedAtMs) {
      this.#attachedAtMs = attachedAtMs;
      this.#bookmark = bookmark;
    }
    const sinceMs = Math.max(attachedAtMs, boundaryAtMs);
    const { milestones, next } = readMilestones(conversation.transcript, this.#bookmark, sinceMs);
    for (const milestone of milestones) {
      const client = this.journal.read();
      const move = client.attachedAtMs === attachedAtMs && newsOf(milestone, client);
      if (move)
        this.journal.dispatch(move.type === 'compaction-failed' ? { ...move, reason: await brief(move.reason) } : move);
    }
    this.#bookmark = next;
  }
}

/** Rows come late, a revived watcher reads some again, and a fork copies old ones. Their times tell which are news. */
function newsOf(milestone: Milestone, client: Client): Move | undefined {
  const { phase, attachedAtMs, restored } = client;
  const { atMs } = milestone;
  if (milestone.kind === 'boundary') {
    const expected = restored || awaitsBoundary(client);
    return atMs >= attachedAtMs || expected ? { type: 'boundary', uuid: milestone.uuid, writtenAtMs: atMs } : undefined;
  }
  if (phase.name === 'idle')
    return milestone.kind === 'interrupted' && atMs >= client.turn.sinceMs ? { type: 'interrupted' } : undefined;
  if (atMs < (phase.name === 'recovering' ? phase.sinceMs : phase.handoff.requestedAtMs)) return undefined;
  switch (milestone.kind) {
    case 'prompt':
      if (milestone.from !== 'person' && atMs < phase.sinceMs) return undefined;
      return { type: 'prompt', from: milestone.from, seenBy: 'transcript' };
    case 'interrupted':
      return { type: 'interrupted' };
    case 'wait-cancelled':
      // After the reset, it is Tidemark's own typing that has called it off.
      return 'notBeforeMs' in phase && Date.now() < (phase.notBeforeMs ?? 0) ? { type: 'cancel' } : undefined;
    case 'moved':
      return { type: 'give-up', result: { outcome: 'cancelled', reason: describeObstacle('backgrounded') } };
    case 'compaction-failed':
      return atMs >= phase.sinceMs ? classifyFailure(milestone.message, atMs) : undefined;
  }
}

/** A gateway's error may quote a key. */
async function brief(reason: string): Promise<string> {
  return clip(await redact(reason), MAX_REASON_LENGTH).replace(/\.$/, '');
}
