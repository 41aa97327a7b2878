import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { readStatusFile } from '../../claude/status-file.ts';
import type { Client } from '../../core/handoff/state.ts';
import type { StoredLedger } from '../../core/ledger/fields.ts';
import { readVersioned, writeVersioned } from '../../lib/files.ts';
import { conversationDir, stateDir } from '../../lib/paths.ts';
import { clip } from '../../lib/text.ts';
import { readActivity } from '../../session/activity.ts';
import type { Saved } from '../../session/feature.ts';
import { clientRunning, Journal, runningClients } from '../../session/journal.ts';
import { type Displaced, type Holder, taskTakenOver } from './texts.ts';

/** A line of work, across conversations. */
export type Task = {
  /** The conversation that had it last. It holds the lease for as long as it is running. */
  session: string;
  /** The load code of its last ledger. Stored files call it a token. */
  token: string;
  /** The start of its ledger's `task`. */
  title: string;
  project: string;
  savedAt: string;
  /** The last ledger has reached a context, so its load code can no longer be revised. */
  delivered: boolean;
  /** Its last ledger ended the day. */
  parked: boolean;
  finished: boolean;
};

type Event =
  | ({ type: 'saved' } & Omit<Task, 'delivered' | 'parked' | 'finished'>)
  | { type: 'delivered' | 'parked' | 'finished'; session: string }
  | { type: 'claimed'; session: string; from: string };

/** An event from any conversation but the holder is void, so of two that claim at once only the first gets the task. */
export class TaskJournal extends Journal<Task, Event, 'accepted'> {
  constructor(readonly id: string) {
    super(join(tasksDir(), id), { format: 1, initial, step });
  }

  accepts(event: Event): boolean {
    const accepted = this.append(event).length > 0;
    this.snapshot();
    return accepted;
  }
}

export function tasksDir(): string {
  return join(stateDir(), 'tasks');
}

function initial(): Task {
  return {
    session: '',
    token: '',
    title: '',
    project: '',
    savedAt: '',
    delivered: false,
    parked: false,
    finished: false,
  };
}

function step(task: Task, event: Event): { state: Task; actions: 'accepted'[] } {
  const holder = event.type === 'claimed' ? event.from : event.session;
  if (task.session && task.session !== holder) return { state: task, actions: [] };
  return { state: { ...task, ...changeFor(event) }, actions: ['accepted'] };
}

function changeFor(event: Event): Partial<Task> {
  if (event.type === 'claimed') return { session: event.session, delivered: true, parked: false, finished: false };
  if (event.type !== 'saved') return { [event.type]: true };
  const { type: _, ...saved } = event;
  return { ...saved, delivered: false, parked: false };
}

/** The task that a conversation's ledger belongs to, and that ledger's load code. */
type Membership = { task: string; token: string; finished?: boolean };

export function membershipOf(session: string): Membership | undefined {
  return readVersioned<Membership>(membershipPath(session));
}

export function setMembership(session: string, membership: Membership): void {
  writeVersioned(membershipPath(session), membership, { durable: false });
}

/** A lease is not stored, so none can be left behind: it lasts while its conversation is running and on the task. */
export function holderOf(journal: TaskJournal, running = runningClients()): Holder | undefined {
  const { session, parked, finished } = journal.read();
  const owner = finished ? undefined : clientRunning(session, running);
  if (!owner || membershipOf(session)?.task !== journal.id) return undefined;
  const client = owner.read();
  // People leave yesterday's pane open. It stands in nobody's way, unless it is in the middle of a turn.
  if (parked && !mayBeInTurn(client)) return undefined;
  return { session, pane: client.pane?.id, claudePid: owner.process.pid };
}

/**
 * The transcript can show the end of the last turn for seconds into the next, so it does not overrule `busy`. That
 * status also lasts while a background agent runs, whose result starts another turn on the same work.
 */
export function mayBeInTurn(client: Client): boolean {
  return readStatusFile(client.statusFile).status === 'busy' || ['working', 'dialog'].includes(readActivity(client));
}

/** The load code of the task's last ledger, if another conversation has written one since this one had the task. */
export function overtakenBy(session: string, { task, token }: Membership): string | undefined {
  const last = new TaskJournal(task).read();
  return last.session !== session && last.token !== token ? last.token : undefined;
}

