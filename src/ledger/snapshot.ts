import { extractLedger } from './extract.ts';
import type { Conversation } from './fields.ts';
import { loadLedgers, writeReadable } from './store.ts';
import { writeStored } from './stored.ts';

/** Brings the mechanical ledger up to the end of the transcript. It consumes nothing, so it is safe at any time. */
export async function saveMechanicalLedger(conversation: Conversation): Promise<void> {
  const { session } = conversation;
  const previous = loadLedgers(session);
  const mechanical = await extractLedger(conversation, previous);
  writeStored(session, 'mechanical', mechanical);
  writeReadable(session, { agent: previous.agent, mechanical });
}
