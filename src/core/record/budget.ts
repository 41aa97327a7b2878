import { sum } from '../../lib/lists.ts';
import { clip } from '../../lib/text.ts';

/** Lines that may be shown, whole or in part. */
export type Item = {
  /** With about this many characters of its text. */
  render: (length: number) => string;
  length: number;
  /** A heading, which is shown as soon as anything under it is. */
  under?: Item;
  /** For the tags that it brings with it. */
  frameBytes?: number;
  shown?: string;
};

type Share = {
  /** Characters for each item. */
  upTo?: number;
  /** Rather than show less of each item than this, show fewer items. By default they are not shortened further. */
  downTo?: number;
  /** Bytes for all of them. */
  atMost?: number;
};

export function textItem(text: string, under?: Item, lead = ''): Item {
  return { render: (length) => lead + clip(text, length), length: text.length, under };
}

export function shownLines(items: Item[]): string[] {
  return items.flatMap(({ shown }) => shown ?? []);
}

/** Hands out room in bytes, which follow tokens more closely than characters do. Who asks first is served first. */
export class Budget {
  left: number;
  readonly #steps: { item: Item; before?: string; cost: number }[] = [];

  constructor(readonly bytes: number) {
    this.left = bytes;
  }

  /** Shows as much of each item as the share allows, the longest shortened first. It can only add to what is shown. */
  share(items: Item[], { upTo = Infinity, downTo = upTo, atMost = Infinity }: Share = {}): void {
    const room = Math.min(this.left, atMost);
    const headings = sum([...new Set(items.map(({ under }) => under))].map(headingCost));
    const fits = (length: number): boolean =>
      headings + sum(items.map((item) => ownCost(item, item.render(length)))) <= room;
    const longest = Math.min(upTo, Math.max(downTo, ...items.map(({ length }) => length)));
    const length = downTo >= longest || fits(longest) ? longest : highest(downTo, longest, fits);
    const floor = this.floorAfter(room);
    for (const item of items) {
      const text = item.render(length);
      if (ownCost(item, text) > 0) this.show(item, text, floor);
    }
  }

  /** What must be left if no more than this is spent. */
  floorAfter(bytes: number): number {
    return bytes >= this.left ? 0 : this.left - bytes;
  }

  /** False if it would leave less than `floor`. */
  show(item: Item, text: string, floor = 0): boolean {
    const cost = ownCost(item, text);
    if (this.left - cost - headingCost(item.under) < floor) return false;
    if (item.under && item.under.shown === undefined) this.show(item.under, item.under.render(Infinity));
    this.#steps.push({ item, before: item.shown, cost });
    item.shown = text;
    this.left -= cost;
    return true;
  }

  /** Undoes the latest steps, which matter least. False if there were none. */
  takeBack(bytes: number): boolean {
    const hadSteps = this.#steps.length > 0;
    for (let freed = 0; freed < bytes; ) {
      const step = this.#steps.pop();
      if (!step) break;
      step.item.shown = step.before;
      freed += step.cost;
    }
    return hadSteps;
  }
}

export function headingCost(heading?: Item): number {
  return heading && heading.shown === undefined ? ownCost(heading, heading.render(Infinity)) : 0;
}

function ownCost({ shown, frameBytes = 0 }: Item, text: string): number {
  return Math.max(0, Buffer.byteLength(text) - (shown === undefined ? -1 - frameBytes : Buffer.byteLength(shown)));
}

function highest(low: number, high: number, fits: (length: number) => boolean): number {
  if (low >= high) return low;
  const middle = Math.ceil((low + high) / 2);
  return fits(middle) ? highest(middle, high, fits) : highest(low, middle - 1, fits);
}

/** Text takes about 4, and the rest is left for the labels of the parts in which hooks deliver it. */
const BYTES_PER_TOKEN = 3.7;
/** For a conversation whose window is not known yet: about where the smallest usual one is compacted. */
const ASSUMED_CEILING_TOKENS = 160_000;

/** The room for ledger and record together. It is paid for in every later request, so the ceiling limits it. */
export function carryBytes(carryTokens: number, ceilingTokens = ASSUMED_CEILING_TOKENS): number {
  return Math.floor(Math.min(carryTokens, ceilingTokens / 10) * BYTES_PER_TOKEN);
}
