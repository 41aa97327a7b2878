// The processes that give the watcher's texts to the client where it does not type them.
import { setTimeout as delay } from 'node:timers/promises';
import { refusedAfterEsc } from '../../claude/mod.ts';
import { SETTLE_MS } from '../../core/handoff/limits.ts';
import { handoffOf } from '../../core/handoff/machine.ts';
import type { Client } from '../../core/handoff/state.ts';
import { modMaySubmit } from '../../lib/config.ts';
import { identify, isRunning } from '../../lib/process.ts';
import { redact } from '../../lib/redact.ts';
import { clip, oneLine } from '../../lib/text.ts';
import { listenerPipe } from '../../submit/mod.ts';
import { ensureWatcher } from '../helpers.ts';
import type { ClientJournal } from '../journal.ts';
import { modCanSubmit } from '../requests.ts';

const POLL_MS = { hook: 250, mod: 10 };
const MAX_REFUSAL_LENGTH = 200;

/**
 * Runs as a background hook for the length of a handoff. If the continuation cannot be typed, this returns it, and
 * Claude Code starts a turn with it. The manifest starts it a second late, to keep it off a handoff's critical path.
 * It also revives the watcher if the MCP server is no longer there to.
 */
export function standBy(journal: ClientJournal): Promise<string | undefined> {
  // A headless client would wait for this hook, so the manifest does not even start it there.
  return awaitText(journal, 'hook', ({ settings }) => !settings.headless);
}

/** Returns the pipe for the mod's listener to read. */
export function noteListener(journal: ClientJournal, pid: number): string {
  // The line above the prompt comes through the pipe even when the route is off.
  if (modMaySubmit()) journal.dispatch({ type: 'started', helper: 'listener', process: identify(pid) });
  return listenerPipe(journal.folder);
}

/** The mod runs this when the watcher wakes it. In a headless client it does so whenever that is about to exit. */
export function takeForMod(journal: ClientJournal): Promise<string | undefined> {
  return awaitText(journal, 'mod', (client) => {
    if (!client.settings.headless) return performance.now() < SETTLE_MS;
    // With no turn to follow, a compaction would only take the place of the final answer.
    return modCanSubmit(client) && handoffOf(client)?.resume === true && !client.watcherStarts?.failing;
  });
}

/** The mod has not submitted the text that it took: Claude Code refused it, or else had begun a turn. */
export async function noteDeclined(journal: ClientJournal, refusal?: string): Promise<undefined> {
  const reason = refusal && clip(oneLine(await redact(refusal)), MAX_REFUSAL_LENGTH);
  const told = reason && `Claude Code refused Tidemark’s mod (${reason})`;
  journal.dispatch({ type: 'declined', refusal: told, afterEsc: refusedAfterEsc(refusal) });
}

async function awaitText(
  journal: ClientJournal,
  helper: keyof typeof POLL_MS,
  isWanted: (client: Client) => boolean,
): Promise<string | undefined> {
  const self = identify(process.pid);
  const goesOn = (client: Client): boolean => client.phase.name !== 'idle' && isWanted(client);
  if (!self || !goesOn(journal.read())) return undefined;
  journal.dispatch({ type: 'started', helper, process: self });
  for (; isRunning(journal.process); await delay(POLL_MS[helper])) {
    const client = journal.read();
    if (!goesOn(client) || client.helpers[helper]?.pid !== self.pid) return undefined;
    const [action] = journal.dispatch({ type: 'taken', process: self });
    if (action?.type === 'send') return action.text;
    ensureWatcher(journal);
  }
  return undefined;
}
