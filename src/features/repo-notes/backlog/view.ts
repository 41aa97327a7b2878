import { DAY_MS, formatTime, oneLine, plural } from '../../../lib/text.ts';
import { type BacklogItem, formatRaised } from './format.ts';
import { isDeferred } from './rules.ts';

/** In local time, as a person would write it. */
export function dayOf(atMs = Date.now()): string {
  return formatTime(atMs).slice(0, 10);
}

/** `[10] USER, 12 days old: what | size: …` */
export function describeItem(item: BacklogItem, today: string): string {
  const { rank, origin, what, size = 'unknown', open, next, closed, isOpen } = item;
  const fields = Object.entries({ size, open, next, closed }).map(([name, text]) => text && ` | ${name}: ${text}`);
  return oneLine(`[${rank}] ${origin}, ${isOpen ? describeAge(item, today) : 'closed'}: ${what}${fields.join('')}`);
}

export function itemJson(item: BacklogItem, today: string): object {
  const { line, rank, origin, what, size = 'unknown', open = null, next = null, closed = null, raised } = item;
  const state = { state: item.isOpen ? 'open' : 'closed', deferred: isDeferred(item) };
  const age = { raised: formatRaised(raised), ageDays: raised.unsure ? null : daysSince(item, today) };
  return { line, rank, origin, ...state, ...age, what, size, open, next, closed };
}

function describeAge(item: BacklogItem, today: string): string {
  const days = daysSince(item, today);
  if (days === null) return 'age unknown';
  if (item.raised.unsure) return `age unknown, first seen ${days === 0 ? 'today' : `${plural(days, 'day')} ago`}`;
  return days === 0 ? 'raised today' : `${plural(days, 'day')} old`;
}

function daysSince({ raised: { day } }: BacklogItem, today: string): number | null {
  return day && day <= today ? (Date.parse(today) - Date.parse(day)) / DAY_MS : null;
}
