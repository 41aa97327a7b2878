import { setTimeout as delay } from 'node:timers/promises';
import { type Effect, schedulesPrompt } from '../../claude/hooks.ts';
import { toolsAreAllowed } from '../../claude/permissions.ts';
import { clientArgs } from '../../claude/settings.ts';
import { contentTokens } from '../../claude/transcript/usage.ts';
import { QUIET_MS } from '../../core/handoff/limits.ts';
import { handoffOf } from '../../core/handoff/machine.ts';
import { wantsTurnEnded } from '../../core/handoff/pending.ts';
import type { Client } from '../../core/handoff/state.ts';
import { isRunning } from '../../lib/process.ts';
import { lookAt, whyKeyboardIsTaken } from '../../submit/keyboard.ts';
import { readActivity } from '../activity.ts';
import { ensureWatcher } from '../helpers.ts';
import type { ClientJournal } from '../journal.ts';
import { ledgerPath } from '../ledger/store.ts';
import { modCanSubmit, whyCommandFails } from '../requests.ts';
import { commandFits } from '../submissions.ts';
import { adviseAtBatch, limitsOf, noteBarredTools, readingOf, safely } from '../watermark.ts';
import { type Hook, withDocsStep } from './hook-io.ts';

/** Claude Code writes its rows ten times a second, and later when it is busy. */
const FLUSH_PATIENCE_MS = 400;
const POLL_MS = 10;
const NOT_YET = { canSubmit: false };

let previous: { callId?: string; atMs: number } | undefined;

export async function onBatch(hook: Hook): Promise<Effect[]> {
  const { input, journal, config } = hook;
  if (schedulesPrompt(input)) journal.dispatch({ type: 'scheduled', active: true });
  const client = journal.read();
  if (client.settings.toolsBarred || input.permission_mode === 'plan') noteBarredTools(hook);
  const advice = config.mode === 'off' ? [] : await safely(() => advise(hook, client));
  // Once the agent has had notice, the advice may have begun a handoff.
  const pending = client.phase.name !== 'idle' || client.watermark?.cycle?.notice !== undefined;
  const effects = journal.dispatch({ type: 'batch', ...(pending ? await judgeTurnEnd(journal) : NOT_YET) });
  return effects.length > 0 ? [...withDocsStep(hook, effects), ...advice] : advice;
}

/** Whether the command could follow at once. It looks at the pane only if the turn is to be ended. */
async function judgeTurnEnd(journal: ClientJournal): Promise<{ canSubmit: boolean; heldUpBy?: string }> {
  if (wantsTurnEnded(journal.read().phase)) ensureWatcher(journal);
  const client = journal.read();
  const handoff = wantsTurnEnded(client.phase) && handoffOf(client);
  if (!handoff || !isRunning(client.helpers.watcher) || whyCommandFails(client, handoff.via)) return NOT_YET;
  // To tmux a moved mouse is a keystroke too. That must not put the handoff off until the turn's end.
  for (const deadline = performance.now() + QUIET_MS; ; await delay(250)) {
    const seen = await lookAt(journal);
    const { box } = seen;
    const taken = whyKeyboardIsTaken(seen, Date.now());
    if (box?.queued) break;
    const isHeld = handoff.offer || ['dialog', 'backgrounded'].includes(readActivity(client));
    if (!isHeld && modCanSubmit(client, seen.obstacle)) return { canSubmit: true };
    if (!box?.empty) return { canSubmit: false, heldUpBy: taken };
    if (!commandFits(client, handoff, box)) break;
    if (!taken) return { canSubmit: true };
    if (performance.now() > deadline) break;
  }
  return NOT_YET;
}

/** A quick tool finishes before its call is in the transcript, so what is missing there is estimated from the hook. */
async function advise(hook: Hook, known: Client): Promise<Effect[]> {
  const { journal, input, config } = hook;
  let client = known;
  const calls = input.tool_calls ?? [];
  let reading = readingOf(client);
  const isCounted = (callId = ''): boolean => reading?.countedCalls.includes(callId) === true;

  // With more than one batch missing there is nothing to estimate from. Near the tiers, that is worth a short wait.
  const deadlineMs = (previous?.atMs ?? -Infinity) + FLUSH_PATIENCE_MS;
  if (performance.now() < deadlineMs && client.phase.name === 'idle' && !isCounted(previous?.callId)) {
    const tiers = limitsOf(client, config.at)?.tiers;
    const isNear = (): boolean =>
      !reading || !tiers || (reading.tokens > tiers.checkpoint / 2 && reading.tokens < tiers.now);
    while (isNear() && !isCounted(previous?.callId) && performance.now() < deadlineMs) {
      await delay(POLL_MS);
      client = journal.read();
      reading = readingOf(client);
    }
  }
  previous = { callId: calls.at(-1)?.tool_use_id, atMs: performance.now() };

  const missing = calls.filter((call) => !isCounted(call.tool_use_id));
  const tokens = Math.round(
    missing.reduce((sum, call) => sum + contentTokens(call.tool_response), reading?.tokens ?? 0),
  );
  return adviseAtBatch(hook, client, reading && { ...reading, tokens });
}

/**
 * The continuation names the ledger's path, and an agent that opens it must not sit at a permission dialog all night.
 * Whoever may write the ledger may read it. Claude Code still applies the person's deny and ask rules.
 */
export function onRead({ input, conversation, journal }: Hook): Effect[] {
  const allowed =
    input.file_path === ledgerPath(conversation.session) &&
    toolsAreAllowed(conversation.project, undefined, undefined, clientArgs(journal.process.pid));
  return allowed ? [{ type: 'allow-call' }] : [];
}
