import { expect, test } from 'vitest';
import { estimateCost } from '../../src/watermark/cost.ts';

const request = (tokens, seconds, restarted = false) => ({ tokens, atMs: seconds * 1_000, restarted });

test('prices growth as writes, the rest as reads, an expired cache as a rewrite and a restart in full', () => {
  const requests = [request(10_000, 0), request(12_000, 10), request(12_000, 1_000), request(4_000, 1_010, true)];
  const steps = [12_500, 1_000 + 2_500, 15_000, 1_200 + 25_000 + 5_000];
  expect(estimateCost([requests]).actual).toEqual({ cost: steps.reduce((a, b) => a + b), restarts: 1 });
});

test('steady growth is cheapest near the threshold that the closed form gives', () => {
  const growth = 1_000;
  const climb = Array.from({ length: 900 }, (_, index) => request(30_000 + index * growth, index));
  const { actual, cheapest } = estimateCost([climb]);
  // As for an order quantity: a restart's fixed cost against the cost of carrying.
  const fresh = 55_000;
  const restartCost = 25_000 + fresh * 1.25;
  expect(Math.abs(cheapest.thresholdTokens - (fresh + Math.sqrt((2 * restartCost * growth) / 0.1)))).toBeLessThan(
    15_000,
  );
  expect(cheapest.cost).toBeLessThan(actual.cost / 3);
});

test('a short conversation, or none, has no cheaper threshold', () => {
  expect(estimateCost([[request(30_000, 0), request(35_000, 1)], []]).cheapest).toBeUndefined();
  expect(estimateCost([])).toEqual({ requests: 0, actual: { cost: 0, restarts: 0 } });
});
