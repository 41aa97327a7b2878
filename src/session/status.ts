import { type AgentState, describeAgent, diedUnexpectedly } from '../core/handoff/agent.ts';
import type { Client, PhaseName, Result, Stop } from '../core/handoff/state.ts';
import { predictSummary, type SummaryOutlook } from '../core/summary.ts';
import { type Config, loadConfig } from '../lib/config.ts';
import { present } from '../lib/lists.ts';
import { identify, isRunning } from '../lib/process.ts';
import { DAY_MS, formatTokens } from '../lib/text.ts';
import { OLDEST } from '../lib/versions.ts';
import { readLive } from './activity.ts';
import { serverIsRunning } from './helpers.ts';
import { ClientJournal, exitedClients, runningClients } from './journal.ts';
import { modCanSubmit, whyCommandFails, whyNeverSubmits } from './requests.ts';
import { limitsOf, readingOf } from './watermark.ts';

export type Status = {
  session: string;
  pane: string | null;
  claudePid: number;
  watcherPid: number | null;
  mode: string;
  phase: string;
  agent: AgentState;
  /** An ISO time. */
  agentSince: string;
  agentReason: string | null;
  tokens: number | null;
  ceiling: number | null;
  project: string;
  /** Why it waits, is paused or is stalled, or else why the last handoff stopped. */
  reason: string | null;
  stalled: boolean;
  summary: SummaryOutlook;
  server: 'running' | 'starting' | 'lost';
  lastHandoff: Result | null;
  transcript: string;
  /** The stop that is going on, since an ISO time. */
  stop: (Pick<Stop, 'id' | 'cause' | 'reason'> & { at: string }) | null;
};

const NO_MOD = {
  loaded: undefined,
  absent: `Claude Code has not loaded the mod: mods are off, or it is older than ${OLDEST.claudeWithMods}`,
  silent: 'the mod did not answer the last compaction: it failed, or a policy bars it',
};

/** A client that died stays on the list for a day, or until its conversation is opened again. */
export function allStatuses(): Status[] {
  const running = runningClients().flatMap((journal) => statusOf(journal) ?? []);
  const exited = exitedClients(Date.now() - DAY_MS).map((journal) => ({ journal, client: journal.read() }));
  const died = exited.filter(({ client }) => {
    const session = client.conversation?.session;
    const isLater = (other: Client): boolean =>
      other.conversation?.session === session && other.attachedAtMs > client.attachedAtMs;
    const reopened = running.some((row) => row.session === session) || exited.some((other) => isLater(other.client));
    return diedUnexpectedly(client) && !reopened;
  });
  return [...running, ...died.flatMap(({ journal }) => statusOf(journal, false) ?? [])];
}

export function statusOf(journal: ClientJournal, running = true): Status | undefined {
  const client = journal.read();
  const { conversation, lastResult, stop } = client;
  const { watcher, server } = client.helpers;
  if (!conversation) return undefined;
  const agent = describeAgent(client, readLive(client, running));
  return {
    session: conversation.session,
    pane: client.pane?.id ?? null,
    claudePid: journal.process.pid,
    watcherPid: watcher && isRunning(watcher) ? watcher.pid : null,
    // With no route, this is what the other modes come to.
    mode: !hasRoute(client) && client.settings.mode !== 'off' ? 'nudge' : (client.settings.mode ?? 'nudge'),
    phase: client.phase.name === 'idle' && client.paused ? 'paused' : client.phase.name,
    agent: agent.state,
    agentSince: new Date(agent.sinceMs).toISOString(),
    agentReason: agent.reason ?? null,
    tokens: readingOf(client)?.tokens ?? null,
    ceiling: limitsOf(client)?.ceiling.tokens ?? null,
    project: conversation.project,
    reason: reasonOf(client) ?? null,
    stalled: Boolean(client.phase.wait?.stalled || client.alarm),
    summary: predictSummary(client.settings, NO_MOD[client.settings.mod ?? 'absent']),
    server: !server && !client.serverLost ? 'starting' : serverIsRunning(client) ? 'running' : 'lost',
    lastHandoff: lastResult ? { outcome: lastResult.outcome, reason: lastResult.reason } : null,
    transcript: conversation.transcript,
    stop: stop
      ? { id: stop.id, cause: stop.cause, reason: stop.reason, at: new Date(stop.sinceMs).toISOString() }
      : null,
  };
}

