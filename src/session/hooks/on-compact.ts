import type { Effect } from '../../claude/hooks.ts';
import { modStateIn } from '../../claude/mod.ts';
import { handoffOf } from '../../core/handoff/machine.ts';
import type { Client } from '../../core/handoff/state.ts';
import { type Conversation, MAX_FOCUS_LENGTH } from '../../core/ledger/fields.ts';
import { personsFocus } from '../../core/texts/handoff.ts';
import { summariserInstructions } from '../../core/texts/ledger.ts';
import { orLog } from '../../lib/log.ts';
import { redact } from '../../lib/redact.ts';
import { clip } from '../../lib/text.ts';
import { saveMechanicalLedger } from '../ledger/rehydrate.ts';
import { writeStored } from '../ledger/store.ts';
import type { Hook } from './hook-io.ts';

/** Claude Code prints a line for each hook of these two events, with all that it says. So each has only one. */
export async function onCompact({ input, journal, conversation, config }: Hook): Promise<Effect[]> {
  if (config.mode === 'off') return [];
  const manual = input.trigger === 'manual';
  if (input.hook_event_name === 'PostCompact') return manual ? journal.dispatch({ type: 'compacted' }) : [];

  const client = journal.read();
  const mod = modStateIn(process.env.TIDEMARK_MOD, conversation.session);
  if (mod === 'subagent') return [];
  await orLog('PreCompact', async () => {
    if (manual) journal.dispatch({ type: 'compaction-began' });
    if (manual && mod === 'loaded') journal.dispatch({ type: 'configured', settings: { mod: 'silent' } });
    if (mod !== 'instructing') await saveFocus(conversation, input.custom_instructions);
    await saveMechanicalLedger(conversation);
  });
  return mod === 'instructing' ? [] : [{ type: 'tell-summariser', text: instructionsFor(client) }];
}

/** For SessionStart, which builds the record and is not told what followed /compact. */
export async function saveFocus({ session }: Conversation, focus?: string | null): Promise<void> {
  writeStored(session, 'compaction', { focus: focus ? await redact(focus) : undefined });
}

export function instructionsFor(client: Client): string {
  const handoff = handoffOf(client);
  const ordered = handoff?.order?.focus;
  const agents = clip(handoff?.focus ?? '', MAX_FOCUS_LENGTH - (ordered?.length ?? 0));
  return [summariserInstructions(agents), ...(ordered ? [personsFocus(ordered)] : [])].join('\n\n');
}
