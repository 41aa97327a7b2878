import { Budget, type Item, textItem } from '../../core/record/budget.ts';
import { sectionLines } from '../../core/record/sections.ts';
import { inert } from '../../core/texts/ledger.ts';
import type { Repository } from '../../lib/config-repository.ts';
import { present } from '../../lib/lists.ts';
import { logError } from '../../lib/log.ts';
import { printable } from '../../lib/text.ts';
import { clientRunning } from '../../session/journal.ts';
import { loadPredecessors } from '../../session/ledger/store.ts';
import { inOrder } from './backlog/rules.ts';
import { dayOf, describeItem } from './backlog/view.ts';
import { isStale, markStale } from './document.ts';
import { lastWritten, loadBacklog, readInside, rememberWritten, saveCopy, withLock, writeInside } from './files.ts';
import { FILE_TAG, greeting } from './texts.ts';

/** `isFresh`: the conversation starts from nothing. `room` is how many characters the greeting may take. */
type Arrival = {
  session: string;
  isFresh: boolean;
  room: number;
  /** The conversation whose ledger a kickoff is about to bring. */
  kickoffFrom?: string;
  /** A script's run is shown the handover, and leaves it unread for the person's next conversation. */
  isHeadless?: boolean;
};

type Parts = { notices?: string[]; top?: string[]; advice?: string[]; handover?: string[] };

const TOP_ITEMS = 5;
/** With less, the rest of the greeting could crowd the handover out, and it would be marked without being read. */
const ROOM_TO_READ = 5_000;

/** What a conversation is told as it starts. A handover that it has now read, or outlived, is marked stale. */
export async function greet(repository: Repository, arrival: Arrival): Promise<string> {
  const parts = [
    await orNotice(() => backlogParts(repository)),
    await orNotice(() => handoverParts(repository, arrival)),
  ];
  const all = (name: keyof Parts): string[] => parts.flatMap((part) => part[name] ?? []);
  const items = (texts: string[], heading?: Item): Item[] =>
    texts.map((text) => textItem(inert(printable(text)), heading));
  const [notices, advice] = [items(all('notices')), items([...all('advice'), greeting.guide])];
  const top = items(all('top'), textItem(greeting.topHeading));
  const handover = items(all('handover'), textItem(greeting.handoverHeading(repository.handover)));
  const frame = [greeting.label, `<${FILE_TAG}>`, `</${FILE_TAG}>`];
  const budget = new Budget(arrival.room - frame.join('\n').length);
  budget.share(top.slice(0, 1), { upTo: 100, downTo: 40 });
  budget.share(notices, { upTo: 300, downTo: 60 });
  budget.share(top.slice(1), { upTo: 100 });
  budget.share(advice);
  budget.share([...top, ...notices], { upTo: 500, downTo: 100 });
  budget.share(handover, { downTo: 200 });

  const [content, own] = [sectionLines({ top, handover }), sectionLines({ notices, advice })];
  if (content.length + own.length === 0) return '';
  return [...(content.length > 0 ? frame.toSpliced(2, 0, ...content) : ['[tidemark]']), ...own].join('\n');
}

/** For a conversation that has loaded a ledger. That ledger's handover counts as read. */
export async function noteLoaded(repository: Repository, session: string): Promise<void> {
  await handoverParts(repository, { session, isFresh: false, room: 0 });
}

function backlogParts(repository: Repository): Parts {
  const { items, unreadable } = loadBacklog(repository);
  const open = inOrder(items);
  const faults = unreadable.length > 0 && greeting.unreadable(unreadable.map(({ line }) => line));
  const top = open.slice(0, TOP_ITEMS).map((item) => describeItem(item, dayOf()));
  return { top, advice: present([open.length > 0 && greeting.count(open.length), faults]) };
}

async function handoverParts(repository: Repository, arrival: Arrival): Promise<Parts> {
  const { session, isFresh, room, kickoffFrom, isHeadless } = arrival;
  const { root, handover: name } = repository;
  const text = readInside(root, name);
  if (!text?.trim()) return {};
  if (isStale(text)) return isFresh ? { advice: [greeting.staleHandover(name)] } : {};

  const written = lastWritten(repository, text);
  const line = [session, ...loadPredecessors(session).map((predecessor) => predecessor.session)];
  const isOwn = line.includes(written?.session ?? '');
  if (!isOwn && (!isFresh || room < ROOM_TO_READ)) return {};
  // The writer's own successor is about to take it up.
  if (!isOwn && (clientRunning(written?.session ?? '')?.read().phase.name ?? 'idle') !== 'idle') return {};
  if (!isOwn && kickoffFrom && kickoffFrom === written?.session) return { advice: [greeting.unreadHandover(name)] };

  const marking = await orNotice(async () => {
    if (isHeadless) return {};
    await withLock(repository, () => {
      // A newer one has not been read.
      if (readInside(root, name) !== text) return;
      if (!written) saveCopy(repository, text);
      const stale = markStale(text, dayOf());
      writeInside(root, name, stale);
      rememberWritten(repository, stale, { session: written?.session });
    });
    return {};
  });
  const notices = [...(written?.notices ?? []), ...(marking.notices ?? [])];
  return isOwn ? { notices } : { notices, handover: [text.trim()] };
}

/** Trouble with one file hides nothing of the other. */
async function orNotice(read: () => Parts | Promise<Parts>): Promise<Parts> {
  try {
    return await read();
  } catch (error) {
    await logError('reading repo notes', error);
    return { notices: [greeting.trouble((error as Error).message)] };
  }
}
