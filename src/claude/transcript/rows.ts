import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { unlessMissing } from '../../lib/files.ts';

/** One line of a transcript. Claude Code documents none of this, so any field may be absent. */
export type Row = {
  type?: string;
  subtype?: string;
  uuid?: string;
  parentUuid?: string | null;
  timestamp?: string;
  sessionId?: string;
  cwd?: string;
  /** On a `relocated` row: the session's new folder. */
  relocatedCwd?: unknown;
  version?: string;
  gitBranch?: string;
  /** A subagent's row. */
  isSidechain?: boolean;
  /** A user row that the client wrote. */
  isMeta?: boolean;
  isCompactSummary?: boolean;
  isApiErrorMessage?: boolean;
  message?: { id?: string; role?: string; model?: string; content?: string | Block[]; usage?: Usage };
  content?: unknown;
  toolUseResult?: unknown;
  attachment?: { type?: string; [field: string]: unknown };
  /** What the model was shown for an attachment. */
  rendered?: unknown;
  compactMetadata?: { trigger?: string; preTokens?: number; postTokens?: number };
  forkedFrom?: { sessionId?: string; messageUuid?: string };
  [field: string]: unknown;
};

export type Block = {
  /** text, thinking, tool_use, tool_result, image and others. */
  type?: string;
  text?: string;
  id?: string;
  name?: string;
  input?: Record<string, unknown>;
  tool_use_id?: string;
  content?: string | Block[];
  is_error?: boolean;
};

export type Usage = {
  input_tokens?: number;
  cache_creation_input_tokens?: number;
  cache_read_input_tokens?: number;
  output_tokens?: number;
  iterations?: (Usage & { type?: string; model?: string })[];
};

export type PlacedRow = { row: Row; start: number; end: number };

export const BOUNDARY_NEEDLE = '"compact_boundary"';
/** No answer of the model's is longer. Longer lines hold images, or notes that the model never sees. */
export const MAX_ANSWER_BYTES = 2 * 1024 * 1024;

/** Skips damaged, oversized and half-written lines. Subagents' rows and repeated rows are the caller's to skip. */
export function* readRows(path: string, options?: LineOptions): Generator<PlacedRow> {
  for (const line of readLines(path, options)) {
    const row = parseRow(line);
    if (row) yield { row, start: line.start, end: line.end };
  }
}

/** Where the row with this uuid starts. */
export function findRow(path: string, uuid: string): number | undefined {
  for (const { row, start } of readRows(path, { needles: [uuid] })) if (row.uuid === uuid) return start;
  return undefined;
}

/** The first verdict on a row of the main conversation, or of a subagent in its own file, going back from the end. None if there is no file. */
export function findBackward<T>(
  path: string,
  options: LineOptions,
  judge: (row: Row, place: PlacedRow) => T | undefined,
): T | undefined {
  const sidechain = /\/subagents\/agent-[^/]+$/.test(path);
  return unlessMissing(() => {
    for (const placed of readRows(path, { ...options, backward: true })) {
      if (sidechain) placed.row.isSidechain = false;
      const verdict = placed.row.isSidechain ? undefined : judge(placed.row, placed);
      if (verdict !== undefined) return verdict;
    }
    return undefined;
  });
}

/** Where the last compaction's row starts: what follows is still in the model's context. */
export function liveStart(path: string): number {
  return (
    findBackward(path, { needles: [BOUNDARY_NEEDLE] }, (row, { start }) => (isBoundary(row) ? start : undefined)) ?? 0
  );
}

/** A last line without its newline counts if it parses: no part of a JSON object is itself one. */
export function parseRow(line: Line): Row | undefined {
  if (line.oversized) return undefined;
  try {
    // A byte-order mark counts as white space here, but not to JSON.parse.
    const text = line.bytes.toString().trimStart();
    return text.startsWith('{') ? JSON.parse(text) : undefined;
  } catch {
    return undefined;
  }
}

/**
 * A quicker parse that is right for a row's structure, but garbles text outside ASCII. Undefined means damaged: a
 * blank line gives an empty row, and so does an oversized one that starts like a row.
 */
