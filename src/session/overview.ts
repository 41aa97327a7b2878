// What the person wants to know of a conversation at a glance: which it is, and whether it needs them.
import { basename } from 'node:path';
import { lastAnswer, lastPlace } from '../claude/transcript/latest.ts';
import { personWroteSince } from '../claude/transcript/milestones.ts';
import type { AgentState } from '../core/handoff/agent.ts';
import { asText } from '../core/history.ts';
import type { Conversation } from '../core/ledger/fields.ts';
import { unlessMissing } from '../lib/files.ts';
import { orLog } from '../lib/log.ts';
import { redactAll } from '../lib/redact.ts';
import { clip, clipStart, oneLine } from '../lib/text.ts';
import { readFirstRequest } from './ledger/extract.ts';
import { loadLedger, readStored } from './ledger/store.ts';
import { readCheckout } from './ledger/worktree.ts';
import { allStatuses, type Status } from './status.ts';

export type Work = {
  /** Outside a repository, the project's folder. */
  repository: string;
  /** For a conversation that is not running, the one that it was last on. */
  branch: string | null;
  /** From the ledger, or else the first request. */
  task: string | null;
  /** What the ledger waits for, unless the person has written since and so may have answered it. */
  awaiting: string[];
};

export type Overview = Status &
  Work & {
    needsYou: boolean;
    /** Why the agent is not working, with its question or the call that a dialog holds up. */
    awaits: string | null;
  };

const MAX_TEXT_LENGTH = 400;
const ORDER: AgentState[] = ['needs-you', 'finished', 'failed', 'exited', 'limited', 'retrying', 'working'];

/** Those that need the person first, and among equals the one that has waited longest. */
export async function listOverviews(): Promise<Overview[]> {
  const overviews = await Promise.all(allStatuses().map(overviewOf));
  return overviews.sort(
    (a, b) =>
      Number(b.needsYou) - Number(a.needsYou) ||
      ORDER.indexOf(a.agent) - ORDER.indexOf(b.agent) ||
      a.agentSince.localeCompare(b.agentSince),
  );
}

async function overviewOf(status: Status): Promise<Overview> {
  const work = await describeWork(status, status.agent !== 'exited');
  const reason = await describeReason(status);
  const awaitsAnswer = status.agent === 'finished' && work.awaiting.length > 0;
  return { ...status, ...work, needsYou: isStuck(status) || awaitsAnswer, awaits: reason ?? null };
}

/** Nothing but the person will set it going. */
function isStuck({ agent, phase, stalled }: Status): boolean {
  const isLeftAtLimit = agent === 'limited' && (phase === 'idle' || phase === 'paused');
  return stalled || isLeftAtLimit || ['needs-you', 'failed', 'exited'].includes(agent);
}

export async function describeWork(conversation: Conversation, isRunning: boolean): Promise<Work> {
  const { session, transcript, project } = conversation;
  const work: Work = { repository: basename(project), branch: null, task: null, awaiting: [] };
  // One unreadable file must not hide the other conversations.
  await orLog(`describing ${session}`, async () => {
    const place = lastPlace(transcript);
    const checkout = (place && readCheckout(place.cwd)) ?? (project ? readCheckout(project) : undefined);
    work.repository = checkout?.repository ?? work.repository;
    work.branch = (isRunning ? checkout?.branch : place?.branch) ?? null;
    const ledger = loadLedger(session);
    const task = ledger?.fields.task ?? (await firstRequest(conversation));
    work.task = task ? clip(oneLine(task), MAX_TEXT_LENGTH) : null;
    if (ledger?.fields.awaiting && !personWroteSince(transcript, Date.parse(ledger.savedAt)))
      work.awaiting = ledger.fields.awaiting;
  });
  return work;
}

async function firstRequest({ session, transcript }: Conversation): Promise<string | undefined> {
  const stored = readStored(session, 'mechanical')?.facts.firstRequest;
  return stored?.text ?? redactAll(unlessMissing(() => readFirstRequest(transcript))?.text);
}

async function describeReason({ agent, agentReason, transcript }: Status): Promise<string | undefined> {
  if (agent !== 'needs-you' || !agentReason) return agentReason ?? undefined;
  const { text, openCalls } = lastAnswer(transcript);
  // Of several calls, nothing tells which one the dialog is for.
  const call = openCalls.length === 1 ? openCalls[0] : undefined;
  if (call && agentReason.startsWith('a dialog')) {
    const question = Array.isArray(call.input.questions) && asText(call.input.questions[0]?.question);
    const detail = await redactAll(question || `${call.tool} ${call.subject}`);
    return `a dialog is open: ${clip(oneLine(detail), MAX_TEXT_LENGTH)}`;
  }
  const question = /question/.test(agentReason) && lastQuestion(await redactAll(text));
  return question ? `it asks: ${question}` : agentReason;
}

function lastQuestion(message: string): string | undefined {
  const sentence = message.split(/\n|(?<=[.!?]) +/).findLast((one) => /[?？]\W*$/.test(one));
  return sentence && clipStart(oneLine(sentence), MAX_TEXT_LENGTH);
}
