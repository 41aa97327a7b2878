import { statSync } from 'node:fs';
import { join } from 'node:path';
import { hadLargeWindow, RECENT_SAMPLES, type Sample } from '../../core/watermark/ceiling.ts';
import { FORMAT, peekJson, unlessMissing, writeCache } from '../../lib/files.ts';
import { flightLogPath, stateDir } from '../../lib/paths.ts';
import { byTime, type FlightRecord, readFlightLog } from './read.ts';

type Kept = Sample & { id: string };

/** The samples in the flight log up to `end`. `log` tells that file from one that has replaced it. */
type Digest = { format: number; log: string; end: number; samples: Kept[] };

/** Reading this much of the log again costs a hook less than writing the digest would. */
const REREAD_BYTES = 16_384;

let resident: Digest | undefined;

/** The recent samples for `learnCeiling`. It costs one `stat` while the flight log is unchanged, else its new lines. */
export function readCeilingSamples(): Sample[] {
  const stats = unlessMissing(() => statSync(flightLogPath()));
  if (!stats) return [];
  const log = `${flightLogPath()} ${stats.ino} ${stats.birthtimeMs}`;
  const fits = (digest?: Digest): digest is Digest =>
    digest?.format === FORMAT && digest.log === log && digest.end <= stats.size && Array.isArray(digest.samples);
  if (fits(resident) && resident.end === stats.size) return resident.samples;

  const path = join(stateDir(), 'ceiling-samples.json');
  const known = [peekJson<Digest>(path), resident].find(fits);
  const { records, end } = readFlightLog(known?.end);
  resident = { format: FORMAT, log, end, samples: keepRecent([...(known?.samples ?? []), ...samplesIn(records)]) };
  if (end - (known?.end ?? 0) > REREAD_BYTES) writeCache(path, resident);
  return resident.samples;
}

export function samplesIn(records: FlightRecord[]): Kept[] {
  const samples: Kept[] = [];
  for (const record of records) {
    if (record.kind !== 'headroom' && (record.kind !== 'compaction' || record.trigger !== 'auto')) continue;
    const { id, at, model, version, contextWindow, settings } = record;
    const [tokens, passed] = record.kind === 'headroom' ? [record.tokens, true] : [record.preTokens];
    if (tokens) samples.push({ id, at, tokens, passed, model, version, contextWindow, settings });
  }
  return samples;
}

export function keepRecent(samples: Kept[]): Kept[] {
  const byId = new Map<string, Kept>();
  for (const sample of samples) {
    // Only a live record knows the window and the settings.
    const { contextWindow, settings } = byId.get(sample.id) ?? {};
    const known = { contextWindow: sample.contextWindow ?? contextWindow, settings: sample.settings ?? settings };
    byId.set(sample.id, { ...sample, ...known });
  }
  const counts = new Map<string, number>();
  const isRecent = (sample: Kept): boolean => {
    const key = `${sample.model} ${sample.version} ${sample.settings ?? ''} ${hadLargeWindow(sample)} ${sample.passed}`;
    counts.set(key, (counts.get(key) ?? 0) + 1);
    return (counts.get(key) ?? 0) <= RECENT_SAMPLES;
  };
  return [...byId.values()].sort(byTime).reverse().filter(isRecent).reverse();
}
