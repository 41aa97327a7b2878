import type { KeptFile } from '../ledger/fields.ts';
import { inProject } from '../ledger/paths.ts';
import { dominates, editedLeftOut, keptTotal } from '../prose/context.ts';
import { locate } from './locate.ts';

/** Sentences on what the kept files weigh, and on which of the `edited` paths they leave out. */
export function describeKept(files: KeptFile[], project: string, edited: string[] = []): string[] {
  const byPlace = new Map(files.map(({ path }) => locate(path, project)).map((file) => [file.absolute, file]));
  const kept = [...byPlace.values()].map(({ absolute, tokens }) => ({ path: inProject(absolute, project), tokens }));
  const total = kept.reduce((sum, { tokens = 0 }) => sum + tokens, 0);
  const largest = kept.find(({ tokens = 0 }) => tokens > total / 2 && tokens < total);
  const leftOut = edited.filter((path) => !byPlace.has(path)).map((path) => inProject(path, project));
  return [
    keptTotal(kept, total),
    ...(largest ? [dominates(largest.path, (largest.tokens ?? 0) / total)] : []),
    ...(leftOut.length > 0 ? [editedLeftOut(leftOut)] : []),
  ];
}
