import { whyNeverTypes } from '../handoff/terms.ts';
import { claimKickoff } from '../handover/kickoff.ts';
import { kickoffNotLoaded } from '../prose/commands.ts';
import type { Effect, Hook } from './hook-io.ts';

/** For a conversation that starts empty, with the person at its input box. */
export function offerKickoff({ journal, conversation }: Hook): Effect[] {
  if (process.env.TIDEMARK_UNATTENDED || whyNeverTypes(journal.read())) return [];
  const text = claimKickoff(conversation);
  return text ? journal.dispatch({ type: 'prefill-wanted', text }) : [];
}

/** The ledger goes with the prompt, which spares the agent a tool call. Without it, the prompt is of no use. */
export async function loadKickoff({ conversation }: Hook, token: string): Promise<Effect> {
  try {
    const { loadHandoff } = await import('../handover/load.ts');
    return { type: 'tell-agent', text: await loadHandoff(conversation, token) };
  } catch (error) {
    return { type: 'block-prompt', text: kickoffNotLoaded((error as Error).message) };
  }
}
