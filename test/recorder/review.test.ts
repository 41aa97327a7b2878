import { expect, test } from 'vitest';
import { reviewRecords } from '../../src/recorder/review.ts';

const compaction = (fields) => ({
  kind: 'compaction',
  session: 'one',
  model: 'opus',
  version: '2.1.30',
  trigger: 'auto',
  ledger: 'none',
  ...fields,
});
const fired = (version, ...sizes) => sizes.map((preTokens) => compaction({ version, preTokens }));
const handoff = (outcome, ledger = 'agent') =>
  compaction({ trigger: 'tidemark', ledger, ledgerAgeMs: 1_000, handoff: { outcome } });

test('says where the ceiling moved; manual compactions and a lone outlier do not move it', () => {
  const { ceilingLevels } = reviewRecords([
    ...fired('2.1.100', 167_000, 167_300),
    ...fired('2.1.7', 155_000, 156_000),
    ...fired('2.1.9', 155_200),
    ...fired('2.1.101', 60_000),
    ...Array(5).fill(compaction({ trigger: 'manual', preTokens: 90_000 })),
  ]);
  expect(ceilingLevels).toMatchObject([
    { tokens: 155_000, firstVersion: '2.1.7', lastVersion: '2.1.9', samples: 3, movedFrom: null },
    { tokens: 167_000, firstVersion: '2.1.100', lastVersion: '2.1.101', samples: 3, movedFrom: 155_000 },
  ]);
});

test('keeps the two sizes of window apart, without taking an early compaction for the small one', () => {
  const tokens = (...sizes) => reviewRecords(fired('2.1.358', ...sizes)).ceilings.map((ceiling) => ceiling.tokens);
  expect(tokens(367_000, 368_000, 90_000)).toEqual([367_000]);
  expect(tokens(367_000, 368_000, 167_000, 167_100)).toEqual([367_000, 167_000]);
  const knownSmall = compaction({ preTokens: 167_000, contextWindow: 200_000 });
  expect(reviewRecords([...fired('2.1.30', 367_000), knownSmall]).ceilings).toHaveLength(2);
});

test('counts as resumed from the ledger only handoffs that were due to go on and did', () => {
  const outcomes = ['resumed', 'resumed-by-hook', 'stalled', 'left-idle', 'person-continued'];
  const review = reviewRecords([
    ...outcomes.map((outcome) => handoff(outcome)),
    handoff('resumed', 'mechanical'),
    { kind: 'handoff', outcome: 'failed' },
  ]);
  expect(review).toMatchObject({
    atChosenBoundary: 6,
    resumedFromLedger: { resumed: 2, due: 4 },
    handoffOutcomes: { resumed: 2, failed: 1 },
  });
});

test('auto is earned by enough recent compactions that found a fresh ledger', () => {
  const fresh = (count) => Array(count).fill(compaction({ ledger: 'agent', ledgerAgeMs: 60_000 }));
  const stale = (count) => Array(count).fill(compaction({ ledger: 'agent', ledgerAgeMs: 7_200_000 }));
  const imported = Array(20).fill(compaction({ imported: true }));
  const histories = [fresh(4), [...fresh(5), ...imported], [...stale(30), ...fresh(8)], [...fresh(30), ...stale(3)]];
  expect(histories.map((records) => reviewRecords(records).trackRecord.autoEarned)).toEqual([false, true, true, false]);
});
