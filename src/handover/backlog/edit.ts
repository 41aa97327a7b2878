import { clip } from '../../text/clip.ts';
import { closeLine, type Entry, formatLine, type Item } from './line.ts';
import { parseBacklog, splitLines } from './parse.ts';
import { inOrder, rankFor } from './rank.ts';
import { wording } from './words.ts';

export type NewEntry = Omit<Entry, 'rank' | 'closed'> & { rank?: number };
export type Edited = { text: string; item: Item };

/** The text with one more line, next to its neighbour in rank. An item that is open already is left as it is. */
export function addItem(text: string, entry: NewEntry): Edited {
  const { items } = parseBacklog(text);
  const words = wording(entry.what);
  const known = items.find(
    ({ isOpen, what, origin }) => isOpen && wording(what) === words && (origin === 'USER' || entry.origin === 'FOUND'),
  );
  if (known) return { text, item: known };

  const added = { ...entry, rank: entry.rank ?? rankFor(entry, items), isOpen: true, line: 0 };
  const order = inOrder([...items, added]);
  const [above, below] = [order[order.indexOf(added) - 1], order[order.indexOf(added) + 1]];
  const lines = splitLines(text);
  let at = above?.line ?? (below ? below.line - 1 : lines.length);
  // Whatever is indented under an item belongs to it.
  while (above && /^[ \t]+\S/.test(lines[at] ?? '') && indent(lines[at]) > indent(lines[above.line - 1])) at++;

  const newline = /\r\n?|\n/.exec(lines[at - 1] ?? '')?.[0] ?? /\r\n?|\n/.exec(text)?.[0] ?? '\n';
  const before = lines.slice(0, at).join('') || (text.startsWith('\ufeff') ? '\ufeff' : '');
  const endsMidLine = /[^\r\n]$/.test(before) && before !== '\ufeff';
  const line = endsMidLine ? newline + formatLine(added) : formatLine(added) + newline;
  return reread(before + line + text.slice(before.length), before === '\ufeff' ? 1 : at + 1);
}

/** `which` is a rank, `line N`, or words that only one open item has. */
export function closeItem(text: string, which: string, reason: string): Edited {
  const { line } = pick(parseBacklog(text).items, which);
  const lines = splitLines(text);
  return reread(lines.with(line - 1, closeLine(lines[line - 1] ?? '', reason)).join(''), line);
}

function pick(items: Item[], which: string): Item {
  const rank = /^\[?(\d+)\]?$/.exec(which)?.[1];
  const line = /^line ?(\d+)$/i.exec(which)?.[1];
  const words = wording(which);
  const named = items.filter((item) =>
    rank ? item.rank === Number(rank) : line ? item.line === Number(line) : wording(item.what).includes(words),
  );
  const [first, ...others] = named.filter(({ isOpen }) => isOpen);
  const quoted = JSON.stringify(clip(which, 60));
  if (!first && named[0]) throw new Error(`The item ${quoted} is closed already, on line ${named[0].line}.`);
  if (!first) throw new Error(`No item matches ${quoted}. List the backlog, then give a rank or words from the item.`);
  if (others.length === 0) return first;
  const choices = [first, ...others].slice(0, 10).map((item) => `  line ${item.line}: ${clip(item.what, 100)}`);
  throw new Error(`Several open items match ${quoted}. Give one as "line ${first.line}":\n${choices.join('\n')}`);
}

function reread(text: string, line: number): Edited {
  const { items, unreadable } = parseBacklog(text);
  const item = items.find((candidate) => candidate.line === line);
  if (item) return { text, item };
  const cause = unreadable.at(-1);
  throw new Error(`Nothing was changed. Mend line ${cause?.line} of the backlog first: ${cause?.message}.`);
}

function indent(line = ''): number {
  return line.search(/[^ \t]/);
}
