import { stripVTControlCharacters } from 'node:util';
import stringWidth from 'fast-string-width';
import prettyMs from 'pretty-ms';
import textTable from 'text-table';

// Control characters other than tab and newline, and the marks that reverse the order in which text is shown.
const UNPRINTABLE = /[^\P{Cc}\t\n]|[\u202a-\u202e\u2066-\u2069]/gu;

/** Untrusted text that a terminal will show and not obey. Lines and tabs are kept. */
export function printable(text: string): string {
  return stripVTControlCharacters(text)
    .replace(/\r\n?|[\u2028\u2029]/g, '\n')
    .replace(UNPRINTABLE, '');
}

/** Printable text on one line, with single spaces. */
export function oneLine(text: string): string {
  return printable(text).replace(/\s+/g, ' ').trim();
}

/** The start of the text in at most `maxLength` UTF-16 units, mark included, never ending inside a character. */
export function clip(text: string, maxLength: number, mark = '…'): string {
  if (text.length <= maxLength) return text;
  if (maxLength < mark.length) return '';
  const cut = maxLength - mark.length;
  return text.slice(0, splitsPair(text, cut) ? cut - 1 : cut) + mark;
}

/** The same, keeping the end of the text. */
export function clipStart(text: string, maxLength: number, mark = '…'): string {
  if (text.length <= maxLength) return text;
  if (maxLength < mark.length) return '';
  const cut = text.length - maxLength + mark.length;
  return mark + text.slice(splitsPair(text, cut) ? cut + 1 : cut);
}

/** The same, keeping both ends. */
export function clipMiddle(text: string, maxLength: number): string {
  if (text.length <= maxLength) return text;
  const start = clip(text, Math.ceil(maxLength / 2));
  return start + clipStart(text, maxLength - start.length, '');
}

/** For use inside a regular expression. */
export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}

function splitsPair(text: string, index: number): boolean {
  return (text.codePointAt(index - 1) ?? 0) > 0xffff;
}

/** Terminal cells, where East Asian text and emoji take two. */
export function cellsOf(text: string): number {
  return stringWidth(text);
}

/** As much of the text's start as fits in so many cells. */
export function firstCells(text: string, cells: number): string {
  let kept = '';
  for (const character of text) {
    if (cellsOf(kept + character) > cells) break;
    kept += character;
  }
  return kept;
}

export const MINUTE_MS = 60_000;
export const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;

/** 950, 2.9k, 167k, 1.25M */
export function formatTokens(tokens: number): string {
  if (tokens < 999.5) return `${Math.round(tokens)}`;
  if (tokens < 9_950) return `${Number((tokens / 1_000).toFixed(1))}k`;
  if (tokens < 999_500) return `${Math.round(tokens / 1_000)}k`;
  return `${Number((tokens / 1_000_000).toPrecision(3))}M`;
}

/** 420ms, 12s, 3m 5s, 2h 10m, 3d 4h */
export function formatDuration(ms: number): string {
  if (ms < 999.5) return prettyMs(Math.max(0, Math.round(ms)));
  const rounded = Math.round(ms / 1_000) * 1_000;
  const smallestUnitMs = rounded < HOUR_MS ? 1_000 : rounded < DAY_MS ? MINUTE_MS : HOUR_MS;
  return prettyMs(rounded - (rounded % smallestUnitMs), { hideYear: true });
}

/** "just now", "5 minutes ago", "2 days ago" */
export function formatAge(ms: number): string {
  if (ms < MINUTE_MS) return 'just now';
  if (ms < 2 * HOUR_MS) return `${plural(Math.floor(ms / MINUTE_MS), 'minute')} ago`;
  if (ms < 2 * DAY_MS) return `${plural(Math.floor(ms / HOUR_MS), 'hour')} ago`;
  return `${plural(Math.floor(ms / DAY_MS), 'day')} ago`;
}

/** 2026-02-03 04:26, in local time. */
export function formatTime(at: string | number): string {
  const date = new Date(at);
  date.setTime(date.getTime() - date.getTimezoneOffset() * MINUTE_MS);
  return date.toJSON()?.slice(0, 16).replace('T', ' ') ?? '?';
}

/** 12 kB, 3.4 MB, 1.2 GB */
export function formatBytes(bytes: number): string {
  if (bytes < 999_500) return `${Math.ceil(bytes / 1e3)} kB`;
  return bytes < 999_950_000 ? `${(bytes / 1e6).toFixed(1)} MB` : `${(bytes / 1e9).toFixed(1)} GB`;
}

export function formatPercent(share: number): string {
  return `${Math.round(share * 100)}%`;
}

/** 1 file, 1,200 files */
export function plural(count: number, one: string, many = `${one}s`): string {
  return `${formatCount(count)} ${count === 1 ? one : many}`;
}

export function formatCount(count: number): string {
  return `${Math.round(count)}`.replace(/\B(?=(\d{3})+$)/g, ',');
}

/** Breaks one line of text at spaces. A word longer than the width stays whole. */
export function wrap(text: string, width: number): string[] {
  return text.match(new RegExp(`\\S.{0,${width - 1}}(?= |$)|\\S+`, 'g')) ?? [];
}

/** Rows of untrusted cells as aligned lines. A column that is empty below its heading is left out. */
export function alignColumns(rows: string[][], rightAligned: number[] = []): string[] {
  const [headings = [], ...body] = rows;
  const shown = [...headings.keys()].filter((column) => body.some((row) => row[column]));
  const cells = rows.map((row) => shown.map((column) => oneLine(row[column] ?? '')));
  return padColumns(
    cells,
    shown.map((column) => (rightAligned.includes(column) ? 'r' : 'l')),
  );
}

export function padColumns(rows: string[][], align?: ('l' | 'r')[]): string[] {
  return textTable(rows, { align, stringLength: cellsOf }).split('\n');
}
