import { realpathSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { readHistory } from '../claude/transcript/history.ts';
import type { Client } from '../core/handoff/state.ts';
import type { Conversation } from '../core/ledger/fields.ts';
import { isWithin } from '../core/ledger/paths.ts';
import { listDir } from '../lib/files.ts';
import { stateDir } from '../lib/paths.ts';
import { oneLine } from '../lib/text.ts';
import { paneFromEnvironment } from '../submit/tmux.ts';
import { type ClientJournal, clientRunning, runningClients } from './journal.ts';
import { loadLedgers } from './ledger/store.ts';

export type TargetOptions = { session?: string; pane?: string };

type Candidate = { journal: ClientJournal; client: Client };

/** The running conversation that a command is meant for. It never guesses between two. */
export function findClient(options: TargetOptions): ClientJournal {
  const running = candidates();
  const matches = narrow(running, options);
  if (matches.length === 1 && matches[0]) return matches[0].journal;
  if (running.length === 0) throw new Error('No supervised conversation is running. Start one with `tidemark run`.');
  const asked = options.session ?? options.pane;
  const problem =
    matches.length > 1
      ? 'Several conversations fit'
      : asked
        ? `No running conversation matches ${asked}`
        : 'No conversation is running in this project';
  const list = (matches.length > 1 ? matches : running).map(
    ({ client: { conversation, pane } }) =>
      `  ${oneLine(`${conversation?.session} ${pane?.id ?? '-'} ${conversation?.project}`)}`,
  );
  throw new Error(`${problem}. Choose one with --session or --pane:\n${list.join('\n')}`);
}

export function matchingClients(options: TargetOptions): ClientJournal[] {
  return narrow(candidates(), options).map(({ journal }) => journal);
}

/** As `findClient`, but undefined if none was named and none is running here. */
export function findClientIfAny(options: TargetOptions): ClientJournal | undefined {
  return options.session || options.pane || matchingClients(options).length > 0 ? findClient(options) : undefined;
}

/** With --session, the conversation need not be running any more. */
export function findSession(options: TargetOptions): string {
  const { session } = options;
  const stored = session ? listDir(join(stateDir(), 'conversations')).filter((id) => id.startsWith(session)) : [];
  if (session && stored.includes(session)) return session;
  if (stored.length > 1)
    throw new Error(
      `Several conversations start with ${session}. Give more of the id: ${stored.slice(0, 5).join(', ')}`,
    );
  return stored[0] ?? findClient(options).read().conversation?.session ?? '';
}

/** Claude Code sets this for the commands that its agent runs. */
export function isCalledBy(journal: ClientJournal): boolean {
  return process.env.CLAUDE_PID === `${journal.process.pid}`;
}

function candidates(): Candidate[] {
  return runningClients()
    .map((journal) => ({ journal, client: journal.read() }))
    .filter(({ client }) => client.conversation);
}

function narrow(running: Candidate[], { session, pane }: TargetOptions): Candidate[] {
  const here = paneFromEnvironment();
  const inPane = (id: string | undefined): Candidate[] =>
    running.filter(
      ({ client }) => client.pane && client.pane.id === id && (!here || client.pane.socket === here.socket),
    );
  if (session) return running.filter(({ client }) => client.conversation?.session.startsWith(session));
  if (pane) return inPane(pane.replace(/^%?/, '%'));

  const cwd = realpathSync('.');
  const inProject = running.filter(({ client }) => isWithin(cwd, client.conversation?.project ?? ''));
  const innermost = Math.max(...inProject.map(({ client }) => client.conversation?.project.length ?? 0));
  const choices = [
    running.filter(({ journal }) => isCalledBy(journal)),
    inPane(here?.id),
    inProject.filter(({ client }) => client.conversation?.project.length === innermost),
  ];
  return choices.find((choice) => choice.length > 0) ?? [];
}

/** Running or not. One given by its transcript alone has no stored state. */
export function findConversation({ transcript, ...target }: TargetOptions & { transcript?: string }): Conversation {
  if (transcript) return fromTranscript(transcript);
  const session = findSession(target);
  const { mechanical, agent } = loadLedgers(session);
  const running = clientRunning(session)?.read().conversation;
  const known = [running, mechanical, agent].find((conversation) => conversation?.session === session);
  if (!known) throw new Error(`${session} is not running and has no ledger. Give its transcript with --transcript.`);
  return known;
}

export function fromTranscript(path: string): Conversation {
  const stats = statSync(path, { throwIfNoEntry: false });
  const advice = 'Give a Claude Code transcript (.jsonl).';
  if (!stats?.isFile()) throw new Error(`${path} ${stats ? 'is not a file' : 'does not exist'}. ${advice}`);
  for (const first of readHistory(path)) {
    return { session: 'file', transcript: resolve(path), project: first.kind === 'place' ? first.cwd : process.cwd() };
  }
  throw new Error(`${path} holds no prompts or tool calls. ${advice}`);
}
