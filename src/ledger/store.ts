import { join } from 'node:path';
import { writePrivate } from '../store/files.ts';
import { conversationDir } from '../store/paths.ts';
import type { Conversation, LedgerFields } from './fields.ts';
import { type Ledgers, renderFull } from './render.ts';
import { type MechanicalLedger, readStored, type StoredLedger, writeStored } from './stored.ts';

/** The ledger is on disk when this returns. If it throws, the previous one is intact. */
export async function saveLedger(
  { session, transcript, project }: Conversation,
  fields: LedgerFields,
): Promise<StoredLedger> {
  const savedAt = new Date().toISOString();
  const { redactAll } = await import('./redact.ts');
  const agent: StoredLedger = { format: 1, savedAt, session, transcript, project, fields: await redactAll(fields) };
  const mechanical = readStored(session, 'mechanical');
  writeStored(session, 'ledger', agent);
  writeReadable(session, { agent, mechanical });
  return agent;
}

export function loadLedger(session: string): StoredLedger | undefined {
  return readStored(session, 'ledger');
}

export function loadLedgers(session: string): Ledgers {
  return withoutRewound({ agent: loadLedger(session), mechanical: readStored(session, 'mechanical') });
}

export function withoutRewound({ agent, mechanical }: Ledgers): Ledgers {
  return { agent: agent && mechanical && wasRewound(agent, mechanical) ? undefined : agent, mechanical };
}

/** It was written in answer to a prompt that /rewind has since taken back, so it describes work that never was. */
function wasRewound({ savedAt, session }: StoredLedger, mechanical: MechanicalLedger): boolean {
  const answered = mechanical.facts.prompts.findLast(({ atMs }) => atMs <= Date.parse(savedAt));
  return session === mechanical.session && answered?.withdrawn === true;
}

/** The conversations that this one continues through handoffs by /clear, oldest first. */
export function loadPredecessors(session: string): Conversation[] {
  return readStored(session, 'lineage')?.predecessors ?? [];
}

/** Both ledgers in full, as a file for the agent to read. */
export function ledgerPath(session: string): string {
  return join(conversationDir(session), 'ledger.md');
}

export function writeReadable(session: string, ledgers: Ledgers): void {
  writePrivate(ledgerPath(session), `${renderFull(ledgers)}\n`, { durable: false });
}
