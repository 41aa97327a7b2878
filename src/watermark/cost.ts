import { median, sum } from '../lists/statistics.ts';
import type { TimedRequest } from '../transcript/timeline.ts';

/** Costs are in units of one uncached input token, and leave out the answers, which no threshold changes. */
type Bill = { cost: number; restarts: number };

export type CostEstimate = {
  requests: number;
  /** With the compactions where they really fell. */
  actual: Bill;
  /** With a restart each time the context passed this threshold. Absent if the context never grew enough for one. */
  cheapest?: Bill & { thresholdTokens: number };
};

export const PRICE_RATIOS = { cacheRead: 0.1, cacheWrite: 1.25, output: 5 };

export const ASSUMPTIONS = {
  cacheLifeMs: 5 * 60_000,
  /** The summary and the ledger, which the model has to write. */
  summaryTokens: 5_000,
  /** Files that the agent reads again after a restart. */
  rereadTokens: 20_000,
};

const THRESHOLD_STEP = 10_000;
const MAX_THRESHOLDS = 200;

/** Replays the real growth of these conversations under each threshold up to the largest size that one reached. */
export function estimateCost(conversations: TimedRequest[][]): CostEstimate {
  const runs = conversations
    .filter((requests) => requests.length > 0)
    .map((requests) => ({ requests, freshTokens: freshSize(requests) }));
  const total = (threshold?: number): Bill => {
    const bills = runs.map(({ requests, freshTokens }) => replay(requests, freshTokens, threshold));
    return {
      cost: Math.round(sum(bills.map(({ cost }) => cost))),
      restarts: sum(bills.map(({ restarts }) => restarts)),
    };
  };
  const all = conversations.flat();
  const peak = all.reduce((most, { tokens }) => Math.max(most, tokens), 0);
  const lowest = runs.reduce((least, { freshTokens }) => Math.min(least, freshTokens), Infinity) + THRESHOLD_STEP;
  const estimate: CostEstimate = { requests: all.length, actual: total() };
  for (let step = Math.min(Math.ceil(peak / THRESHOLD_STEP), MAX_THRESHOLDS); step * THRESHOLD_STEP >= lowest; step--) {
    const bill = total(step * THRESHOLD_STEP);
    if (bill.cost < (estimate.cheapest?.cost ?? Infinity)) {
      estimate.cheapest = { thresholdTokens: step * THRESHOLD_STEP, ...bill };
    }
  }
  return estimate;
}

/** Without a threshold, the conversation as it was. */
function replay(requests: TimedRequest[], freshTokens: number, threshold?: number): Bill {
  const { cacheRead, cacheWrite, output } = PRICE_RATIOS;
  const bill = { cost: 0, restarts: 0 };
  let context = 0;
  let previous: TimedRequest | undefined;
  for (const request of requests) {
    const growth = request.restarted && previous ? 0 : request.tokens - (previous?.tokens ?? 0);
    const expired = previous !== undefined && request.atMs - previous.atMs > ASSUMPTIONS.cacheLifeMs;
    const carryPrice = expired ? cacheWrite : cacheRead;
    const restarts = threshold === undefined ? request.restarted : context >= threshold && context > freshTokens;
    if (restarts && previous) {
      const restartTokens = threshold === undefined ? request.tokens : freshTokens + Math.max(0, growth);
      bill.cost += context * carryPrice + ASSUMPTIONS.summaryTokens * output + restartTokens * cacheWrite;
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
