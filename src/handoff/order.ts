import { checkFocus } from '../ledger/focus.ts';
import type { Via } from '../store/config-values.ts';
import { readActivity } from './activity.ts';
import type { ClientJournal } from './client.ts';
import { ensureWatcher, serverIsRunning } from './revive.ts';
import type { Order } from './state.ts';
import { termsFor } from './terms.ts';

export type Placed = { id?: string; message: string };

/** The person's own request for a handoff. Throws if nothing will come of it. */
export async function orderHandoff(journal: ClientJournal, wanted: Order, via?: Via): Promise<Placed> {
  const client = journal.read();
  const mute = client.toolsBarred === true || (client.server !== undefined && !serverIsRunning(client));
  const focus = wanted.focus && (await (await import('../ledger/redact.ts')).redact(checkFocus(wanted.focus)));
  const order = { ...wanted, focus, skipLedger: wanted.skipLedger || mute };
  const activity = readActivity(client);
  const terms = termsFor(client, { working: activity === 'working' }, via);
  const [answer] = journal.dispatch({ type: 'now', ...terms, order });
  if (answer?.type === 'refuse') {
    if (answer.byHand === 'clear')
      return { message: `Type /clear yourself: ${answer.reason}. The ledger will follow into the new conversation.` };
    const next = answer.byHand
      ? '. Type /compact yourself, and the ledger is put back; or start with `tidemark run`'
      : '';
    throw new Error(`No handoff: ${answer.reason}${next}.`);
  }
  ensureWatcher(journal);

  const notes = [
    order.skipLedger
      ? `/${terms.via} follows at the next safe moment, with the ledger on hand.`
      : `The agent will be asked for its ledger; /${terms.via} follows.`,
    mute &&
      !wanted.skipLedger &&
      'The agent cannot write a new one: Tidemark’s tools are not running, or not allowed here.',
    (via ?? client.via) === 'clear' && terms.via !== 'clear' && 'A /clear would end the active goal or schedule.',
  ];
  return { id: terms.id, message: notes.filter(Boolean).join(' ') };
}
