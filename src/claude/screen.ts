import { stripVTControlCharacters } from 'node:util';
import type { StyledChar } from '@alcalzone/ansi-tokenize';
import type { Obstacle } from '../core/handoff/events.ts';
import { cellsOf } from '../lib/text.ts';

type Capture = { styled: string; caretX: number; caretY: number; columns: number; rows: number };

/** It has a box or an obstacle. `busy` means that the screen shows a running turn or a queued prompt. */
export type Screen = { box?: Box; obstacle?: Obstacle; busy: boolean };

const PROMPT = '❯\u00a0';
const TEXT_COLUMN = 2;
const RULE = /^─{3,}|─{3}.*─$|^ .+ ─+$/;
const COLOURED = /\[(?:[\d;]*;)?(?:2|3[0-8]|9[0-7])[;m]/;
/** Only the manual permission mode shows the first. */
const EMPTY_BOX_HINT = /\? for shortcuts|· ← for agents/;
const SCROLLED = /[↑↓] \d+ more/;
/** Not the line that ends a turn, such as "✻ Worked for 2s", which a narrow pane also cuts off with an ellipsis. */
const SPINNER = /^[·✢✳✶✻✽*] (?!\S+ for \d)\S[^·]*…/;

/**
 * Finds the input box from the caret outwards. Output can draw a perfect box, but it cannot hold the terminal's
 * caret, which Claude Code parks wherever the next key would go.
 */
export async function readScreen(capture: Capture, conversationName = ''): Promise<Screen> {
  const { caretX, caretY, columns, rows: paneRows } = capture;
  const lines = stripVTControlCharacters(capture.styled).split('\n');
  const isRule = (line: string): boolean => RULE.test(line) && !/^(❯| {2})/.test(line) && line.length > columns / 2 - 2;
  const top = lines.findLastIndex((line, y) => y < caretY && isRule(line));
  const bottom = lines.findIndex((line, y) => y > caretY && isRule(line));
  const inside = lines.slice(top + 1, bottom);
  const [first = '', topRule = '', bottomRule = ''] = [inside[0], lines[top], lines[bottom]];
  const clipped = SCROLLED.test(topRule) || SCROLLED.test(bottomRule);
  const framed =
    top >= 0 && bottom > 0 && caretX >= TEXT_COLUMN && inside.slice(1).every((line) => /^( {2}|$)/.test(line));
  if (framed && first.startsWith('!\u00a0')) return { obstacle: 'shell-mode', busy: false };
  if (!framed || !(first.startsWith(PROMPT) || clipped)) return { obstacle: nameScreen(lines), busy: false };

  const footer = lines.slice(bottom + 1);
  const rows = inside.map((line) => line.slice(TEXT_COLUMN).trimEnd());
  const atStart = caretX === TEXT_COLUMN && caretY === top + 1 && !clipped;
  const blank = rows.length === 1 && rows[0] === '';
  // With NO_COLOR nothing is grey, but the client still drops these hints as soon as there is a draft.
  const colourless = !COLOURED.test(capture.styled.split('\n')[top] ?? '');
  const hinted = colourless && footer.some((line) => EMPTY_BOX_HINT.test(line));
  const empty = atStart && (blank || hinted || (await isGreyAfterCaret(capture.styled, top + 1, bottom)));
  const placeholder = empty ? rows.join(' ') : '';

  // In a short pane the list of agents is cut off, and only the coloured name in the rule is left to go by.
  const listHidden = bottom >= paneRows - 4 && paneRows < 20 && !footer.some((line) => /[●⏺] main\b/.test(line));
  const label = topRule.replace(/^─* ?|…? ?─*$/g, '');
  const inSubagent =
    footer.some((line) => /^(❯| ) ◯ main\b/.test(line)) ||
    placeholder.startsWith('Message @') ||
    (listHidden && !clipped && !conversationName.startsWith(label) && (await hasColouredLabel(capture.styled, top)));
  if (inSubagent) return { obstacle: 'subagent', busy: false };

  const lastOutput = lines.slice(0, top).findLast((line) => /^\S/.test(line)) ?? '';
  const queued = /\bqueued messages?\b/.test(placeholder);
  const busy = queued || SPINNER.test(lastOutput) || footer.some((line) => line.includes('esc to interrupt'));
  return { box: { empty, queued, rows: empty ? [] : rows, clipped, paneColumns: columns, paneRows }, busy };
}

/** Only to give the wait a name, or to end it. Nothing is typed on any of these. */
function nameScreen(lines: string[]): 'rewind' | 'unknown-screen' {
  const title = lines.findLastIndex((line) => /^ {1,3}Rewind$/.test(line));
  return title > 0 && /^[─▔]{10}/.test(lines.slice(0, title).findLast(Boolean) ?? '') ? 'rewind' : 'unknown-screen';
}

const GREY = ['[2m', '[90m', '[38;5;8m'];

/** A suggestion is grey but for its first character, which carries the caret. */
async function isGreyAfterCaret(styled: string, fromRow: number, toRow: number): Promise<boolean> {
  const rest = (await styledRows(styled)).slice(fromRow, toRow).flat().slice(3);
  const visible = rest.filter(({ value }) => value.trim());
  return visible.length > 0 && visible.every(({ styles }) => styles.some(({ code }) => GREY.includes(code.slice(1))));
}

/** Whether the label in a row stands on a coloured background. */
async function hasColouredLabel(styled: string, row: number): Promise<boolean> {
  const label = (await styledRows(styled))[row]?.find(({ value }) => /[^─\s]/.test(value));
  return label?.styles.some(({ endCode }) => endCode.slice(1) === '[49m') ?? false;
}

/** The whole capture is parsed, as styles run on from line to line. */
async function styledRows(styled: string): Promise<StyledChar[][]> {
  const { styledCharsFromTokens, tokenize } = await import('@alcalzone/ansi-tokenize');
  const rows: StyledChar[][] = [[]];
  for (const character of styledCharsFromTokens(tokenize(styled))) {
    if (character.value === '\n') rows.push([]);
    else rows.at(-1)?.push(character);
  }
  return rows;
}

/** The main conversation's input box, with the caret in it. */
export type Box = {
  /** A grey suggestion or placeholder counts as empty. */
  empty: boolean;
  /** A prompt is waiting for the running turn to end. */
  queued?: boolean;
  rows: string[];
  /** Some rows are scrolled out of sight. */
  clipped: boolean;
  paneColumns: number;
  paneRows: number;
};

/** Spaces are left out of the comparison, as wrapping swallows some. */
export function holdsExactly(box: Box, text: string): boolean {
  return !box.clipped && squeeze(box.rows.join('')) === squeeze(text);
}

/** How many characters of the person's stand before the text, if it is there whole and that number is certain. */
export function locateText(box: Box, text: string): number | undefined {
  if (box.clipped) return undefined;
  const [firstRow = '', ...otherRows] = box.rows;
  const start = firstRow.indexOf(text.split(' ')[0] ?? text);
  const before = firstRow.slice(0, start);
  if (start === -1 || /[^ -~]|\[/.test(before)) return undefined;
  // Every space must be there, or be a row's end: erasing counts them.
  const shown = [firstRow.slice(start), ...otherRows].map((row) => row.trim());
  let rest = text;
  for (const row of shown) {
    if (row.startsWith(rest)) return before.length;
    if (!row || !rest.startsWith(row)) return undefined;
    rest = rest.slice(row.length).replace(/^ /, '');
  }
  return undefined;
}

/** All that is left to see of the text when the pane has shrunk since it was typed. */
export function showsEndOf(box: Box, text: string): boolean {
  const shown = squeeze(box.rows.join(''));
  return box.clipped && shown !== '' && squeeze(text).endsWith(shown);
}

/** Whether the box can show all of the text at once. It grows to about half of the pane. */
export function fitsBox(text: string, { paneColumns, paneRows }: Box): boolean {
  const width = paneColumns - 4;
  let rows = 1;
  let used = -1;
  for (const word of text.split(' ')) {
    const cells = cellsOf(word);
    if (used + 1 + cells <= width) {
      used += 1 + cells;
    } else {
      rows += Math.ceil(cells / width);
      used = cells % width || width;
    }
  }
  return width > 0 && rows <= Math.max(3, Math.floor(paneRows / 2) - 5);
}

function squeeze(text: string): string {
  return text.replace(/\s/g, '');
}
