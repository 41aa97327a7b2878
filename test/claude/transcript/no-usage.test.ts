import { expect, test } from 'vitest';
import { growthSince, readOccupancy } from '../../../src/claude/transcript/usage.ts';
import { answer, boundary, flightFolder, toolResult } from '../../support/flight.ts';

const save = (rows) => flightFolder().save(rows);
const output = (bytes) => toolResult('x'.repeat(bytes));
const bare = () => answer(0, { message: { content: [], usage: undefined } });

test('with no usage, the size is estimated from what came since the last compaction', () => {
  const old = [bare(), output(200_000)];
  expect(readOccupancy(save(old))).toMatchObject({ tokens: 130_000, estimated: true, measuredTokens: 0 });
  const compacted = [...old, boundary('auto', 161_000), output(20_000)];
  expect(readOccupancy(save([...compacted, ...old]))).toBeUndefined();
  const path = save([...compacted, bare(), output(40_000), ...old]);
  expect(readOccupancy(path)?.tokens).toBe(60_000);
  expect(growthSince(path, 0)).toBe(20_000);
});
