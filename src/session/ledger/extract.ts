import { statSync } from 'node:fs';
import { join } from 'node:path';
import { readStoredTodos } from '../../claude/transcript/files.ts';
import { readHistory, readSubagentEdits } from '../../claude/transcript/history.ts';
import { liveStart } from '../../claude/transcript/rows.ts';
import { type Facts, isRequest, type KeptPrompt, learn, noFacts, workingFolder } from '../../core/ledger/facts.ts';
import type { Conversation, Ledgers, MechanicalLedger } from '../../core/ledger/fields.ts';
import { makeReceipts } from '../../core/ledger/receipts.ts';
import { likelyRulesFirst } from '../../core/record/shorten.ts';
import { loadConfig } from '../../lib/config.ts';
import { findRepository } from '../../lib/config-repository.ts';
import { realPath } from '../../lib/files.ts';
import { redactAll } from '../../lib/redact.ts';
import { clip, clipMiddle, clipStart, printable } from '../../lib/text.ts';
import { readCommits, readWorktree, watchChanges } from './worktree.ts';

/** How far before the live part to start, in a transcript that is seen for the first time. */
const LOOK_BACK_BYTES = 8 * 1024 * 1024;
const MAX_PROMPT_LENGTH = 20_000;
const REPLY_END_LENGTH = 320;
const MAX_ERROR_LENGTH = 4_000;
const RUN_TAIL_LENGTH = 160;
const MAX_EARLIER_ITEMS = 200;
const MAX_UNCOMMITTED = 500;

/**
 * The mechanical ledger at the end of a transcript, redacted. It carries on from the previous one, so only new rows are
 * read. An empty `project` is taken from the transcript.
 */
export async function extractLedger(conversation: Conversation, previous: Ledgers = {}): Promise<MechanicalLedger> {
  const savedAt = new Date().toISOString();
  const { facts: raw, cursor } = readFacts(conversation, previous.mechanical);
  const facts = await keep(raw, previous.mechanical?.facts);
  const { session, transcript } = conversation;
  const project = conversation.project || (facts.cwd ?? '');

  const folder = workingFolder(facts, project);
  const worktree = folder ? readWorktree(folder) : undefined;
  worktree?.uncommitted.splice(MAX_UNCOMMITTED);
  const beganAtMs = (facts.firstRequest ?? facts.prompts[0])?.atMs;
  if (worktree && beganAtMs) worktree.commits = readCommits(folder, beganAtMs);
  const verify = previous.agent?.fields.verify ?? [];
  const ignored = verify.length > 0 ? handoverFiles(project) : [];
  const receipts = makeReceipts(verify, { runs: facts.runs, folder: realPath(folder) }, watchChanges(facts, ignored));
  const checked = await redactAll({ worktree, receipts }, previous.mechanical?.worktree);
  return { format: 1, savedAt, session, transcript, project, cursor, facts, ...checked };
}

/** A handoff itself rewrites these, which must not outdate every check. */
function handoverFiles(project: string): string[] {
  const found = findRepository(project, loadConfig(project));
  return found ? [join(found.root, found.handover), join(found.root, found.backlog)] : [];
}

function readFacts(
  { session, transcript }: Conversation,
  previous?: MechanicalLedger,
): Pick<MechanicalLedger, 'facts' | 'cursor'> {
  const facts = previous ? structuredClone(previous.facts) : noFacts();
  const size = statSync(transcript, { throwIfNoEntry: false })?.size;
  if (size === undefined) return { facts, cursor: { offset: 0, reread: 0 } };

  const resumed = previous?.transcript === transcript && previous.cursor;
  const from = resumed ? resumed.offset : Math.max(0, liveStart(transcript) - LOOK_BACK_BYTES);
  const cursor = resumed ? { ...resumed } : { offset: from, reread: from };
  const skipsRows = !resumed && from > 0;
  if (skipsRows) facts.firstRequest ??= readFirstRequest(transcript);
  for (const event of readHistory(transcript, cursor)) learn(facts, event);

  const subagentsSinceMs = Math.max(facts.compactedAtMs, resumed ? Date.parse(previous.savedAt) - 1_000 : 0);
  for (const event of readSubagentEdits(transcript, subagentsSinceMs)) learn(facts, event);
  // The client's copy also shows what subagents and teammates have finished.
  const [todos, place] = [readStoredTodos(session), { atMs: 0, offset: size }];
  if (skipsRows && todos.length > 0) learn(facts, { kind: 'todo-list', todos, ...place });
  else for (const todo of todos) learn(facts, { kind: 'todo', todo, ...place });
  return { facts, cursor };
}

/** Reads on to the first reply, because a prompt that got none may have been taken back. */
export function readFirstRequest(transcript: string): KeptPrompt | undefined {
  const opening = noFacts();
  for (const event of readHistory(transcript)) {
    // A conversation that a schedule or another agent drives may hold no request at all.
    if (event.offset > LOOK_BACK_BYTES && !opening.firstRequest) break;
    if (event.kind === 'prompt' && isRequest(event.prompt)) learn(opening, event);
    else if (!['place', 'inserted', 'output', 'turn'].includes(event.kind) && opening.firstRequest) break;
  }
  return opening.firstRequest;
}

/** Redacts before it shortens: half a secret would no longer be recognised. */
async function keep(raw: Facts, previous?: Facts): Promise<Facts> {
  // Colour codes go first, since they can split a secret from its name.
  const failures = raw.failures.map((failure) => ({ ...failure, output: printable(failure.output) }));
  const runs = raw.runs.map((run) => ({ ...run, output: printable(ending(run.output)) }));
  const [prompts, edits] = [recent(raw.prompts, likelyRulesFirst), recent(raw.edits)];
  const facts = await redactAll({ ...raw, failures, runs, prompts, edits }, previous);

  for (const prompt of [facts.firstRequest ?? [], facts.prompts].flat()) {
    prompt.text = clip(prompt.text, MAX_PROMPT_LENGTH);
  }
  for (const holder of [facts, facts.firstRequest ?? [], facts.prompts].flat())
    holder.replyEnd &&= clipStart(holder.replyEnd, REPLY_END_LENGTH);
  for (const failure of facts.failures) {
    failure.subject = clip(failure.subject, MAX_ERROR_LENGTH);
    failure.output = clipMiddle(failure.output, MAX_ERROR_LENGTH);
  }
  for (const run of facts.runs) run.output = clip(lastLine(run.output).trim(), RUN_TAIL_LENGTH);
  return facts;
}

/** Of the older items as many again are kept, if `rank` says which matter most. */
function recent<Item extends { earlier?: boolean }>(items: Item[], rank?: (older: Item[]) => Item[]): Item[] {
  const earlier = items.filter((item) => item.earlier);
  const older = earlier.slice(0, -MAX_EARLIER_ITEMS);
  const best = new Set(rank?.(older).slice(0, MAX_EARLIER_ITEMS));
  const lasting = older.filter((item) => best.has(item));
  return [...lasting, ...earlier.slice(-MAX_EARLIER_ITEMS), ...items.filter((item) => !item.earlier)];
}

/** The last line is all that is kept of a run, but it may belong to a key that began above it. */
function ending(output: string): string {
  return output.includes('PRIVATE KEY') ? output : lastLine(output);
}

function lastLine(text: string): string {
  const trimmed = text.trimEnd();
  return trimmed.slice(trimmed.lastIndexOf('\n') + 1);
}
