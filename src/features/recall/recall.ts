import { setImmediate as nextTick } from 'node:timers/promises';
import type { Conversation } from '../../core/ledger/fields.ts';
import { clip, clipMiddle, clipStart, escapeRegExp, printable } from '../../lib/text.ts';
import {
  cleanText,
  entriesIn,
  idOf,
  PAGE_LENGTH,
  type Part,
  type PassageStart,
  placeOf,
  quote,
  type RecallEntry,
  type Stretch,
  stretchesOf,
} from './passages.ts';
import { recallIntro } from './texts.ts';

export type RecallRequest = { query?: string; at?: string; before?: string };

const MAX_QUERY_LENGTH = 500;

/** One bounded page of what came before the current context. */
export async function recall(conversation: Conversation, { query = '', at, before }: RecallRequest): Promise<string> {
  if (at && (query || before)) throw new Error('`at` reads on from one entry, so give it without a query or `before`.');
  if (query.length > MAX_QUERY_LENGTH)
    throw new Error(`A query has at most ${MAX_QUERY_LENGTH} characters. Give a few rare words.`);
  const stretches = stretchesOf(conversation);
  if (stretches.length === 0)
    return 'There is nothing to recall: this conversation has not been compacted, and continues no other.';
  const page = await (at
    ? readOn(stretches, placeOf(at, stretches))
    : lookBack(stretches, termsIn(query), before ? placeOf(before, stretches) : undefined));
  const missing = stretches
    .filter(({ gone }) => gone)
    .map(({ session }) => `The transcript of conversation ${session} no longer exists, so its turns are missing.`);
  return [recallIntro, ...missing.slice(-3), ...page].join('\n');
}