/** Takes the lease for this conversation, or says who has it. */
export function claimTask(session: string, membership: Membership): Holder | undefined {
  const journal = new TaskJournal(membership.task);
  const before = membershipOf(session);
  // First, so that the claim counts as live from the moment that a rival can see it.
  setMembership(session, membership);
  for (;;) {
    const from = journal.read().session;
    const holder = holderOf(journal);
    if (holder && holder.session !== session) {
      if (before) setMembership(session, before);
      else rmSync(membershipPath(session));
      return holder;
    }
    if (journal.accepts({ type: 'claimed', session, from })) return undefined;
  }
}

function membershipPath(session: string): string {
  return join(conversationDir(session), 'task.json');
}

/** What a load code stands for. */
export type FiledLedger = { token: string; task: string; ledger: StoredLedger };

/** No letter that can be taken for a digit. */
const ALPHABET = '0123456789abcdefghjkmnpqrstvwxyz';

/** Files a ledger under its task. It keeps the load code of the last one unless that was delivered. */
export function fileLedger({ ledger, leaves }: Saved): string[] {
  const { session, project, savedAt, fields } = ledger;
  const { journal = new TaskJournal(newCode()), displaced } = taskFor(session);
  const before = journal.read();
  const token = before.token && !before.delivered ? before.token : newCode();
  writeVersioned(handoffPath(token), { token, task: journal.id, ledger }, { durable: false });
  if (token !== before.token) setMembership(session, { task: journal.id, token });
  journal.accepts({ type: 'saved', session, token, title: fields.task.slice(0, 1_000), project, savedAt });
  // A compaction has no use for the load code.
  return [...(leaves ? [`Its load code is ${token}.`] : []), ...(displaced ? [taskTakenOver(displaced)] : [])];
}

/** After a compaction, or after a /clear in the conversation `from`, whose task then passes to this one. */
export function markDelivered(session: string, from = session): void {
  const membership = membershipOf(from);
  if (!membership) return;
  if (from !== session) setMembership(session, membership);
  if (membership.finished) return;
  const journal = new TaskJournal(membership.task);
  if (from !== session) journal.accepts({ type: 'claimed', session, from });
  else if (!journal.read().delivered) journal.accepts({ type: 'delivered', session });
}

/** Takes a load code as people copy it: in either case, in quotes, with or without its hyphen. */
export function findHandoff(typed: string): FiledLedger {
  const letters = typed.toLowerCase().replace(/[\s`'".-]/g, '');
  const hint = '`tidemark status --tasks` lists the unfinished tasks with their load codes.';
  if (!/^[\da-z]{8}$/.test(letters))
    throw new Error(`${JSON.stringify(clip(typed, 40))} is not a load code, which looks like 7k2m-x9qd. ${hint}`);
  const code = hyphenated(letters.replace(/[il]/g, '1').replace(/o/g, '0'));
  const handoff = readHandoff(code);
  if (!handoff) throw new Error(`No handoff has the load code ${code}. ${hint}`);
  return handoff;
}

export function readHandoff(code: string): FiledLedger | undefined {
  return readVersioned(handoffPath(code));
}

export function handoffsDir(): string {
  return join(stateDir(), 'handoffs');
}

/** Without a journal, the ledger begins a task of its own. */
function taskFor(session: string): { journal?: TaskJournal; displaced?: Displaced } {
  const membership = membershipOf(session);
  if (!membership || membership.finished) return {};
  const journal = new TaskJournal(membership.task);
  const task = journal.read();
  if (task.finished) return {};
  const laterCode = overtakenBy(session, membership);
  if (laterCode) return { displaced: { laterCode } };
  const holder = task.session === session ? undefined : claimTask(session, membership);
  return holder ? { displaced: { holder } } : { journal };
}

function newCode(): string {
  const bytes = crypto.getRandomValues(new Uint8Array(8));
  return hyphenated(Array.from(bytes, (byte) => ALPHABET[byte % ALPHABET.length]).join(''));
}

function hyphenated(letters: string): string {
  return `${letters.slice(0, 4)}-${letters.slice(4)}`;
}

function handoffPath(code: string): string {
  return join(handoffsDir(), `${code}.json`);
}
