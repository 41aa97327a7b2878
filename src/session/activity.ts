import { readStatusFile } from '../claude/status-file.ts';
import { lagsBehind, turnIsOver } from '../claude/transcript/latest.ts';
import type { Live } from '../core/handoff/agent.ts';
import { CONFIRM_MS, elapsedMs } from '../core/handoff/limits.ts';
import { sentOf } from '../core/handoff/machine.ts';
import type { Client } from '../core/handoff/state.ts';
import { isRunning } from '../lib/process.ts';
import { clip, oneLine } from '../lib/text.ts';

/** `between-turns` is a guess from the transcript, which lags: it counts only once it has lasted. */
export type Activity = 'idle' | 'between-turns' | 'working' | 'dialog' | 'backgrounded';

/** Only ever a veto: the screen has to agree before anything is typed. */
export function readActivity(client: Client): Activity {
  // It says `busy` until it exits. Between two steps, the mod holds it up with its helper.
  if (client.settings.headless === 'hands-off') return isRunning(client.helpers.mod) ? 'idle' : 'working';
  const { status, parkedJobId, statusUpdatedAt } = readStatusFile(client.statusFile);
  const sent = sentOf(client);
  if (parkedJobId) return 'backgrounded';
  if (status === 'waiting') return 'dialog';
  // A hook can run before the client has cleared its box or said that it is busy.
  if (sent?.heard && statusUpdatedAt && statusUpdatedAt === sent.statusStamp) return 'working';
  // A compaction leaves no row until it is over, and with a draft in the box it may not show on screen either.
  if (status === 'busy' && client.phase.name === 'compacting') return 'working';
  // `shell` is idle with a command running in the background.
  if (status === 'idle' || status === 'shell') return 'idle';
  const transcript = client.conversation?.transcript;
  if (!transcript || (status === 'busy' && statusUpdatedAt && lagsBehind(transcript, statusUpdatedAt)))
    return 'working';
  // `busy` outlasts the turn for as long as a background agent runs.
  return turnIsOver(transcript) ? 'between-turns' : 'working';
}

/** Between a turn's last hook and its status file there is a moment in which the two disagree. */
export function readLive(client: Client, running: boolean): Live {
  const sinceMs = readStatusFile(client.statusFile).statusUpdatedAt;
  if (!running) return { activity: 'exited' };
  const activity = readActivity(client);
  if (activity === 'dialog') return { activity, sinceMs, dialog: describeDialog(client) };
  const justStopped = activity !== 'idle' || elapsedMs(sinceMs ?? 0, Date.now()) < CONFIRM_MS;
  const working = activity === 'working' || (client.turn.state === 'working' && justStopped);
  return { activity: working ? 'working' : 'idle', sinceMs };
}

export function describeDialog({ statusFile }: Client): string {
  const { waitingFor } = readStatusFile(statusFile);
  return `a dialog is open${waitingFor && waitingFor !== 'dialog open' ? ` (${clip(oneLine(waitingFor), 60)})` : ''}`;
}