/** Longest first. */
function termsIn(query: string): string[] {
  return [...query.matchAll(/["“]([^"“”]+)["”]|\S+/g)]
    .map(([word, phrase]) => (phrase ?? word).trim())
    .filter(Boolean)
    .sort((a, b) => b.length - a.length);
}

/** One call reads no more than this, however large the transcripts are. */
const MAX_SCAN_BYTES = 256 * 1024 * 1024;
/** What has been found is not held up for long by the search for more. */
const MAX_SCAN_AFTER_HIT_BYTES = 24 * 1024 * 1024;
/** The MCP server also answers hooks, so a long scan lets them run. */
const PAUSE_EVERY_BYTES = 8 * 1024 * 1024;
const HOW_TO_OPEN = 'Read an entry whole, and what followed it: at=ID';
const SCAN_ENDED = 'One call reads only so far, and older turns have not been looked at.';
const EXCERPT_LENGTH = 600;
const LEAD_IN_LENGTH = 200;
const TURN_KINDS = ['prompt', 'plan', 'note', 'compaction'];

/** One page, newest first: the entries that hold all the terms or, with none, the turns. */
async function lookBack(stretches: Stretch[], terms: string[], before?: PassageStart): Promise<string[]> {
  const patterns = terms.map(patternFor);
  const page: string[] = [];
  let [length, scanned, pausedAt, limit] = [0, 0, 0, MAX_SCAN_BYTES];
  let last: RecallEntry | undefined;
  const close = (ending: string): string[] => (page.length > 0 ? [...page, HOW_TO_OPEN, ending] : [ending]);

  for (const stretch of stretches.slice(0, (before?.index ?? Infinity) + 1).reverse()) {
    let to = before && stretch === stretches[before.index] ? before.offset : stretch.to;
    for (const entry of entriesIn(stretch, { to, backward: true, terms })) {
      const found = entry.parts.length > 0 ? await excerpts(entry, patterns) : '';
      if (last && found && length > 0 && length + found.length > PAGE_LENGTH)
        return close(`Further back: before=${idOf(last)}`);
      if (found) page.push(clip(found, PAGE_LENGTH));
      if (found) limit = Math.min(limit, scanned + MAX_SCAN_AFTER_HIT_BYTES);
      length += found.length;
      scanned += to - entry.offset;
      to = entry.offset;
      last = entry;
      if (scanned > limit) return close(`${SCAN_ENDED} Further back: before=${idOf(entry)}`);
      if (scanned - pausedAt > PAUSE_EVERY_BYTES) pausedAt = await nextTick(scanned);
    }
  }
  if (page.length > 0 || terms.length === 0 || before)
    return close('That is all, back to the start of this line of work.');
  return ['Nothing matches, back to the start of this line of work. Try fewer or shorter words.'];
}

async function excerpts(entry: RecallEntry, patterns: RegExp[]): Promise<string> {
  const quoted: string[] = [];
  for (const part of entry.parts) {
    if (patterns.length > 0 ? isOwnEcho(part) : !TURN_KINDS.includes(part.kind)) continue;
    // Redaction is the slow step, so it waits for a likely match.
    if (!patterns.every((pattern) => pattern.test(printable(part.text)))) continue;
    const text = await cleanText(part);
    if (patterns.every((pattern) => pattern.test(text))) quoted.push(await quote(entry, part, around(text, patterns)));
  }
  return quoted.join('\n');
}

/** Near the longest term, which is likely to be the rarest. */
function around(text: string, [pattern]: RegExp[]): string {
  if (text.length <= EXCERPT_LENGTH) return text;
  const at = pattern ? text.search(pattern) : 0;
  return clip(clipStart(text.slice(0, at), LEAD_IN_LENGTH) + text.slice(at, at + EXCERPT_LENGTH + 1), EXCERPT_LENGTH);
}

/** An earlier search matches itself, and everything that it found. */
function isOwnEcho(part: Part): boolean {
  return part.isOwnSearch ?? part.text.startsWith(recallIntro);
}

function patternFor(term: string): RegExp {
  return new RegExp(escapeRegExp(term).replace(/\s+/g, '\\s+'), 'iu');
}

/** Of the tool traffic that merely follows the entry asked for. Prompts, replies and notes are never shortened. */
const GLIMPSE_LENGTH = 600;
/** At most what a part's tags add to it. */
const FRAME_LENGTH = 300;

/** One page, oldest first, from an entry that is given whole. */
async function readOn(stretches: Stretch[], start: PassageStart): Promise<string[]> {
  const page: string[] = [];
  let length = 0;
  for (const [index, stretch] of stretches.slice(start.index).entries()) {
    for (const entry of entriesIn(stretch, { from: index === 0 ? start.offset : 0, to: stretch.to })) {
      if (entry.parts.length === 0) continue;
      const { text, next } = page.length === 0 ? await whole(entry, start.skip) : { text: await glimpse(entry) };
      if (page.length > 0 && length + text.length > PAGE_LENGTH) return [...page, `Continues: at=${idOf(entry)}`];
      page.push(text);
      length += text.length;
      if (next !== undefined) return [...page, `Continues: at=${idOf(entry, next)}`];
    }
  }
  return [...page, 'That is the end of what came before the current context.'];
}

/** `skip` and `next` count characters across the entry's parts. */
async function whole(entry: RecallEntry, skip: number): Promise<{ text: string; next?: number }> {
  const quoted: string[] = [];
  let [passed, room] = [0, PAGE_LENGTH];
  for (const part of entry.parts) {
    const text = await cleanText(part);
    const from = Math.max(0, skip - passed);
    if (from === 0 || from < text.length) {
      const shown = clip(text.slice(from), Math.max(0, room), '');
      if (shown || !text) quoted.push(await quote(entry, part, shown));
      if (from + shown.length < text.length) return { text: quoted.join('\n'), next: passed + from + shown.length };
      room -= shown.length + FRAME_LENGTH;
    }
    passed += text.length;
  }
  return { text: quoted.join('\n') };
}

async function glimpse(entry: RecallEntry): Promise<string> {
  const quoted: string[] = [];
  for (const part of entry.parts) {
    const text = await cleanText(part);
    const cut = (part.kind === 'call' || part.kind === 'output') && text.length > GLIMPSE_LENGTH;
    quoted.push(await quote(entry, part, cut ? clipMiddle(text, GLIMPSE_LENGTH) : text));
    if (cut) quoted.push(`Shortened from ${text.length} characters. Whole: at=${idOf(entry)}`);
  }
  return quoted.join('\n');
}
