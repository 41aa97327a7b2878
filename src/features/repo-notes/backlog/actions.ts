import type { Conversation } from '../../../core/ledger/fields.ts';
import { mustBe } from '../../../core/texts/refusals.ts';
import type { Repository } from '../../../lib/config-repository.ts';
import { redact } from '../../../lib/redact.ts';
import { clip, formatCount, oneLine, plural } from '../../../lib/text.ts';
import { extractLedger } from '../../../session/ledger/extract.ts';
import { loadLedgers } from '../../../session/ledger/store.ts';
import { git } from '../../../session/ledger/worktree.ts';
import { editBacklog, loadBacklog, repositoryAt, withLock } from '../files.ts';
import { scrub, scrubAll } from '../scrub.ts';
import { addItem, closeItem, type Edited, type NewEntry } from './edit.ts';
import { type Problem, parseBacklog, parseRaised, type Raised } from './format.ts';
import { checkBacklog, inOrder } from './rules.ts';
import { dayOf, describeItem, itemJson } from './view.ts';
import { wording } from './words.ts';

export type BacklogRequest =
  | { action: 'list' | 'check'; all?: boolean; limit?: number }
  | { action: 'close'; item: string; reason: string }
  | AddRequest;

type AddRequest = Omit<NewEntry, 'origin' | 'raised'> & { action: 'add'; origin?: 'user' | 'found'; raised?: string };

type Answer = { lines: string[]; json: object; warnings?: string[]; failed?: boolean };

const MAX_PROBLEM_LENGTH = 300;

/** `backlog`, as a tool and as a command. `agentIn` is the conversation whose agent is calling. */
export async function runBacklog(folder: string, request: BacklogRequest, agentIn?: Conversation): Promise<Answer> {
  const repository = repositoryAt(folder);
  if (!repository)
    throw new Error('Repo notes are off here, so there is no backlog. The user can run `tidemark handover on`.');
  if (request.action === 'add') {
    const entry = await entryFrom(request, repository.root, agentIn);
    return edit(repository, 'Added', (text) => addItem(text, entry));
  }
  if (request.action === 'close') {
    const reason = await scrub(request.reason, repository.root);
    return edit(repository, 'Closed', (text) => closeItem(text, request.item, reason));
  }
  return request.action === 'list' ? list(repository, request.all, request.limit) : check(repository);
}

function list(repository: Repository, all?: boolean, limit?: number): Answer {
  const { items, unreadable } = loadBacklog(repository);
  const today = dayOf();
  const open = inOrder(items);
  const wanted = all ? [...open, ...items.filter(({ isOpen }) => !isOpen)] : open;
  const shown = wanted.slice(0, limit);
  const lines = shown.map((item) => describeItem(item, today));
  const left = wanted.length - shown.length;
  if (left > 0) lines.push(`And ${formatCount(left)} more. Raise the limit to see them.`);
  return {
    lines: lines.length > 0 ? lines : ['OPEN-WORK.md has no open items.'],
    warnings: unreadable.map(({ line, message }) => describe({ line, message: `cannot be read: ${message}` })),
    json: { items: shown.map((item) => itemJson(item, today)), open: open.length, unreadable },
  };
}

function check(repository: Repository): Answer {
  const backlog = loadBacklog(repository);
  const committed = git(repository.root, 'cat-file', 'blob', `HEAD:./${repository.backlog}`)?.[0] ?? '';
  const problems = checkBacklog(backlog, parseBacklog(committed).items, dayOf());
  const failed = problems.length > 0;
  const lines = failed
    ? problems.map(describe)
    : [`OPEN-WORK.md is in order, with ${plural(backlog.items.length, 'item')}.`];
  return { lines, json: { ok: !failed, problems }, failed };
}

async function edit(repository: Repository, done: string, change: (text: string) => Edited): Promise<Answer> {
  const { item, changed } = await withLock(repository, () => editBacklog(repository, change));
  return {
    lines: [`${changed ? done : 'Open already'}, on line ${item.line}: ${describeItem(item, dayOf())}`],
    json: { changed, item: itemJson(item, dayOf()) },
  };
}

function describe({ line, message }: Problem): string {
  return `OPEN-WORK.md line ${line} ${clip(oneLine(message), MAX_PROBLEM_LENGTH)}.`;
}

/** `agentIn` is set when an agent is adding. It may file as the user's only what the user said, and dates nothing by default. */
async function entryFrom(request: AddRequest, root: string, agentIn?: Conversation): Promise<NewEntry> {
  const { what, rank } = request;
  const origin = (request.origin ?? (agentIn ? 'found' : 'user')) === 'user' ? 'USER' : 'FOUND';
  const saidAtMs = agentIn && origin === 'USER' ? await whenSaid(what, agentIn) : undefined;
  const raised = request.raised ? givenDate(request.raised) : { day: dayOf(saidAtMs), unsure: !!agentIn && !saidAtMs };
  const open = [request.open ?? [], raised.unsure ? 'first seen here' : []].flat().join('; ');

  const texts = { what, size: request.size, open: open || undefined, next: request.next };
  return { origin, raised, rank, ...(await scrubAll(texts, root)) };
}

function givenDate(text: string): Raised {
  const raised = parseRaised(text.replace(/^today/i, dayOf()));
  if (raised && (raised.day ?? '') <= dayOf()) return raised;
  throw new Error(mustBe('`raised`', 'today, unknown, or a past day as YYYY-MM-DD', text));
}

async function whenSaid(what: string, conversation: Conversation): Promise<number> {
  const { facts } = await extractLedger(conversation, { mechanical: loadLedgers(conversation.session).mechanical });
  const words = wording(await redact(what));
  const said = [facts.firstRequest ?? [], facts.prompts]
    .flat()
    .find(({ text, withdrawn }) => !withdrawn && wording(text).includes(words));
  if (said) return said.atMs;
  throw new Error(
    "Nothing was added: `what` is not in any of the user's prompts. Copy their exact words into `what` and put yours in `next`, or add it with origin found.",
  );
}
