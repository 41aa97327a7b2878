import { present } from '../lib/lists.ts';
import { formatCount, formatDuration, formatPercent, formatTime, formatTokens, plural } from '../lib/text.ts';
import type { CeilingLevel } from './ceilings.ts';
import { ASSUMPTIONS, type CostEstimate, type Prices } from './cost.ts';
import { shortToolName, tokensOrUnknown } from './log-view.ts';
import { EARNING, type Review } from './review.ts';
import type { Savings } from './savings.ts';

/** Plain text that may quote a transcript: the terminal and the page each make it safe in their own way. */
export type ReportSection = { title: string; lines: string[] };

const LEVELS_SHOWN = 4;
const TOOLS_SHOWN = 3;

export function headline({ compactions, clears, conversations, first, last }: Review): string {
  const days = new Set([first, last].flatMap((at) => (at ? formatTime(at).slice(0, 10) : [])));
  const byClear = clears > 0 ? ` and ${plural(clears, 'handoff')} by /clear` : '';
  const counts = `${plural(compactions, 'compaction')}${byClear} in ${plural(conversations, 'conversation')}`;
  return days.size > 0 ? `${counts}, ${[...days].join(' to ')}` : counts;
}

/** The report's answers in words. */
export function findings(review: Review, cost: CostEstimate, savings: Savings): ReportSection[] {
  const sections = {
    Landings: landings(review),
    Ceiling: ceilings(review.ceilingLevels),
    Ledgers: ledgers(review),
    Savings: [waitingLine(savings.waiting), ...tokenLines(savings.tokens)],
    'Track record': trackRecord(review),
    'Cost estimate':
      cost.requests > 0 ? [...costLines(cost), priceNote(cost.prices)] : ['No transcript is left to replay.'],
  };
  return Object.entries(sections).map(([title, lines]) => ({ title, lines }));
}

export function costLines({ requests, actual, cheapest }: CostEstimate): string[] {
  const paid = `Carrying the context through the last ${plural(requests, 'request')} cost ${formatTokens(actual.cost)} input tokens' worth.`;
  if (!cheapest || cheapest.restarts === 0 || cheapest.cost > 0.99 * actual.cost)
    return [paid, 'No other threshold would have saved 1%.'];
  const saving = formatPercent(1 - cheapest.cost / actual.cost);
  return [
    paid,
    `Cheapest was to restart at ${formatTokens(cheapest.thresholdTokens)}: ${formatTokens(cheapest.cost)}, ${saving} less, ` +
      `with ${plural(cheapest.restarts, 'restart')} instead of ${formatCount(actual.restarts)}.`,
  ];
}

function landings(review: Review): string[] {
  const { compactions, clears, triggers, midTask, atChosenBoundary } = review;
  if (compactions + clears === 0) return ['None yet.'];
  const share = (count: number): string => `${formatCount(count)} (${formatPercent(count / (compactions + clears))})`;
  const tools = Object.entries(review.midTaskTools).slice(0, TOOLS_SHOWN);
  const onTools = tools.map(([tool, count]) => `${shortToolName(tool).slice(0, 24)} ${formatCount(count)}`).join(', ');
  const [auto, manual, tidemark] = ['auto', 'manual', 'tidemark'].map((name) => formatCount(triggers[name] ?? 0));
  const [before, after] = [review.medianPreTokens, review.medianPostTokens].map(tokensOrUnknown);
  return [
    `${share(midTask)} mid-task${onTools && `, most on ${onTools}`}.`,
    `${share(atChosenBoundary)} at a chosen boundary.`,
    `Started by Claude Code ${auto}, by hand ${manual}, by Tidemark ${tidemark}. Median ${before} before, ${after} after.`,
  ];
}

function ceilings(levels: CeilingLevel[]): string[] {
  if (levels.length === 0) return ['No automatic compaction seen yet, so it is taken from the context window.'];
  const lines = levels.slice(-LEVELS_SHOWN).map(describeLevel).reverse();
  if (levels.length > LEVELS_SHOWN) lines.push(`${formatCount(levels.length - LEVELS_SHOWN)} older: see --json.`);
  else if (levels.every(({ movedFrom }) => movedFrom === null)) lines.push('It has not moved.');
  return lines;
}

