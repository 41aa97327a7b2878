import type { Conversation } from '../ledger/fields.ts';
import { nothingEarlier, recallIntro, transcriptGone } from '../prose/recall.ts';
import { placeOf, stretchesOf } from './line-of-work.ts';
import { lookBack } from './look-back.ts';
import { readOn } from './read-on.ts';

export type RecallRequest = { query?: string; at?: string; before?: string };

const MAX_QUERY_LENGTH = 500;

/** One bounded page of what came before the current context. */
export async function recall(conversation: Conversation, { query = '', at, before }: RecallRequest): Promise<string> {
  if (at && (query || before)) throw new Error('`at` reads on from one entry, so give it without a query or `before`.');
  if (query.length > MAX_QUERY_LENGTH)
    throw new Error(`A query has at most ${MAX_QUERY_LENGTH} characters. Give a few rare words.`);
  const stretches = stretchesOf(conversation);
  if (stretches.length === 0) return nothingEarlier;
  const page = await (at
    ? readOn(stretches, placeOf(at, stretches))
    : lookBack(stretches, termsIn(query), before ? placeOf(before, stretches) : undefined));
  const missing = stretches.filter(({ gone }) => gone).slice(-3);
  return [recallIntro, ...missing.map(({ session }) => transcriptGone(session)), ...page].join('\n');
}

/** Longest first. */
function termsIn(query: string): string[] {
  return [...query.matchAll(/["“]([^"“”]+)["”]|\S+/g)]
    .map(([word, phrase]) => (phrase ?? word).trim())
    .filter(Boolean)
    .sort((a, b) => b.length - a.length);
}
