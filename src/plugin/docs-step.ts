import { ledgerWanted } from '../prose/handoff.ts';
import { docsStep } from '../prose/nudges.ts';
import type { Effect, Hook } from './hook-io.ts';

/** Extends the state machine's request for a ledger, if the person wants the docs updated at every handoff. */
export function withDocsStep({ config }: Hook, effects: Effect[], askedByPrompt = false): Effect[] {
  const asks = askedByPrompt || effects.some((effect) => 'text' in effect && effect.text === ledgerWanted);
  return config.updateDocs && asks ? [...effects, { type: 'tell-agent', text: `[tidemark] ${docsStep}` }] : effects;
}
