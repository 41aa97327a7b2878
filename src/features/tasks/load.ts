import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { PART_READERS } from '../../claude/part-pipes.ts';
import { learn, workingFolder } from '../../core/ledger/facts.ts';
import type { Conversation, Ledgers, MechanicalLedger } from '../../core/ledger/fields.ts';
import { roomIn } from '../../core/parts.ts';
import { listDir, readVersioned, writeVersioned } from '../../lib/files.ts';
import { conversationDir } from '../../lib/paths.ts';
import { alignColumns, clip, formatAge, oneLine } from '../../lib/text.ts';
import { emit } from '../../session/feature.ts';
import { runningClients } from '../../session/journal.ts';
import { extractLedger } from '../../session/ledger/extract.ts';
import { adopt } from '../../session/ledger/inherit.ts';
import { buildRecord } from '../../session/ledger/rehydrate.ts';
import { loadLedgers } from '../../session/ledger/store.ts';
import {
  claimTask,
  type FiledLedger,
  findHandoff,
  holderOf,
  membershipOf,
  overtakenBy,
  setMembership,
  type Task,
  TaskJournal,
  tasksDir,
} from './tasks.ts';
import * as prose from './texts.ts';

/**
 * `delivery` is how the text reaches the agent. `beforeClaim` may refuse by throwing: it runs after the slow reading, and
 * before anything changes.
 */
type Loading = { delivery?: keyof typeof DELIVERIES; beforeClaim?: () => void };

/** A prompt's hooks also carry nudges and notices. */
const WITH_PROMPT = roomIn(PART_READERS + 1) - 2_000;

/** Claude Code replaces a longer answer of a hook, or of a tool, with a preview. What a shell prints may be stored. */
const DELIVERIES = {
  prompt: { maxLength: WITH_PROMPT },
  shell: { maxLength: 29_000, redacted: true },
  person: { maxLength: WITH_PROMPT, redacted: true },
  tool: { maxLength: 48_000 },
};

/** Brings a handoff into a conversation, which takes the lease of its task. Returns the text for the agent. */
export async function loadHandoff(conversation: Conversation, typedCode: string, how: Loading = {}): Promise<string> {
  const { beforeClaim, delivery = 'tool' } = how;
  const { session } = conversation;
  const handoff = findHandoff(typedCode);
  const { ledgers, notes } = await prepare(handoff, conversation.project);
  beforeClaim?.();
  const own = membershipOf(session);
  const former = new TaskJournal(handoff.task).read().session;
  const holder = claimTask(session, { task: handoff.task, token: handoff.token });
  if (holder) throw new Error(prose.taskHeld(holder));
  // Whatever waited for its next prompt is out of date now.
  takeWaitingLoad(session);
  if (former !== session && membershipOf(former)?.task === handoff.task)
    leaveForNextPrompt(former, prose.taskMoved(handoff.token, session));
  // To adopt its own ledger would turn that into history before any fresh context had seen it.
  if (own?.token !== handoff.token || ledgers.mechanical?.session !== session) {
    adopt(conversation, ledgers);
    await emit('ledgerLoaded', conversation);
  }

  if (own && own.task !== handoff.task && !own.finished)
    notes.push(`The task that this conversation had before stays unfinished, as handoff ${own.token}.`);
  const closing = await emit('ledgerNotes', { conversation, from: session, ledgers });
  const closingLines = [prose.loaded(handoff.token), ...notes, ...closing.flat()];
  return buildRecord(conversation, ledgers, { ...DELIVERIES[delivery], closingLines });
}

/** For a reader that Tidemark does not supervise. It changes nothing. */
export async function copyOfHandoff(typedCode: string): Promise<string> {
  const handoff = findHandoff(typedCode);
  const { ledgers, notes } = await prepare(handoff, handoff.ledger.project);
  const closingLines = [`This is a copy of handoff ${handoff.token}. No conversation took up its task.`, ...notes];
  return buildRecord(handoff.ledger, ledgers, { redacted: true, wholeLedger: true, closingLines });
}

