import { existsSync } from 'node:fs';
import { asText } from '../../core/history.ts';
import { findRow, isBoundary, type Row, readRows, textOf, timeOf } from './rows.ts';

/** How a transcript begins. `anchor` is a row that a fork would share with its parent, since a copy keeps its uuid. */
type Opening = { path: string; atMs: number; anchor: Row };

/** `partedAtMs` is when the other conversation first went its own way: Infinity if it has not. */
export type Overlap = { sharedRows: number; partedAtMs: number };

/** Undefined until the transcript holds a reply or a compaction. */
export function readOpening(path: string): Opening | undefined {
  let atMs: number | undefined;
  for (const row of dialogue(path)) {
    atMs ??= timeOf(row);
    if (row.type !== 'user') return { path, atMs, anchor: row };
  }
  return undefined;
}

/** Undefined unless one is a fork of the other, or both of a third. */
export function overlapWith({ path, anchor }: Opening, other: string): Overlap | undefined {
  // A fork holds its parent's rows from the first on, or from a compaction on.
  const beginsAnywhere = isBoundary(anchor) || anchor.forkedFrom;
  if (other === path || !existsSync(other)) return undefined;
  if (!beginsAnywhere && readOpening(other)?.anchor.uuid !== anchor.uuid) return undefined;
  const from = findRow(other, asText(anchor.uuid));
  if (from === undefined) return undefined;

  const copied = new Set(Array.from(dialogue(path), (row) => [row.uuid, row.forkedFrom?.messageUuid]).flat());
  const overlap = { sharedRows: 0, partedAtMs: Infinity };
  for (const row of dialogue(other, from)) {
    if (copied.has(row.uuid)) Object.assign(overlap, { sharedRows: overlap.sharedRows + 1, partedAtMs: Infinity });
    else if (overlap.partedAtMs === Infinity) overlap.partedAtMs = timeOf(row);
  }
  return overlap;
}

/** The transcript in which the plan that opens this one was made, and when the plan was accepted. */
export function findPlanSource(path: string): { transcript: string; atMs: number } | undefined {
  for (const row of dialogue(path)) {
    if (row.type !== 'user') break;
    if (!row.planContent) continue;
    const clientsWords = textOf(row.message?.content).replace(asText(row.planContent), '');
    const transcript = /read the full transcript at: (.+\.jsonl)$/m.exec(clientsWords)?.[1];
    if (transcript && transcript !== path && existsSync(transcript)) return { transcript, atMs: timeOf(row) };
  }
  return undefined;
}

function* dialogue(path: string, from = 0): Generator<Row> {
  if (!existsSync(path)) return;
  for (const { row } of readRows(path, { from })) {
    if (row.uuid && !row.isSidechain && (row.type === 'user' || row.type === 'assistant' || isBoundary(row))) yield row;
  }
}
