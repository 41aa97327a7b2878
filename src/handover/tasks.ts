import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { runningClients } from '../handoff/client.ts';
import { conversationDir } from '../store/paths.ts';
import { readVersioned, writeVersioned } from '../store/versioned.ts';
import { TaskJournal } from './task-journal.ts';

/** The task that a conversation's ledger belongs to, and that ledger's token. */
export type Membership = { task: string; token: string; finished?: boolean };

export type Holder = { session: string; pane?: string; claudePid: number };

export function membershipOf(session: string): Membership | undefined {
  return readVersioned<Membership>(membershipPath(session));
}

export function setMembership(session: string, membership: Membership): void {
  writeVersioned(membershipPath(session), membership, { durable: false });
}

/** A lease is not stored, so none can be left behind: it lasts while its conversation is running and on the task. */
export function holderOf(journal: TaskJournal, running = runningHolders()): Holder | undefined {
  const { session, finished } = journal.read();
  const holder = finished ? undefined : running.find((candidate) => candidate.session === session);
  return holder && membershipOf(session)?.task === journal.id ? holder : undefined;
}

/** Takes the lease for this conversation, or says who has it. */
export function claimTask(session: string, membership: Membership): Holder | undefined {
  const journal = new TaskJournal(membership.task);
  const before = membershipOf(session);
  // First, so that the claim counts as live from the moment that a rival can see it.
  setMembership(session, membership);
  for (;;) {
    const from = journal.read().session;
    const holder = holderOf(journal);
    if (holder && holder.session !== session) {
      if (before) setMembership(session, before);
      else rmSync(membershipPath(session));
      return holder;
    }
    if (journal.accepts({ type: 'claimed', session, from })) return undefined;
  }
}

export function runningHolders(): Holder[] {
  return runningClients().flatMap((journal) => {
    const { conversation, pane, watermark } = journal.read();
    // People leave yesterday's pane open. Until it gets another prompt, it is not at work on its task.
    if (watermark?.endingDay && watermark.session === conversation?.session) return [];
    return conversation ? { session: conversation.session, pane: pane?.id, claudePid: journal.process.pid } : [];
  });
}

function membershipPath(session: string): string {
  return join(conversationDir(session), 'task.json');
}
