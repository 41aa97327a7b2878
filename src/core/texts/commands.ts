import { formatTokens } from '../../lib/text.ts';
import type { Limits } from '../watermark/ceiling.ts';
import { describeFill, type Reading } from './nudges.ts';

export function thresholdHeld(wantedTokens: number, heldTokens: number, ceilingTokens: number): string {
  return `Tidemark holds its threshold at ${formatTokens(heldTokens)} tokens here: ${formatTokens(wantedTokens)} leaves no room for a handoff before Claude Code compacts by itself, at ${formatTokens(ceilingTokens)}.`;
}

export function aboveWindow(tokens: number, believedTokens: number, assumedTokens: number): string {
  const effect =
    assumedTokens > believedTokens ? `It now assumes ${formatTokens(assumedTokens)}.` : 'Its nudges come too early.';
  return `Tidemark measured ${formatTokens(tokens)} tokens in a context window that it took for ${formatTokens(believedTokens)}. ${effect} Set the real size with: tidemark config contextWindow SIZE`;
}

export function goodMoment(tokens: number): string {
  return `Tidemark: the context holds ${formatTokens(tokens)} tokens, and this is a good moment to type /compact. The agent cannot call Tidemark’s tools here, so only the record will be restored.`;
}

export function usage(given: string): string {
  return [
    `/tidemark:handoff does not take ${JSON.stringify(given)}. It takes:`,
    '  nothing           hand off now',
    '  a few words       hand off, with that focus or next task; a single word goes after focus:',
    '  keep:, discard:   followed by paths or skills: hand off, with those in or out of the ledger',
    '  25, at 25%, 250k  set the threshold: 5% to 95% of the window, or 10k tokens and up',
    '  off, on           pause or allow handoffs in this conversation',
    '  cancel            stop the pending handoff',
    '  status            show the reading and the settings',
    '  resume            put the saved kickoff back in the input box',
  ].join('\n');
}

export function thresholdSaved(value: string, tokens?: number, overruledBy?: string): string {
  const saved = `The threshold is now ${value}${tokens ? ` of the window, ${formatTokens(tokens)} tokens` : ''}, and is saved.`;
  const source = overruledBy === 'TIDEMARK_AT' ? '--at or TIDEMARK_AT' : overruledBy;
  return source ? `${saved} In a later launch, ${source} still comes first.` : saved;
}

type Standing = {
  mode: string;
  via: string;
  phase: string;
  reading?: Reading;
  limits?: Limits;
  reason?: string | null;
};

const CEILING_SOURCES = {
  client: 'as Claude Code reports it',
  learned: 'learned from past compactions',
  'nearest-version': 'learned from another release',
  prior: 'estimated from the window and your settings',
  headroom: 'raised, as requests succeeded above it',
  raised: 'raised, as requests succeeded above it',
};

export function status({ reading, limits, mode, via, phase, reason }: Standing): string {
  const fill = describeFill(reading, limits?.ceiling.tokens);
  const state = `Handoff  ${phase}${reason ? ` (${reason})` : ''}; mode ${mode}, by /${via}`;
  if (!limits) return `Context  ${fill}\n${state}`;
  const { contextWindow, ceiling, tiers } = limits;
  return [
    `Context  ${fill}; the window is ${formatTokens(contextWindow)}`,
    `Ceiling  ${formatTokens(ceiling.tokens)}, ${CEILING_SOURCES[ceiling.source]}`,
    `Tiers    checkpoint at ${formatTokens(tiers.checkpoint)}, hand off from ${formatTokens(tiers.boundary)}, at once from ${formatTokens(tiers.now)}`,
    state,
  ].join('\n');
}

export function focusForLedger(focus: string): string {
  return `[tidemark] The user said this with the handoff. Write the ledger for it, and if it names what to do next, make that \`next\`: ${JSON.stringify(focus)}`;
}
