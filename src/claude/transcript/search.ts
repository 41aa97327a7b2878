import { asText, type Happening } from '../../core/history.ts';
import { unlessMissing } from '../../lib/files.ts';
import { isBulk, MAX_ROW_BYTES } from './history.ts';
import { RowReader } from './row-reader.ts';
import { BOUNDARY_NEEDLE, blocksOf, findBackward, type Line, parseRow, readLines, readRows } from './rows.ts';

/** `terms` spares the parsing of rows that cannot hold them all or, if there are none, cannot begin a turn. */
export type Search = {
  from?: number;
  to: number;
  backward?: boolean;
  terms?: string[];
  always?: (offset: number) => boolean;
};

/** A call's row comes shortly before its result's. */
const CALL_REACH_BYTES = 16 * 1024 * 1024;
const PROMPT_NEEDLES = ['"user"', '"queued_command"', BOUNDARY_NEEDLE];

/**
 * Reads each row with no knowledge of the others, so it can start anywhere and go either way. A row that is passed
 * over or repeated is told with no events. Throws if there is no file.
 */
export function* searchHistory(
  transcript: string,
  { from, to, backward, terms, always }: Search,
): Generator<{ offset: number; at?: string; events: Happening[] }> {
  const mayMatch = terms && (terms.length > 0 ? mayHold(terms) : mayBeginTurn);
  const seen = new Set<string | undefined>();
  for (const line of readLines(transcript, { from, to, backward, maxBytes: MAX_ROW_BYTES })) {
    const row = !isBulk(line) && (!mayMatch || always?.(line.start) || mayMatch(line)) ? parseRow(line) : undefined;
    const events = row && !seen.has(row.uuid) ? new RowReader().read(row, line.start) : [];
    if (row?.uuid) seen.add(row.uuid);
    yield { offset: line.start, at: row?.timestamp, events };
  }
}

/** The tool and subject of the call that an output at this offset answers. */
export function describeCall(transcript: string, id: string, offset: number): string | undefined {
  const range = { from: Math.max(0, offset - CALL_REACH_BYTES), to: offset, needles: [`"${id}"`] };
  return findBackward(transcript, range, (row) => {
    const call = blocksOf(row.message?.content).find((block) => block.type === 'tool_use' && block.id === id);
    const { command, file_path, pattern, url } = call?.input ?? {};
    return call && `${asText(call.name)} ${asText(command ?? file_path ?? pattern ?? url)}`;
  });
}

/** What finds the row at this offset again, with `findRow`, once the transcript has been rewritten. */
export function rowIdAt(transcript: string, offset: number): string | undefined {
  return unlessMissing(() => {
    const [first] = readRows(transcript, { from: offset });
    return first?.start === offset ? first.row.uuid : undefined;
  });
}

function mayBeginTurn({ bytes }: Line): boolean {
  return !bytes.includes('"tool_use_id"') && PROMPT_NEEDLES.some((needle) => bytes.includes(needle));
}

/** The rows that may hold all these texts, in any case. */
function mayHold(texts: string[]): (line: Line) => boolean {
  // Only what JSON writes in one way can be looked for in its bytes.
  const runs = texts.flatMap((text) => text.match(/[\p{L}\p{N}_-]+/gu) ?? []).sort((a, b) => b.length - a.length);
  const plain = runs.filter((run) => /^[\w-]+$/.test(run)).map((run) => new RegExp(run, 'i'));
  const others = runs.map((run) => new RegExp(`${run}|\\\\u(?!00[01])`, 'iu'));
  // Latin-1 is by far the quicker to decode.
  const [patterns, encoding] = plain.length > 0 ? [plain, 'latin1' as const] : [others, 'utf8' as const];
  return ({ bytes }) => {
    const text = bytes.toString(encoding);
    return patterns.every((pattern) => pattern.test(text));
  };
}
