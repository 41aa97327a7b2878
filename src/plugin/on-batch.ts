import type { ClientJournal } from '../handoff/client.ts';
import { lookAt } from '../handoff/keyboard.ts';
import { whyKeyboardIsTaken } from '../handoff/view.ts';
import { isRunning } from '../store/process.ts';
import type { Effect, Hook } from './hook-io.ts';

const SCHEDULING_TOOLS = ['CronCreate', 'ScheduleWakeup'];

export async function handle({ input, journal }: Hook): Promise<Effect[]> {
  if (input.tool_calls?.some(({ tool_name }) => SCHEDULING_TOOLS.includes(tool_name))) {
    journal.dispatch({ type: 'learned', facts: { scheduled: true } });
  }
  return journal.dispatch({ type: 'batch', mayEndTurn: await mayEndTurn(journal) });
}

/** A turn is ended only when the command can follow at once. */
async function mayEndTurn(journal: ClientJournal): Promise<boolean> {
  const { handoff, watcher } = journal.read();
  const due = handoff?.phase.name === 'signalled' ? handoff.resume : handoff?.order?.skipLedger;
  if (!due || !isRunning(watcher)) return false;
  return !whyKeyboardIsTaken({ ...(await lookAt(journal)), nowMs: Date.now() });
}
