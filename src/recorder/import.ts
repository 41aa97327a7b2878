import { basename } from 'node:path';
import { type Compaction, scanCompactions } from '../claude/transcript/compactions.ts';
import { findTranscripts, type TranscriptFile } from '../claude/transcript/files.ts';
import { sum } from '../lib/lists.ts';
import { type CompactionRecord, readFlightLog } from '../session/flight-log/read.ts';
import { readCeilingSamples } from '../session/flight-log/samples.ts';
import { appendRecords } from '../session/flight-log/write.ts';

export type ImportResult = {
  transcripts: number;
  bytes: number;
  added: number;
  /** In the log before, or met earlier in this import as part of a fork or a copy. */
  alreadyRecorded: number;
  damagedLines: number;
  unreadable: { path: string; error: string }[];
};

export type Progress = { bytes: number; totalBytes: number };

/** What a second look can add: the transcript has grown, or is a fuller copy. */
const LATE_FIELDS = ['model', 'preTokens', 'postTokens', 'midTask', 'carriedTokens', 'durationMs'] as const;

/** Records file by file, so an import that is interrupted keeps what it had found. */
export function importTranscripts(paths: string[], onProgress?: (progress: Progress) => void): ImportResult {
  const result: ImportResult = {
    transcripts: 0,
    bytes: 0,
    added: 0,
    alreadyRecorded: 0,
    damagedLines: 0,
    unreadable: [],
  };
  const onError = (path: string, { message }: Error): void => void result.unreadable.push({ path, error: message });
  const known = new KnownCompactions(readFlightLog().records.filter((record) => record.kind === 'compaction'));
  const files = findTranscripts(paths, onError);
  const totalBytes = sum(files.map(({ bytes }) => bytes));

  for (const file of files) {
    const report = (offset: number): void => onProgress?.({ bytes: result.bytes + offset, totalBytes });
    const records: CompactionRecord[] = [];
    try {
      report(0);
      const { compactions, damagedLines } = scanCompactions(file.path, report);
      result.transcripts++;
      result.bytes += file.bytes;
      result.damagedLines += damagedLines;
      for (const found of compactions.map((compaction) => toRecord(compaction, file))) {
        const earlier = known.find(found);
        result[earlier ? 'alreadyRecorded' : 'added']++;
        if (earlier && !LATE_FIELDS.some((field) => earlier[field] === undefined && found[field] !== undefined))
          continue;
        records.push(known.add(earlier ? completed(earlier, found) : found));
      }
    } catch (error) {
      onError(file.path, error as Error);
    }
    appendRecords(records);
  }
  // Done here, so that no hook has to digest a large import.
  readCeilingSamples();
  return result;
}

/** A fork of a fork gives a compaction a new uuid at each step, but keeps its time and size. */
class KnownCompactions {
  readonly #byId = new Map<string, CompactionRecord>();
  readonly #byMoment = new Map<string, CompactionRecord>();

  constructor(records: CompactionRecord[]) {
    for (const record of records) this.add(record);
  }

  find(record: CompactionRecord): CompactionRecord | undefined {
    const twin = this.#byMoment.get(`${record.at} ${record.preTokens}`);
    return this.#byId.get(record.id) ?? (record.forked || twin?.forked ? twin : undefined);
  }

  add(record: CompactionRecord): CompactionRecord {
    this.#byId.set(record.id, record);
    this.#byMoment.set(`${record.at} ${record.preTokens}`, record);
    return record;
  }
}

function toRecord(compaction: Compaction, file: TranscriptFile): CompactionRecord {
  return {
    kind: 'compaction',
    ...compaction,
    at: compaction.at ?? new Date(file.modifiedMs).toISOString(),
    session: compaction.session ?? basename(file.path, '.jsonl'),
    project: compaction.project ?? '',
    transcript: file.path,
    ledger: compaction.ledger ?? 'none',
    imported: true,
  };
}

function completed(earlier: CompactionRecord, found: CompactionRecord): CompactionRecord {
  const settled = Object.entries(earlier).filter(([field, value]) => field in found && value !== undefined);
  // An earlier import may not have looked for what Tidemark put back, or not have seen it yet.
  const { ledger, summary, postTokens } = found;
  const corrected = earlier.imported && found.carriedTokens && { ledger, summary, postTokens };
  return { ...found, ...Object.fromEntries(settled), ...corrected, imported: true };
}
