import { setTimeout as delay } from 'node:timers/promises';
import type { ClientJournal } from '../handoff/client.ts';
import { continuationFor } from '../handoff/lines.ts';
import { ensureWatcher } from '../handoff/revive.ts';
import { loadConfig } from '../store/config.ts';
import { identify, isRunning } from '../store/process.ts';

const POLL_MS = 250;

/**
 * Runs as a background hook for the length of a handoff. If the continuation cannot be typed, this returns it, and
 * Claude Code starts a turn with it. The manifest starts it a second late, to keep it off a handoff's critical path.
 * It also revives the watcher if the MCP server is no longer there to.
 */
export async function standBy(journal: ClientJournal): Promise<string | undefined> {
  const self = identify(process.pid);
  if (!self) return undefined;
  journal.dispatch({ type: 'standby-started', process: self });
  for (; isRunning(journal.process); await delay(POLL_MS)) {
    const { handoff, standby, conversation } = journal.read();
    if (!handoff || !conversation || standby?.pid !== self.pid) return undefined;
    const [wake] = journal.dispatch({ type: 'woken', process: self });
    if (wake?.type === 'wake')
      return continuationFor(conversation, wake.setback, await loadConfig(conversation.project));
    ensureWatcher(journal);
  }
  return undefined;
}
