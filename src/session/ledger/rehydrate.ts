import { readHistory, readRecentHistory } from '../../claude/transcript/history.ts';
import type { LedgerHeld } from '../../core/handoff/state.ts';
import { learnRewind } from '../../core/ledger/facts.ts';
import {
  type Conversation,
  type Ledgers,
  LIST_FIELDS,
  type MechanicalLedger,
  type StoredLedger,
} from '../../core/ledger/fields.ts';
import { carryBytes } from '../../core/record/budget.ts';
import type { History } from '../../core/record/past.ts';
import { type RecordRequest, selectRecord } from '../../core/record/record.ts';
import { loadConfig } from '../../lib/config.ts';
import { unlessMissing } from '../../lib/files.ts';
import { logError, orLogSync } from '../../lib/log.ts';
import { redactAll } from '../../lib/redact.ts';
import { emit } from '../feature.ts';
import { clientRunning } from '../journal.ts';
import { limitsOf } from '../watermark.ts';
import { extractLedger } from './extract.ts';
import { adopt, inheritLedgers } from './inherit.ts';
import { ledgerPath, loadLedgers, loadPredecessors, withoutRewound, writeReadable, writeStored } from './store.ts';

/** These change nothing that the mechanical ledger shows. */
const ROUTINE = ['place', 'reply', 'call-start', 'output', 'inserted'];

type Rehydration = {
  text: string;
  ledgers: Ledgers;
  source: 'agent' | 'mechanical';
  ageMs: number;
  held: LedgerHeld;
};

/**
 * The text for a fresh context, or undefined if there is nothing to say. `from` is the conversation that this one
 * continues after a /clear.
 *
 * Delivery sets no flag: a ledger is history once the main transcript shows a later compaction. So a subagent's
 * compaction cannot consume it. That one fires the same hooks, and on Claude Code 2.1.240 nothing tells them apart,
 * so the text itself says whose it is.
 */
export async function rehydrate(
  conversation: Conversation,
  { from, ...options }: RecordOptions & { from?: string } = {},
): Promise<Rehydration | undefined> {
  const { session } = conversation;
  const adopts = from !== undefined && from !== session;
  const ledgers = adopts ? await caughtUp(from) : await caughtUp(session, conversation);
  const { agent, mechanical } = ledgers;
  if (adopts && loadPredecessors(session).length === 0) adopt(conversation, ledgers);

  const nowMs = Date.now();
  const text = await buildRecord(conversation, ledgers, options);
  const savedAt = (agent ?? mechanical)?.savedAt;
  if (!text || !savedAt) return undefined;
  const held = { task: agent?.fields.task, next: agent?.fields.next, counts: countItems(ledgers) };
  const ageMs = Math.max(0, nowMs - Date.parse(savedAt));
  return { text, ledgers, source: agent ? 'agent' : 'mechanical', ageMs, held };
}

/** PreCompact has normally done this. But it can fail, and the client writes its last rows a moment late. */
async function caughtUp(session: string, given?: Conversation): Promise<Ledgers> {
  const ledgers = loadLedgers(session);
  const known = given ?? ledgers.mechanical ?? ledgers.agent;
  try {
    if (!known || isCurrent(ledgers, known.transcript)) return ledgers;
    // In case the files cannot be checked again.
    for (const receipt of ledgers.mechanical?.receipts ?? [])
      Object.assign(receipt, { stands: false, checkedOnDisk: false });
    ledgers.mechanical = await extractLedger({ ...known, session }, ledgers);
    storeMechanicalLedger(session, ledgers.mechanical, ledgers.agent);
  } catch (error) {
    // What was stored, or was read but could not be stored, is still worth delivering.
    if (!ledgers.agent && !ledgers.mechanical) throw error;
    await logError('bringing a ledger up to date', error);
  }
  return withoutRewound(ledgers);
}

