import { settleKept } from '../context/kept.ts';
import type { Conversation, LedgerFields } from '../ledger/fields.ts';
import type { LedgerTool } from '../ledger/schema.ts';
import { type StoredLedger, saveLedger } from '../ledger/store.ts';
import { taskTakenOver, tokenIssued } from '../prose/carrying.ts';
import { logError } from '../store/log.ts';
import { handOver } from './repository/hand-over.ts';
import { issueToken } from './tokens.ts';

/** Saves the agent's ledger and files it under its task. Returns sentences for the answer. */
export async function saveUnderTask(
  conversation: Conversation,
  given: LedgerFields,
  tool: LedgerTool,
): Promise<string[]> {
  const { fields, remarks } = settleKept(conversation, given);
  const ledger = await saveLedger(conversation, fields);
  return [...(await fileUnderTask(ledger, tool)), ...remarks, ...(tool === 'ready' ? await handOver(ledger) : [])];
}

async function fileUnderTask(ledger: StoredLedger, tool: LedgerTool): Promise<string[]> {
  try {
    const { token, displacedBy } = issueToken(ledger);
    return [...(tool === 'ready' ? [tokenIssued(token)] : []), ...(displacedBy ? [taskTakenOver(displacedBy)] : [])];
  } catch (error) {
    // The ledger is saved, and a handoff needs no token.
    await logError('issuing a load token', error);
    return [];
  }
}
