import type { LedgerFields } from '../../ledger/fields.ts';
import { carriedBecause } from '../../prose/handover.ts';
import type { NewEntry } from '../backlog/edit.ts';
import type { Item } from '../backlog/line.ts';
import { coverage, keywords, wording } from '../backlog/words.ts';
import type { OpenItem } from './open-items.ts';

/** A shorter backlog item would be found in too many texts. */
const DISTINCTIVE_WORDS = 3;

/**
 * Backlog entries for the outgoing items that would otherwise vanish. An item counts as mentioned only if one entry has
 * all its words: a needless line is closed in a moment, but nobody looks for a missing one.
 */
export function dropped(outgoing: OpenItem[], fields: LedgerFields, backlog: Item[], today: string): NewEntry[] {
  if (outgoing.length === 0) return [];
  const { task, next, inFlight, awaiting, errors, acceptance, done, decisions, rejected } = fields;
  const texts = [
    ...[task, next, inFlight, awaiting, errors, acceptance, done, decisions, rejected].flatMap((text) => text ?? []),
    ...backlog.flatMap((item) => [item.what, item.next ?? []].flat()),
  ];
  const mentions = texts.map(keywords);
  const exact = new Set(texts.map(wording));
  const standing = backlog.map(({ what, rank }) => ({ words: keywords(what), rank }));
  const lost = outgoing.filter(({ text }) => {
    const words = keywords(text);
    const pointsAt = ({ words: named, rank }: (typeof standing)[number]): boolean =>
      /open-work/i.test(text) &&
      (text.includes(`[${rank}]`) || (named.size >= DISTINCTIVE_WORDS && coverage(named, words) === 1));
    return (
      !exact.has(wording(text)) && !mentions.some((other) => coverage(words, other) === 1) && !standing.some(pointsAt)
    );
  });

  // A dropped task and its next action are one item.
  const step = lost.some(({ kind }) => kind === 'task') ? lost.find(({ kind }) => kind === 'next') : undefined;
  return lost
    .filter((item) => item !== step)
    .map(({ kind, text }) => ({
      origin: 'FOUND',
      raised: { day: today, unsure: true },
      what: text,
      open: carriedBecause(kind === 'awaiting'),
      next: kind === 'task' ? step?.text : undefined,
    }));
}