function isCurrent({ agent, mechanical }: Ledgers, transcript: string): boolean {
  if (mechanical?.transcript !== transcript || (agent && agent.savedAt > mechanical.savedAt)) return false;
  // Files can change while the summary is written, and leave no row.
  if (mechanical.receipts.some(({ stands }) => stands)) return false;
  const hasNews = unlessMissing(() => {
    for (const event of readHistory(transcript, { ...mechanical.cursor })) {
      const isRoutine = event.kind === 'call' ? event.outcome === 'ok' : ROUTINE.includes(event.kind);
      if (!isRoutine) return true;
    }
    return false;
  });
  return !hasNews;
}

function countItems({ agent, mechanical }: Ledgers): Record<string, number> {
  const counts = {
    ...Object.fromEntries([...LIST_FIELDS, 'files' as const].map((name) => [name, agent?.fields[name]?.length])),
    prompts: mechanical?.facts.prompts.filter(({ earlier }) => !earlier).length,
    edits: mechanical?.facts.edits.filter(({ earlier, applied }) => applied && !earlier).length,
    failures: mechanical?.facts.failures.length,
    tasks: mechanical?.facts.tasks.length,
  };
  return Object.fromEntries(Object.entries(counts).filter(([, count]) => count)) as Record<string, number>;
}

/** Brings the mechanical ledger up to the end of the transcript. It consumes nothing, so it is safe at any time. */
export async function saveMechanicalLedger(conversation: Conversation, rewoundSinceMs?: number): Promise<void> {
  const { session } = conversation;
  await inheritLedgers(conversation);
  const previous = loadLedgers(session);
  const mechanical = await extractLedger(conversation, previous);
  if (rewoundSinceMs) learnRewind(mechanical.facts, rewoundSinceMs, Date.now());
  storeMechanicalLedger(session, mechanical, withoutRewound({ ...previous, mechanical }).agent);
}

function storeMechanicalLedger(session: string, mechanical: MechanicalLedger, agent?: StoredLedger): void {
  writeStored(session, 'mechanical', mechanical);
  writeReadable(session, { agent, mechanical });
}

/** The context that is being left, and the one before it, of which that one began with a record. */
const CONTEXTS = 2;

/** `maxLength` is the most that the hook or tool can deliver. `redacted` is for a reader other than the model. */
type RecordOptions = Pick<RecordRequest, 'focus' | 'closingLines' | 'fullPath' | 'wholeLedger'> & {
  maxLength?: number;
  redacted?: boolean;
};

/** The text that these ledgers give to a conversation, built now from the transcripts. Never store it. */
export async function buildRecord(
  conversation: Conversation,
  ledgers: Ledgers,
  { maxLength = Infinity, redacted, ...options }: RecordOptions = {},
): Promise<string> {
  const source = ledgers.mechanical ?? ledgers.agent ?? conversation;
  const histories = readHistories(source);
  const discards = await emit('discardedPaths', { session: source.session, project: conversation.project });
  return selectRecord({
    ledgers,
    // Before anything is cut: half a secret is not recognised.
    histories: redacted ? await redactAll(histories) : histories,
    maxBytes: Math.min(maxLength, budgetOf(conversation)),
    isDiscarded: (path) => discards.some((isDiscarded) => isDiscarded(path)),
    nowMs: Date.now(),
    fullPath: ledgerPath(conversation.session),
    ...options,
  });
}

function budgetOf({ session, project }: Conversation): number {
  const { carry, contextWindow } = loadConfig(project);
  const client = clientRunning(session)?.read();
  return carryBytes(carry, (client && limitsOf(client)?.ceiling.tokens) ?? contextWindow);
}

/** A transcript that cannot be read leaves the stored facts, which are still worth delivering. */
function readHistories(last: Conversation): History[] {
  const histories: History[] = [];
  let contexts = CONTEXTS;
  orLogSync('reading the transcript for the record', () => {
    for (const { session, transcript } of [last, ...loadPredecessors(last.session).toReversed()]) {
      const read = unlessMissing(() => readRecentHistory(transcript, contexts));
      histories.unshift({ session, events: read?.events ?? [] });
      contexts = read?.contexts ?? contexts - 1;
      if (contexts === 0) break;
    }
  });
  return histories;
}
