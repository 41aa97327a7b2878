import { type Box, fitsBox } from '../claude/screen.ts';
import type { Client, Handoff } from '../core/handoff/state.ts';
import * as prose from '../core/texts/handoff.ts';
import { loadConfig } from '../lib/config.ts';
import { firstCells, oneLine } from '../lib/text.ts';
import type { Submission } from '../submit/submitter.ts';
import { ledgerPath } from './ledger/store.ts';
import { clearCommand } from './requests.ts';

type Command = Pick<Handoff, 'via' | 'order' | 'focus'>;

const MAX_LINE_CELLS = 200;

/** Each of these is one key to erase, is drawn left to right, and means nothing to the input box. */
const UNSAFE =
  /[^ .,:'()_/=+0-9\p{sc=Latin}\p{sc=Greek}\p{sc=Cyrillic}\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}가-힣ー、。-]|\p{M}/gu;

/** The text that the phase wants submitted, or has had submitted. */
export function submissionOf(client: Client, columns = Infinity): Submission | undefined {
  const { phase, conversation } = client;
  if (phase.name === 'idle') return phase.draft && { id: '', purpose: 'draft', text: phase.draft.text, offer: true };
  if (phase.name === 'signalled' || !conversation) return undefined;
  if (phase.name === 'recovering')
    return { id: client.stop?.id ?? '', offer: false, purpose: 'continuation', text: prose.retryAfterError };
  const { id, offer, forced } = phase.handoff;
  if (phase.name === 'asking')
    return phase.ask === 'due' ? { id, offer, purpose: 'ask', text: prose.ledgerWanted } : undefined;
  if (phase.name !== 'resuming')
    return { id, offer, purpose: 'command', text: commandLine(client, phase.handoff, columns) };
  if (forced && !phase.setback)
    return { id, offer: false, purpose: 'continuation', text: prose.continuationWithoutLedger };
  const path = ledgerPath(conversation.session);
  const text = phase.setback
    ? prose.continuationAfterSetback(phase.setback.outcome, forced ? undefined : path)
    : prose.continuation(path, loadConfig(conversation.project).continuation);
  return { id, offer: false, purpose: 'continuation', text: oneLine(text) };
}

export function commandFits(client: Client, handoff: Command, box: Box): boolean {
  return fitsBox(commandLine(client, handoff, box.paneColumns), box);
}

function commandLine(client: Client, handoff: Command, columns: number): string {
  return handoff.via === 'clear' ? (clearCommand(client) ?? '/clear') : compactLine(handoff, columns);
}

/** The /compact line: short enough to be read back whole. The whole focus travels through the PreCompact hook. */
export function compactLine({ order, focus }: Pick<Handoff, 'order' | 'focus'>, columns: number): string {
  const words = plainWords(order?.focus ?? focus ?? '');
  const opening = `/compact ${prose.focusLabel(order?.focus ? 'person' : 'agent')}: "`;
  // Two rows' worth, which word wrapping can spread over three at most.
  const kept = firstCells(words, Math.min(MAX_LINE_CELLS, 2 * (columns - 8)) - opening.length - 1);
  // With the caret on the command or on a word, Enter could accept a completion instead.
  return kept ? `${opening}${kept.trimEnd()}"` : `/compact ${prose.noFocus}`;
}

/** Text that can stand between quotation marks in the input box. */
export function plainWords(text: string): string {
  return oneLine(oneLine(text.slice(0, 4_000)).normalize('NFC').replace(UNSAFE, ' '));
}
