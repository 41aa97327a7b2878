import { AGREEMENT, floorsByVersion, hadLargeWindow, type Sample, versionRank } from '../core/watermark/ceiling.ts';
import { groupBy } from '../lib/lists.ts';
import type { FlightRecord } from '../session/flight-log/read.ts';
import { samplesIn } from '../session/flight-log/samples.ts';

type Series = { model: string | null; settings: string; largeWindow: boolean };

export type ObservedCeiling = Series & { version: string | null; tokens: number; samples: number; confirmed: boolean };

/** Consecutive versions that compact at the same size. `movedFrom` is the size before them. */
export type CeilingLevel = Series & {
  tokens: number;
  firstVersion: string | null;
  lastVersion: string | null;
  samples: number;
  movedFrom: number | null;
};

/** Where automatic compactions fired, per model, version, settings and size of window. In version order. */
export function observedCeilings(records: FlightRecord[]): ObservedCeiling[] {
  const samples = samplesIn(records).filter(({ passed }) => !passed);
  const series = groupBy(samples, (sample) => `${sample.model} ${sample.settings ?? ''} ${hadLargeWindow(sample)}`);
  const ceilings = [...series.values()].flatMap((group) => {
    const [{ model = null, settings = '' } = {}] = group;
    const largeWindow = group.some(hadLargeWindow);
    const floors = floorsByVersion(group);
    return floors.map(({ version = null, ...floor }) => ({ version, model, ...floor, settings, largeWindow }));
  });
  const large = new Set(ceilings.filter(({ largeWindow }) => largeWindow).map(clientOf));
  const small = new Set(samples.filter((sample) => sample.contextWindow && !hadLargeWindow(sample)).map(clientOf));
  // Imported, an early compaction in a large window looks like the only sample of a small one.
  const isStray = (ceiling: ObservedCeiling): boolean =>
    !ceiling.largeWindow && !ceiling.confirmed && large.has(clientOf(ceiling)) && !small.has(clientOf(ceiling));
  return ceilings
    .filter((ceiling) => !isStray(ceiling))
    .sort((a, b) => versionRank(a.version ?? '') - versionRank(b.version ?? ''));
}

export function ceilingLevels(ceilings: ObservedCeiling[]): CeilingLevel[] {
  const levels: CeilingLevel[] = [];
  const current = new Map<string, CeilingLevel>();
  for (const { model, settings, largeWindow, version, tokens, samples } of ceilings) {
    const key = `${model} ${settings} ${largeWindow}`;
    const last = current.get(key);
    if (last && Math.max(tokens / last.tokens, last.tokens / tokens) <= AGREEMENT) {
      Object.assign(last, { tokens: Math.min(tokens, last.tokens), lastVersion: version });
      last.samples += samples;
      continue;
    }
    const versions = { firstVersion: version, lastVersion: version };
    const level = { model, settings, largeWindow, tokens, ...versions, samples, movedFrom: last?.tokens ?? null };
    current.set(key, level);
    levels.push(level);
  }
  return levels.sort((a, b) => versionRank(a.lastVersion ?? '') - versionRank(b.lastVersion ?? ''));
}

function clientOf({ model, version, settings }: ObservedCeiling | Sample): string {
  return `${model ?? ''} ${version ?? ''} ${settings ?? ''}`;
}