function hasRoute(client: Client): boolean {
  return client.pane !== undefined || modCanSubmit(client);
}

function reasonOf(client: Client): string | undefined {
  const { phase, alarm, paused, lastResult } = client;
  const { mode } = client.settings;
  if (phase.name !== 'idle') return phase.wait?.reason;
  const stopped = lastResult?.reason && `last handoff ${lastResult.outcome}: ${lastResult.reason}`;
  const obstacle = whyCommandFails(client, client.settings.via ?? 'compact') ?? whyNeverSubmits(client);
  return alarm ?? paused ?? stopped ?? (mode === 'auto' || mode === 'ask' ? obstacle : undefined);
}

/** The fields of Claude Code's status line input that Tidemark reads. */
type StatusInput = { session_id?: string; context_window?: { context_window_size?: number } };

const STEPS: Record<Exclude<PhaseName, 'idle'>, string> = {
  asking: 'writing the ledger',
  signalled: 'ledger saved',
  waiting: 'waiting to hand off',
  compacting: 'compacting',
  resuming: 'resuming',
  recovering: 'recovering',
};

/** The reading, the threshold and the running step. Empty in a conversation that Tidemark is not loaded in. */
export function statusLine(claudePid: number, input: StatusInput): string {
  const id = identify(claudePid);
  const journal = id && new ClientJournal(id);
  const { conversation, outdated } = journal?.read() ?? {};
  if (!journal || !conversation || conversation.session !== input.session_id) return '';
  const config = loadConfig(conversation.project);
  // Some releases tell the window to the status line and to no hook.
  const contextWindow = config.contextWindow ?? input.context_window?.context_window_size;
  if (!outdated) journal.dispatch({ type: 'configured', settings: { contextWindow } });

  const client = journal.read();
  return describeFill(client, config, readingOf(client)?.tokens);
}

/** The same, from the first tier on. A compaction voids the reading, and with it the line. */
export function lineAbovePrompt(client: Client, config: Config): string {
  const tokens = readingOf(client)?.tokens ?? 0;
  const isDue = config.mode !== 'off' && tokens >= (limitsOf(client, config.at)?.tiers.checkpoint ?? Infinity);
  return isDue ? describeFill(client, config, tokens) : '';
}

function describeFill(client: Client, config: Config, tokens?: number): string {
  const threshold = config.mode === 'off' ? undefined : limitsOf(client, config.at)?.tiers.boundary;
  const types = hasRoute(client) && (config.mode === 'auto' || config.mode === 'ask');
  const reading = `context ${tokens === undefined ? 'unknown' : formatTokens(tokens)}`;
  const mark = threshold && `${types ? 'handoff' : 'nudge'} at ${formatTokens(threshold)}`;
  return present([reading, mark, stepOf(client)]).join(' · ');
}

/** The states that a status bar shows. Capitals are for those that need the person. */
export const STATE_FLAGS: Partial<Record<AgentState, string>> = {
  'needs-you': 'NEEDS YOU',
  failed: 'FAILED',
  retrying: 'retrying',
  limited: 'limited',
};

function stepOf(client: Client): string | undefined {
  const { phase, alarm, paused } = client;
  const { name, wait } = phase;
  if (name !== 'idle') return `${wait?.stalled ? 'STALLED' : STEPS[name]}${wait ? `: ${wait.reason}` : ''}`;
  if (alarm) return 'STALLED: see tidemark status';
  const flag = STATE_FLAGS[describeAgent(client, readLive(client, true)).state];
  return [flag, paused && 'paused'].filter(Boolean).join(' · ');
}
