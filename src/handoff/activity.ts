import { join } from 'node:path';
import { peekJson } from '../store/files.ts';
import { claudeConfigDir } from '../store/paths.ts';
import { lagsBehind, turnIsOver } from '../transcript/tail.ts';
import type { Client } from './state.ts';

/** `between-turns` is a guess from the transcript, which lags: it counts only once it has lasted. */
export type Activity = 'idle' | 'between-turns' | 'working' | 'dialog' | 'backgrounded';

type StatusFile = { status?: string; parkedJobId?: string; name?: string; statusUpdatedAt?: number };

/** Claude Code's own, undocumented, account of itself. */
export function statusPath(pid: number): string {
  return join(claudeConfigDir(), 'sessions', `${pid}.json`);
}

/** Only ever a veto: the screen has to agree before anything is typed. */
export function readActivity(client: Client): Activity {
  const { status, parkedJobId, statusUpdatedAt } = readStatusFile(client);
  const { handoff, entry } = client;
  if (parkedJobId) return 'backgrounded';
  if (status === 'waiting') return 'dialog';
  // A hook can run before the client has cleared its box or said that it is busy.
  if (entry?.heard && entry.stage === 'entered' && statusUpdatedAt && statusUpdatedAt === entry.statusStamp)
    return 'working';
  // A compaction leaves no row until it is over, and with a draft in the box it may not show on screen either.
  if (status === 'busy' && handoff?.phase.name === 'compacting') return 'working';
  // `shell` is idle with a command running in the background.
  if (status === 'idle' || status === 'shell') return 'idle';
  if (
    status === 'busy' &&
    statusUpdatedAt &&
    client.conversation &&
    lagsBehind(client.conversation.transcript, statusUpdatedAt)
  )
    return 'working';
  // `busy` outlasts the turn for as long as a background agent runs.
  return client.conversation && turnIsOver(client.conversation.transcript) ? 'between-turns' : 'working';
}

export function readStatusFile({ statusFile }: Client): StatusFile {
  return (statusFile && peekJson<StatusFile>(statusFile)) || {};
}