export function skimRow({ bytes, oversized }: Line): Row | undefined {
  // Decoding is the slow half of parsing, and JSON's syntax is the same in Latin-1.
  const text = bytes[0] === 0x7b ? bytes.toString('latin1') : bytes.toString().trimStart() || '{}';
  if (!text.startsWith('{')) return undefined;
  try {
    return oversized ? {} : JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** In milliseconds; 0 if the row has no time. */
export function timeOf(row: Row): number {
  return Date.parse(row.timestamp ?? '') || 0;
}

/** False if either has no time. A replay appends old rows with their old times. */
export function isLater(row: Row, other: Row): boolean {
  return Date.parse(row.timestamp ?? '') > Date.parse(other.timestamp ?? '');
}

/** A compaction of the main conversation. */
export function isBoundary(row: Row): boolean {
  return row.type === 'system' && row.subtype === 'compact_boundary' && !row.isSidechain;
}

/** The content of a message or a tool result, with plain text as one text block. */
export function blocksOf(content: unknown): Block[] {
  if (typeof content === 'string') return [{ type: 'text', text: content }];
  return Array.isArray(content) ? content.filter((block) => typeof block === 'object' && block !== null) : [];
}

export function textsOf(content: unknown): string[] {
  return blocksOf(content).flatMap(({ type, text }) => (type === 'text' && typeof text === 'string' ? text : []));
}

export function textOf(content: unknown): string {
  return textsOf(content).join('\n');
}

export type Line = {
  /** Without the newline. Valid only until the next line is read: the memory is reused. */
  bytes: Buffer;
  start: number;
  /** Offset just after the newline: where to go on reading. */
  end: number;
  /** Longer than `maxBytes`, so `bytes` is only its first few kilobytes. */
  oversized: boolean;
  /** The last line, with no newline: it may still be being written. */
  torn: boolean;
};

type LineOptions = {
  /** Byte offset of a line's start. Nothing before it is read. */
  from?: number;
  /** Byte offset of a line's end. Nothing after it is read. */
  to?: number;
  /** Skips lines that hold none of these. Leave out JSON's colons: a file may be saved with spaces after them. */
  needles?: readonly string[];
  /** Last line first. The cost follows how far the caller goes, not the size of the file. */
  backward?: boolean;
  maxBytes?: number;
  chunkBytes?: number;
};

const NEWLINE = 0x0a;
const CHUNK_BYTES = 256 * 1024;
/** Room for a prompt with several pasted images. */
const MAX_LINE_BYTES = 16 * 1024 * 1024;
const HEAD_BYTES = 4096;

/** The lines that are in the file when the first is asked for, in bounded memory. Throws if there is no file. */
export function* readLines(path: string, options: LineOptions = {}): Generator<Line> {
  const { from = 0, backward, maxBytes = MAX_LINE_BYTES, chunkBytes = CHUNK_BYTES } = options;
  const needles = options.needles?.map((needle) => Buffer.from(needle));
  const fd = openSync(path, 'r');
  try {
    const to = Math.min(options.to ?? Infinity, fstatSync(fd).size);
    const [readChunk, readAgain] = [readerOf(fd), readerOf(fd)];
    // The newline on the side of the next line that has been passed.
    let passed = backward ? to : from - 1;
    for (let done = 0; done < to - from; done += chunkBytes) {
      const length = Math.min(chunkBytes, to - from - done);
      const offset = backward ? to - done - length : from + done;
      const chunk = readChunk(offset, length);
      const newlines = newlinesIn(chunk, offset);
      if (backward) newlines.reverse();
      if (done + length === to - from) newlines.push(backward ? from - 1 : to);
      for (const newline of newlines) {
        const [start, stop] = backward ? [newline + 1, passed] : [passed + 1, newline];
        passed = newline;
        if (stop <= start) continue;
        const oversized = stop - start > maxBytes;
        const size = oversized ? Math.min(HEAD_BYTES, maxBytes) : stop - start;
        const isInChunk = start >= offset && start + size <= offset + chunk.length;
        const bytes = isInChunk ? chunk.subarray(start - offset, start - offset + size) : readAgain(start, size);
        if (needles && !needles.some((needle) => bytes.includes(needle))) continue;
        yield { bytes, start, end: Math.min(stop + 1, to), oversized, torn: stop === to };
      }
    }
  } finally {
    closeSync(fd);
  }
}

/** Each read reuses the memory of the last. */
function readerOf(fd: number): (start: number, length: number) => Buffer {
  let memory = Buffer.alloc(0);
  return (start, length) => {
    if (memory.length < length) memory = Buffer.allocUnsafe(length);
    return memory.subarray(0, readSync(fd, memory, 0, length, start));
  };
}

function newlinesIn(chunk: Buffer, offset: number): number[] {
  const newlines: number[] = [];
  for (let at = chunk.indexOf(NEWLINE); at !== -1; at = chunk.indexOf(NEWLINE, at + 1)) newlines.push(offset + at);
  return newlines;
}
