// What the person can ask of a conversation: a handoff, or that there be none.
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { handoffOf } from '../core/handoff/machine.ts';
import type { Order } from '../core/handoff/state.ts';
import { checkFocus } from '../core/ledger/fields.ts';
import type { Via } from '../lib/config-schema.ts';
import { writePrivate } from '../lib/files.ts';
import { present } from '../lib/lists.ts';
import { conversationDir } from '../lib/paths.ts';
import { redact } from '../lib/redact.ts';
import { readActivity } from './activity.ts';
import { ensureWatcher, serverIsRunning } from './helpers.ts';
import type { ClientJournal } from './journal.ts';
import { describeRequest } from './requests.ts';

export type Placed = { id?: string; message: string };

/** The person's own request for a handoff. Throws if nothing will come of it. */
export async function orderHandoff(journal: ClientJournal, wanted: Order, via?: Via): Promise<Placed> {
  const client = journal.read();
  const mute =
    client.settings.toolsBarred === true ||
    ((client.helpers.server ?? client.serverLost) !== undefined && !serverIsRunning(client));
  const focus = wanted.focus && (await redact(checkFocus(wanted.focus)));
  const order = { ...wanted, focus, skipLedger: wanted.skipLedger || mute };

  const request = describeRequest(client, readActivity(client) === 'working', via);
  const [answer] = journal.dispatch({ type: 'now', ...request, order });
  if (answer?.type === 'refuse') {
    if (answer.byHand === 'clear')
      return { message: `Type /clear yourself: ${answer.reason}. The ledger will follow into the new conversation.` };
    const next = answer.byHand
      ? '. Type /compact yourself, and the ledger is put back; or start with `tidemark run`'
      : '';
    throw new Error(`No handoff: ${answer.reason}${next}.`);
  }
  ensureWatcher(journal);

  const wantedClear = (via ?? client.settings.via) === 'clear' && !client.settings.headless;
  const notes = [
    order.skipLedger
      ? `/${request.via} follows at the next safe moment, with the ledger on hand.`
      : `The agent will be asked for its ledger; /${request.via} follows.`,
    mute &&
      !wanted.skipLedger &&
      'The agent cannot write a new one: Tidemark’s tools are not running, or not allowed here.',
    wantedClear && request.via !== 'clear' && 'A /clear would end the active goal or schedule.',
  ];
  return { id: request.id, message: present(notes).join(' ') };
}

export type Control = 'cancel' | 'pause' | 'resume';

/** Returns what to tell the person. */
export function control(journal: ClientJournal, type: Control): string {
  const client = journal.read();
  const { conversation, phase } = client;
  const handoff = handoffOf(client);
  journal.dispatch({ type });
  if (conversation && type !== 'cancel') savePause(conversation.session, type === 'pause');
  ensureWatcher(journal);
  if (type === 'pause') return 'Handoffs are paused in this conversation. Ledgers and recording go on.';
  if (type === 'resume') return 'Handoffs are on in this conversation.';
  if (phase.name === 'recovering') return 'Cancelled: the failed turn is not tried again, and waits for your prompt.';
  if (!handoff) return 'No handoff is pending.';
  if (phase.name === 'compacting')
    return 'Cancelled: no continuation will follow. To stop the compaction itself, press Esc in Claude Code.';
  return handoff.endedTurn ? 'Cancelled. The agent’s turn had been ended, so it waits for your prompt.' : 'Cancelled.';
}

/** The person's pause belongs to the conversation, which outlives the process and its journal. */
export function savePause(session: string, paused: boolean): void {
  if (paused) writePrivate(pausePath(session), JSON.stringify({ format: 1, session }));
  else rmSync(pausePath(session), { force: true });
}

export function wasPaused(session: string): boolean {
  return existsSync(pausePath(session));
}

function pausePath(session: string): string {
  return join(conversationDir(session), 'paused.json');
}
