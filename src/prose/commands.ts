import { formatTokens } from '../text/format.ts';

export function aboveCeiling(thresholdTokens: number, ceilingTokens: number): string {
  return `Tidemark’s threshold of ${formatTokens(thresholdTokens)} tokens is not below the ${formatTokens(ceilingTokens)} at which Claude Code compacts by itself, so it will not be reached. Lower it, as in /tidemark:handoff ${formatTokens(ceilingTokens * 0.75)}.`;
}

export function aboveWindow(tokens: number, believedTokens: number, assumedTokens: number): string {
  const effect =
    assumedTokens > believedTokens ? `It now assumes ${formatTokens(assumedTokens)}.` : 'Its nudges come too early.';
  return `Tidemark measured ${formatTokens(tokens)} tokens in a context window that it took for ${formatTokens(believedTokens)}. ${effect} Set the real size with: tidemark config contextWindow SIZE`;
}

export function goodMoment(tokens: number): string {
  return `Tidemark: the context holds ${formatTokens(tokens)} tokens, and this is a good moment to type /compact. The agent cannot call Tidemark’s tools here, so only the mechanical ledger will be restored.`;
}
