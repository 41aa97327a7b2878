export type Floor = {
  tokens: number;
  /** A second sample lies just above it. */
  confirmed: boolean;
};

/** A client can change without a new version number, so old samples give way. */
export const RECENT_SAMPLES = 20;
/** A compaction this far below the usual ones had another cause, such as an idle session or an advisor's turn. */
export const EARLY_SHARE = 0.75;
const LOW_QUANTILE = 0.1;
const AGREEMENT = 1.03;

/**
 * The threshold behind the sizes at which automatic compactions fired, given oldest first. They lie on a sharp floor
 * with overshoot above it, so this is a low quantile, moved up to the first sample that another one agrees with.
 */
export function floorOf(sizes: number[]): Floor | undefined {
  const sorted = sizes.slice(-RECENT_SAMPLES).sort((a, b) => a - b);
  const median = quantile(sorted, 0.5);
  if (median === undefined) return undefined;
  const usual = sorted.filter((size) => size >= EARLY_SHARE * median);
  const low = usual.slice(Math.floor(LOW_QUANTILE * usual.length));
  const agreed = low.find((size, index) => (low[index + 1] ?? Infinity) <= size * AGREEMENT);
  return { tokens: agreed ?? median, confirmed: agreed !== undefined };
}

export function quantile(sorted: ArrayLike<number>, share: number): number | undefined {
  return sorted[Math.floor(share * sorted.length)];
}
