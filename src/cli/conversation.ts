import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { runningClients } from '../handoff/client.ts';
import type { Conversation } from '../ledger/fields.ts';
import { loadLedgers } from '../ledger/store.ts';
import { readHistory } from '../transcript/history.ts';
import { findSession, type TargetOptions } from './target.ts';

/** Running or not. One given by its transcript alone has no stored state. */
export function findConversation({ transcript, ...target }: TargetOptions & { transcript?: string }): Conversation {
  if (transcript) return fromFile(transcript);
  const session = findSession(target);
  const { mechanical, agent } = loadLedgers(session);
  const running = runningClients().map((journal) => journal.read().conversation);
  const known = [...running, mechanical, agent].find((conversation) => conversation?.session === session);
  if (!known) throw new Error(`${session} is not running and has no ledger. Give its transcript with --transcript.`);
  return known;
}

function fromFile(path: string): Conversation {
  const advice = 'Give a Claude Code transcript (.jsonl).';
  if (!statSync(path, { throwIfNoEntry: false })?.isFile()) throw new Error(`${path} is not a file. ${advice}`);
  for (const first of readHistory(path)) {
    return { session: 'file', transcript: resolve(path), project: first.kind === 'place' ? first.cwd : process.cwd() };
  }
  throw new Error(`${path} holds no prompts or tool calls. ${advice}`);
}
