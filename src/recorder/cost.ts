import { SHORT_CACHE_MS, type Tariff, type TimedRequest } from '../claude/transcript/usage.ts';
import { median, sum } from '../lib/lists.ts';
import { type ReplayedRequest, skippedSummary } from './conversations.ts';

/** Costs are in units of one uncached input token, and leave out the answers, which no threshold changes. */
type Bill = { cost: number; restarts: number };

/** Against the model's own price for input. */
export type Prices = { cacheRead: number; cacheWrite: number; output: number; cacheLifeMs: number };

type PricedRequest = ReplayedRequest & { prices: Prices };

export type CostEstimate = {
  requests: number;
  /** Each set of prices that applied, from the first conversation's last request backward. */
  prices: Prices[];
  /** With the compactions where they really fell. */
  actual: Bill;
  /** With a restart each time the context passed this threshold. Absent if the context never grew enough for one. */
  cheapest?: Bill & { thresholdTokens: number };
};

/** As Claude Code prices them. Any other model reads its cache at a tenth. */
const CHEAP_READS: [model: RegExp, cacheRead: number][] = [
  [/(opus|sonnet)-5-6(?!\d)/, 0.05],
  [/fable-5-2(?!\d)/, 0.025],
];

export const ASSUMPTIONS = {
  /** What the model has to write for a restart. */
  summaryTokens: 5_000,
  ledgerTokens: 1_000,
  /** Files that the agent reads again after a restart. */
  rereadTokens: 20_000,
};

const THRESHOLD_STEP = 10_000;
const MAX_THRESHOLDS = 200;

export function pricesOf({ model = '', cacheLifeMs = SHORT_CACHE_MS }: Tariff): Prices {
  const cacheRead = CHEAP_READS.find(([pattern]) => pattern.test(model))?.[1] ?? 0.1;
  return { cacheRead, cacheWrite: cacheLifeMs > SHORT_CACHE_MS ? 2 : 1.25, output: 5, cacheLifeMs };
}

/** Replays the real growth of these conversations under each threshold up to the largest size that one reached. */
export function estimateCost(conversations: ReplayedRequest[][]): CostEstimate {
  const runs = conversations
    .filter((requests) => requests.length > 0)
    .map((requests) => ({ requests: requests.map(priced), freshTokens: freshSize(requests) }));
  const applied = runs.flatMap(({ requests }) => requests.map(({ prices }) => prices).reverse());
  const prices = [...new Map(applied.map((one) => [Object.values(one).join(), one])).values()];
  const total = (threshold?: number): Bill => {
    const bills = runs.map(({ requests, freshTokens }) => replay(requests, freshTokens, threshold));
    const cost = Math.round(sum(bills.map((bill) => bill.cost)));
    return { cost, restarts: sum(bills.map((bill) => bill.restarts)) };
  };
  const all = conversations.flat();
  const peak = all.reduce((most, { tokens }) => Math.max(most, tokens), 0);
  const lowest = runs.reduce((least, { freshTokens }) => Math.min(least, freshTokens), Infinity) + THRESHOLD_STEP;
  const estimate: CostEstimate = { requests: all.length, prices, actual: total() };
  for (let step = Math.min(Math.ceil(peak / THRESHOLD_STEP), MAX_THRESHOLDS); step * THRESHOLD_STEP >= lowest; step--) {
    const bill = total(step * THRESHOLD_STEP);
    if (bill.cost < (estimate.cheapest?.cost ?? Infinity)) {
      estimate.cheapest = { thresholdTokens: step * THRESHOLD_STEP, ...bill };
    }
  }
  return estimate;
}

export function costOf(requests: ReplayedRequest[]): number {
  return replay(requests.map(priced), freshSize(requests)).cost;
}

function priced(request: ReplayedRequest): PricedRequest {
  return { ...request, prices: pricesOf(request) };
}

/** Without a threshold, the conversation as it was. */
function replay(requests: PricedRequest[], freshTokens: number, threshold?: number): Bill {
  const bill = { cost: 0, restarts: 0 };
  let context = 0;
  let previous: PricedRequest | undefined;
  // A replayed restart has a summary and a ledger if the nearest real one did.
  let nearest = requests.find(({ compaction }) => compaction)?.compaction;
  for (const request of requests) {
    const { cacheRead, cacheWrite, output } = request.prices;
    if (request.restarted) nearest = request.compaction;
    const growth = request.restarted && previous ? 0 : request.tokens - (previous?.tokens ?? 0);
    const expired = previous !== undefined && request.atMs - previous.atMs > previous.prices.cacheLifeMs;
    const carryPrice = expired ? cacheWrite : cacheRead;
    const restarts = threshold === undefined ? request.restarted : context >= threshold && context > freshTokens;
    if (restarts && previous) {
      const restartTokens = threshold === undefined ? request.tokens : freshTokens + Math.max(0, growth);
      if (!nearest || !skippedSummary(nearest)) bill.cost += context * carryPrice + ASSUMPTIONS.summaryTokens * output;
      if (nearest?.ledger === 'agent') bill.cost += ASSUMPTIONS.ledgerTokens * output;
      bill.cost += restartTokens * cacheWrite;
      bill.restarts++;
      context = restartTokens;
    } else {
      // A context also shrinks without a compaction, on a rewind. A replayed one cannot drop below a fresh start.
      const kept = Math.max(Math.min(context, freshTokens, request.tokens), context + Math.min(0, growth));
      bill.cost += kept * carryPrice + Math.max(0, growth) * cacheWrite;
      context = kept + Math.max(0, growth);
    }
    previous = request;
  }
  return bill;
}

/** What a restart would leave in the context: as much as real ones did, plus what is read again. */
function freshSize(requests: TimedRequest[]): number {
  const afterRestarts = requests.flatMap(({ restarted, tokens }) => (restarted ? tokens : []));
  const opening = (requests[0]?.tokens ?? 0) + ASSUMPTIONS.summaryTokens;
  return (median(afterRestarts) ?? opening) + ASSUMPTIONS.rereadTokens;
}