async function prepare(handoff: FiledLedger, project: string): Promise<{ ledgers: Ledgers; notes: string[] }> {
  const task = new TaskJournal(handoff.task).read();
  const mechanical = await currentRecord(handoff, task);
  const notes = task.finished ? ['Its task had been marked finished.'] : [];
  if (task.token && task.token !== handoff.token) {
    const age = formatAge(Date.now() - Date.parse(task.savedAt));
    notes.push(`This is not the task's last ledger: handoff ${task.token} was written ${age}.`);
    // A ledger that was revised under a new load code had been delivered.
    learn(mechanical.facts, { kind: 'compaction', atMs: Date.now(), offset: 0 });
  } else if (task.parked && !mechanical.facts.edits.some(({ atMs }) => atMs > Date.parse(task.savedAt))) {
    // A compaction after the day's end delivered it to a context that did nothing with it.
    mechanical.facts.compactedAtMs = 0;
  }
  const folder = workingFolder(mechanical.facts, mechanical.project);
  if (folder !== project) {
    notes.push(`It was written in another folder, ${oneLine(folder)}. Check its paths, and rerun every check here.`);
    mechanical.receipts = [];
  }
  return { ledgers: { agent: handoff.ledger, mechanical }, notes };
}

/** Read to the end of its transcript, with receipts checked against the files as they are now. */
function currentRecord({ token, task: id, ledger }: FiledLedger, task: Task): Promise<MechanicalLedger> {
  // A later conversation may have worked on from this ledger without writing one of its own.
  const successor = task.token === token && membershipOf(task.session)?.task === id;
  const mechanical = (successor && loadLedgers(task.session).mechanical) || loadLedgers(ledger.session).mechanical;
  return extractLedger(mechanical ?? ledger, { agent: ledger, mechanical });
}

/** For a load that happened elsewhere: the handoff that came to this conversation, or word that its task has left. */
export function leaveForNextPrompt(session: string, text: string): void {
  writeVersioned(waitingPath(session), { text });
}

export function takeWaitingLoad(session: string): { type: 'tell-agent'; text: string }[] {
  const waiting = readVersioned<{ text: string }>(waitingPath(session));
  if (!waiting) return [];
  rmSync(waitingPath(session), { force: true });
  return [{ type: 'tell-agent', text: waiting.text }];
}

function waitingPath(session: string): string {
  return join(conversationDir(session), 'loaded.json');
}

/** The task of this conversation, unless another has taken it over. */
export function finishOwnTask(session: string): string {
  const membership = membershipOf(session);
  if (!membership || membership.finished)
    throw new Error('This conversation has no unfinished task. One begins with its first ledger.');
  const laterCode = overtakenBy(session, membership);
  if (laterCode)
    throw new Error(
      `Nothing was finished: another conversation has taken over the task, and its later ledger is handoff ${laterCode}. The user can finish it with \`tidemark finish ${laterCode}\`.`,
    );
  return finish(new TaskJournal(membership.task), session);
}

/** `caller` is the conversation that asks, if one does. */
export function finishByCode(typedCode: string, caller?: string): string {
  return finish(new TaskJournal(findHandoff(typedCode).task), caller);
}

function finish(journal: TaskJournal, caller?: string): string {
  for (;;) {
    const { session, title } = journal.read();
    const holder = holderOf(journal);
    if (holder && holder.session !== caller) throw new Error(prose.taskHeld(holder));
    if (!journal.accepts({ type: 'finished', session })) continue;
    for (const member of new Set([session, caller ?? session])) {
      const membership = membershipOf(member);
      if (membership?.task === journal.id) setMembership(member, { ...membership, finished: true });
    }
    return `Finished and released: ${JSON.stringify(shortTitle(title))}. A later ledger begins a new task.`;
  }
}

type ListedTask = Omit<Task, 'delivered' | 'parked' | 'finished'> & { holder: prose.Holder | null };

/** Newest first. */
export function unfinishedTasks(): ListedTask[] {
  const running = runningClients();
  return listDir(tasksDir())
    .map((id) => new TaskJournal(id))
    .flatMap((journal) => {
      const { token, title, project, savedAt, session, finished } = journal.read();
      if (finished || !token) return [];
      return {
        token,
        title: shortTitle(title),
        project,
        savedAt,
        session,
        holder: holderOf(journal, running) ?? null,
      };
    })
    .sort((a, b) => b.savedAt.localeCompare(a.savedAt));
}

export function taskTable(listed: ListedTask[]): string {
  if (listed.length === 0) return 'There are no unfinished tasks.';
  const rows = listed.map(({ token, savedAt, holder, project, title }) => [
    token,
    formatAge(Date.now() - Date.parse(savedAt)),
    holder ? `${holder.session.slice(0, 8)} ${holder.pane ?? ''}`.trim() : 'nobody',
    oneLine(project),
    clip(title, 100),
  ]);
  return alignColumns([['CODE', 'SAVED', 'HELD BY', 'PROJECT', 'TASK'], ...rows]).join('\n');
}

function shortTitle(title: string): string {
  return clip(oneLine(title), 200);
}
