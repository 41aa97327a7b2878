import { serverIsRunning } from '../handoff/revive.ts';
import { MAX_FOCUS_LENGTH } from '../ledger/focus.ts';
import { personsFocus } from '../prose/handoff.ts';
import { summariserInstructions } from '../prose/ledger.ts';
import { logError } from '../store/log.ts';
import { clip } from '../text/clip.ts';
import type { Effect, Hook } from './hook-io.ts';

export async function handle({ input, journal, conversation, config }: Hook): Promise<Effect[]> {
  if (config.mode === 'off') return [];
  const manual = input.trigger === 'manual';
  if (input.hook_event_name === 'PostCompact') return manual ? journal.dispatch({ type: 'compacted' }) : [];

  // PreCompact arrives both ways at once. The server, already warm, saves the ledger; the command does so only without it.
  const client = journal.read();
  const { handoff } = client;
  try {
    journal.dispatch({ type: 'compaction-began', manual });
    if (input.resident || !serverIsRunning(client))
      await (await import('../ledger/snapshot.ts')).saveMechanicalLedger(conversation);
  } catch (error) {
    await logError('PreCompact', error);
  }
  if (input.resident) return [];
  const ordered = handoff?.order?.focus;
  const agents = clip(handoff?.focus ?? '', MAX_FOCUS_LENGTH - (ordered?.length ?? 0));
  const texts = [summariserInstructions(agents), ...(ordered ? [personsFocus(ordered)] : [])];
  return texts.map((text) => ({ type: 'tell-summariser', text }));
}