function describeLevel(level: CeilingLevel): string {
  const { model, settings, tokens, firstVersion, lastVersion, samples, movedFrom } = level;
  const versions = [...new Set([firstVersion, lastVersion])].map((version) => version ?? '?').join(' to ');
  const name = `${model ?? 'unknown model'}`.replace(/^claude-|-\d{8}$/g, '');
  const move = movedFrom ? `, moved ${tokens > movedFrom ? 'up' : 'down'} from ${formatTokens(movedFrom)}` : '';
  return `${formatTokens(tokens)} for ${name}${settings && ` (${settings})`} on ${versions}: ${plural(samples, 'sample')}${move}.`;
}

function ledgers({ supervised, ledgers, medianLedgerAgeMs, resumedFromLedger, handoffOutcomes }: Review): string[] {
  const { resumed, due } = resumedFromLedger;
  const [agent, mechanical, none] = ['agent', 'mechanical', 'none'].map((name) => formatCount(ledgers[name] ?? 0));
  const age = medianLedgerAgeMs === null ? '' : ` (median age ${formatDuration(medianLedgerAgeMs)})`;
  const outcomes = Object.entries(handoffOutcomes).map(([name, count]) => `${name} ${formatCount(count)}`);
  return present([
    supervised === 0
      ? 'None: no compaction was supervised yet. Start Claude Code with `tidemark run`.'
      : `Of ${formatCount(supervised)} supervised: the agent's own ${agent}${age}, mechanical ${mechanical}, none ${none}.`,
    due > 0 &&
      `The agent resumed from its ledger in ${formatCount(resumed)} of ${plural(due, 'handoff')} due to go on.`,
    outcomes.length > 0 && `Handoffs: ${outcomes.join(', ')}.`,
  ]);
}

function waitingLine({ skippedSummaries, summaryMs, measuredSummaries, savedMs }: Savings['waiting']): string {
  if (skippedSummaries === 0) return 'No waiting saved: no summary was skipped.';
  const basis =
    measuredSummaries > 0
      ? `your median over ${formatCount(measuredSummaries)}`
      : 'a usual time: none of yours was measured';
  const skipped = plural(skippedSummaries, 'summary', 'summaries');
  return `${formatDuration(Math.abs(savedMs))} of waiting ${savedOrAdded(savedMs)}: ${skipped} skipped, at ${formatDuration(summaryMs)} each (${basis}).`;
}

function tokenLines(tokens: Savings['tokens']): string[] {
  if (!tokens) return [];
  const { actual, unsupervised, carriedTokens, savedTokens, savedCost } = tokens;
  const [count, cost] = [savedTokens, savedCost].map((saved) => formatTokens(Math.abs(saved)));
  return [
    `Against no supervisor, about ${count} input tokens ${savedOrAdded(savedTokens)}, and ${cost} ${savedOrAdded(savedCost)} in cost, ` +
      `with ${plural(actual.compactions, 'compaction')} instead of ${formatCount(unsupervised.compactions)}. ` +
      `That counts ${formatTokens(carriedTokens)} for resending the ledger and the record.`,
  ];
}

function savedOrAdded(saved: number): string {
  return saved < 0 ? 'added' : 'saved';
}

function trackRecord({ trackRecord: { recent, prepared, autoEarned, autoInUse } }: Review): string[] {
  const fresh = `an agent's ledger under ${formatDuration(EARNING.freshMs)} old`;
  const needed = `${formatPercent(EARNING.share)} of at least ${EARNING.atLeast}`;
  const found = `${prepared} of the last ${recent} found ${fresh}.`;
  if (autoInUse) return [recent === 0 ? 'None yet.' : found];
  if (recent === 0) return [`None yet. Mode auto is earned when ${needed} compactions find ${fresh}.`];
  return [
    found,
    autoEarned
      ? 'Mode auto is earned. Tidemark never switches by itself: `tidemark run --mode auto`.'
      : `Mode auto is not earned yet: that takes ${needed}.`,
  ];
}

function priceNote(prices: Prices[]): string {
  const range = (name: keyof Prices, format: (value: number) => string = String): string =>
    [...new Set(prices.map((one) => one[name]))]
      .sort((a, b) => a - b)
      .map((value) => format(value))
      .join(' or ');
  const { summaryTokens, rereadTokens } = ASSUMPTIONS;
  return (
    `Price ratios: input 1, cache read ${range('cacheRead')}, cache write ${range('cacheWrite')}, output ${range('output')}. The cache lasts ` +
    `${range('cacheLifeMs', formatDuration)}; a summary is ${formatTokens(summaryTokens)} and a restart rereads ${formatTokens(rereadTokens)}. ` +
    'Lost detail is not priced.'
  );
}
