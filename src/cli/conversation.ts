import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { type ClientJournal, runningClients } from '../handoff/client.ts';
import type { Conversation } from '../ledger/fields.ts';
import { loadLedgers } from '../ledger/store.ts';
import { awaitOpenCall } from '../plugin/signal.ts';
import { subagentRefused } from '../prose/handoff.ts';
import { subagentTranscripts } from '../transcript/history-sources.ts';
import { hasOpenCall } from '../transcript/tail.ts';
import { findSession, isCalledBy, type TargetOptions } from './target.ts';

/** Running or not. One given by its transcript alone has no stored state, and the current folder as its project. */
export function findConversation({ transcript, ...target }: TargetOptions & { transcript?: string }): Conversation {
  if (transcript) {
    if (statSync(transcript, { throwIfNoEntry: false })?.isFile()) {
      return { session: 'file', transcript: resolve(transcript), project: process.cwd() };
    }
    throw new Error(`${transcript} is not a file. Give a Claude Code transcript (.jsonl).`);
  }
  const session = findSession(target);
  const { mechanical, agent } = loadLedgers(session);
  const running = runningClients().map((journal) => journal.read().conversation);
  const known = [...running, mechanical, agent].find((conversation) => conversation?.session === session);
  if (!known) throw new Error(`${session} is not running and has no ledger. Give its transcript with --transcript.`);
  return known;
}

/** A subagent's shell has the same environment as the agent's and the person's `!`. Only the transcripts differ. */
export async function refuseSubagent(journal: ClientJournal): Promise<void> {
  const transcript = journal.read().conversation?.transcript ?? '';
  const isShell = ({ name }: { name?: string }): boolean => name === 'Bash';
  if (!isCalledBy(journal) || (await awaitOpenCall(transcript, isShell))) return;
  if (subagentTranscripts(transcript).some((path) => hasOpenCall(path, isShell, { sidechain: true }))) {
    throw new Error(subagentRefused);
  }
}
