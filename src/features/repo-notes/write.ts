import type { LedgerFields, StoredLedger } from '../../core/ledger/fields.ts';
import type { Repository } from '../../lib/config-repository.ts';
import { present } from '../../lib/lists.ts';
import { formatTime } from '../../lib/text.ts';
import { readWorktree } from '../../session/ledger/worktree.ts';
import { appendItems, type NewEntry } from './backlog/edit.ts';
import type { BacklogItem } from './backlog/format.ts';
import { inOrder } from './backlog/rules.ts';
import { dayOf } from './backlog/view.ts';
import { coverage, keywords, wording } from './backlog/words.ts';
import { type OpenItem, openItemsOf, renderHandover } from './document.ts';
import * as files from './files.ts';
import { scrubAll } from './scrub.ts';
import { handoverText, writerIsTold } from './texts.ts';

/** A file with more is not a handover, and would hold up the handoff. */
const MAX_OPEN_ITEMS = 5_000;
const MAX_POINTERS = 50;

/** Replaces the handover file with this ledger, and returns what its writer should be told. */
export async function writeHandover(repository: Repository, ledger: StoredLedger): Promise<string[]> {
  const { root, handover: name } = repository;
  const fields = await scrubAll(ledger.fields, root);
  const state = readWorktree(root);
  const own = [name, repository.backlog];
  const uncommitted = state?.uncommitted.filter((line) => !own.includes(line.replace(/^\S+ +/, ''))) ?? [];
  const worktree = state && (await scrubAll({ branch: state.branch, uncommitted }, root));

  return files.withLock(repository, async () => {
    const outgoing = files.readInside(root, name);
    const isForeign = files.lastWritten(repository, outgoing ?? '') === undefined && outgoing?.trim();
    const copy = outgoing && isForeign ? files.saveCopy(repository, outgoing) : undefined;
    const before = files.loadBacklog(repository).items;
    const carried = await carry(repository, outgoing ?? '', fields, before);

    // What was carried just now cannot have been skipped.
    const open = inOrder(before);
    const top = open[0] && (await scrubAll(open[0], root));
    const skip = top && skipOf(fields, top);
    const stillOpen = [...open, ...carried];
    const listed = await scrubAll(stillOpen.slice(0, MAX_POINTERS), root);
    const count = stillOpen.length > 0 && handoverText.openCount(stillOpen.length, listed.length);
    const skips = top && skip && handoverText.skips(top, skip.reason);
    const backlogNotes = present([count, skips, ...listed.map(handoverText.pointer)]);
    const text = renderHandover({ fields, writtenAt: formatTime(ledger.savedAt), worktree, backlogNotes });
    files.writeInside(root, name, text);

    const reasonWanted = top && skip && !skip.reason && writerIsTold.reasonWanted(top);
    const notices = present([carried.length > 0 && writerIsTold.carried(carried), reasonWanted]);
    files.rememberWritten(repository, text, { session: ledger.session, notices });
    return [writerIsTold.written(`${root}/${name}`, copy), ...notices];
  });
}

async function carry(
  repository: Repository,
  outgoing: string,
  fields: LedgerFields,
  backlog: BacklogItem[],
): Promise<BacklogItem[]> {
  const open = openItemsOf(outgoing);
  if (open.length > MAX_OPEN_ITEMS) throw new Error(`it has over ${MAX_OPEN_ITEMS} open items. Move it out of the way`);
  const entries = droppedItems(await scrubAll(open, repository.root), fields, backlog, dayOf());
  return entries.length > 0 ? files.editBacklog(repository, (text) => appendItems(text, entries)).items : [];
}

/** A shorter backlog item would be found in too many texts. */
const DISTINCTIVE_WORDS = 3;

/**
 * Backlog entries for the outgoing items that would otherwise vanish. An item counts as mentioned only if one entry has
 * all its words: a needless line is closed in a moment, but nobody looks for a missing one.
 */
function droppedItems(outgoing: OpenItem[], fields: LedgerFields, backlog: BacklogItem[], today: string): NewEntry[] {
  if (outgoing.length === 0) return [];
  const { task, next, inFlight, awaiting, errors, acceptance, done, decisions, rejected } = fields;
  const texts = [
    ...[task, next, inFlight, awaiting, errors, acceptance, done, decisions, rejected].flatMap((text) => text ?? []),
    ...backlog.flatMap((item) => [item.what, item.next ?? []].flat()),
  ];
  const known = new Map<string, Set<string>>();
  const wordsOf = (text: string): Set<string> =>
    known.get(text) ?? (known.set(text, keywords(text)).get(text) as Set<string>);
  const isMentioned = (text: string): boolean =>
    wordsOf(text).size > 0
      ? texts.some((other) => coverage(wordsOf(text), wordsOf(other)) === 1)
      : texts.some((other) => wording(other) === wording(text));
  const pointsAtBacklog = (text: string): boolean =>
    /open-work/i.test(text) &&
    backlog.some(
      ({ what, rank }) =>
        text.includes(`[${rank}]`) ||
        (wordsOf(what).size >= DISTINCTIVE_WORDS && coverage(wordsOf(what), wordsOf(text)) === 1),
    );
  const lost = outgoing.filter(({ text }) => !isMentioned(text) && !pointsAtBacklog(text));

  // A dropped task and its next action are one item.
  const step = lost.some(({ kind }) => kind === 'task') ? lost.find(({ kind }) => kind === 'next') : undefined;
  return lost
    .filter((item) => item !== step)
    .map(({ kind, text }) => ({
      origin: 'FOUND',
      raised: { day: today, unsure: true },
      what: text,
      open: `${kind === 'awaiting' ? 'blocked on the user; ' : ''}carried over from a replaced handover; first seen here`,
      next: kind === 'task' ? step?.text : undefined,
    }));
}

const SAME_WORK = 0.6;
const RECENCY =
  /\b(?:(?:was|am|been|already) working on|(?:nearly|almost) (?:done|finished)|most recent(?:ly)?|(?:it is|it's|this is) (?:small|quick))/i;
const WEIGHT = /\b(?:block|wait|depend|need|requir|until|told|said|asked|chose|deadline|broken|outage)/i;

/** Undefined if the ledger takes up the top item. Otherwise the decision that says why not, if there is one. */
export function skipOf(fields: LedgerFields, top: BacklogItem): { reason?: string } | undefined {
  const { task, next, decisions = [] } = fields;
  const subjects = [top.what, top.next ?? ''].map(keywords);
  const names = (text: string): boolean =>
    text.includes(`[${top.rank}]`) || subjects.some((words) => coverage(words, keywords(text)) >= SAME_WORK);
  if (names(next) || names(task)) return undefined;
  const explains = (text: string): boolean =>
    [...keywords(text)].filter((word) => !subjects[0]?.has(word) && word !== `${top.rank}`).length >= 2 &&
    (!RECENCY.test(text) || WEIGHT.test(text.replace(/\[\d+\] (?:waits|can wait)/, '')));
  return { reason: decisions.find((text) => names(text) && explains(text)) };
}
