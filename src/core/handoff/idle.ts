import { checkpointWanted, stoppedOnError } from '../texts/handoff.ts';
import { alertOnStop } from './agent.ts';
import type { Action, EventOf, Request, Transitions } from './events.ts';
import * as limits from './limits.ts';
import { enter, warn } from './outcomes.ts';
import type { ApiError, Client, Handoff, Stop } from './state.ts';

/** No handoff is pending. */
export const idle = {
  ready(client, event, { wrapUpAsked }): Action[] {
    const reason = whyNotNow(client, event);
    if (reason) return [{ type: 'refuse', reason }];
    const handoff = { ...newHandoff(event, event.atMs), agentFinished: wrapUpAsked !== undefined };
    return refuseCommand(client, event) ?? acceptReady(client, event, handoff);
  },

  now(client, event): Action[] {
    const { atMs, order, working, commandFails } = event;
    const refusal = refuseCommand(client, event);
    if (refusal && !commandFails && working && !order.skipLedger) client.toAgent.push(checkpointWanted);
    if (refusal) return refusal;
    const handoff = { ...newHandoff(event, event.atMs), order, resume: order.keepGoing, agentFinished: !working };
    enter(client, order.skipLedger ? { name: 'waiting', handoff } : { name: 'asking', handoff, ask: 'due' }, atMs);
    return [{ type: 'accept', resume: order.keepGoing }];
  },

  attached(client, { atMs }): undefined {
    enter(client, { name: 'idle' }, atMs);
  },

  prompt(client, { atMs, from }, phase): undefined {
    phase.wrapUpAsked = undefined;
    if (from === 'person') enter(client, { name: 'idle' }, atMs);
  },

  stop(client, { atMs, error, recovery }, phase): undefined {
    const { resumedBy } = phase;
    Object.assign(phase, { resumedBy: undefined, wrapUpAsked: undefined });
    if (!error || !client.stop) return;
    // A usage limit ends by itself.
    if (error.kind === 'limit') client.stop.needsPerson = undefined;
    if (recovery && !client.paused && error.kind !== 'final') startRecovery(client, client.stop, error, recovery, atMs);
    else if (client.stop.needsPerson && (resumedBy || client.stop.tries > 0))
      alertOnStop(client, stoppedOnError(error.reason), atMs);
  },

  overdue(client, event): undefined {
    if (client.paused || event.cannotSubmit || event.commandFails) return;
    const handoff = { ...newHandoff(event, event.atMs), via: 'compact' as const, forced: 'threshold' as const };
    enter(client, { name: 'waiting', handoff: { ...handoff, awaitsStop: true } }, event.atMs);
  },

  'wrap-up-asked'(_client, _event, phase): undefined {
    phase.wrapUpAsked = { batchesSince: 0 };
  },

  'day-ended'(_client, _event, phase): undefined {
    phase.wrapUpAsked = undefined;
  },

  boundary(_client, _event, phase): undefined {
    phase.wrapUpAsked = undefined;
  },

  'draft-wanted'(_client, { text }, phase): undefined {
    phase.draft = { text };
  },

  sending(_client, _event, { draft }): Action[] {
    if (!draft) return [];
    draft.placed = true;
    return [{ type: 'send' }];
  },

  'not-sent'(_client, _event, { draft }): undefined {
    if (draft) draft.placed = undefined;
  },
} satisfies Transitions<'idle'>;

/** For a new request, and for one that the agent renews with a newer ledger. */
export function acceptReady(client: Client, event: EventOf<'ready'>, handoff: Handoff): Action[] {
  const { atMs, working, focus, via, next } = event;
  // A goal or a schedule may have begun since the request was first made.
  if (via === 'compact') handoff.via = 'compact';
  client.brokenPromise = undefined;
  Object.assign(handoff, {
    forced: undefined,
    focus,
    renewedAtMs: atMs,
    awaitsStop: working,
    resume: wantsResume(handoff, next),
  });
  handoff.promised = handoff.resume && !event.heldUp;
  client.phase = { name: working ? 'signalled' : 'waiting', handoff, sinceMs: atMs };
  return [{ type: 'accept', resume: handoff.resume }];
}

/** The refusal, if Tidemark cannot run the command. Unless it would fail for anyone, the person can type it. */
export function refuseCommand(client: Client, event: EventOf<'ready' | 'now'>): Action[] | undefined {
  const { type, atMs, via, commandFails, cannotSubmit } = event;
  if (commandFails && type === 'ready') warn(client, `No handoff: ${commandFails}.`, atMs);
  if (commandFails) return [{ type: 'refuse', reason: commandFails }];
  if (!cannotSubmit) return undefined;
  if (via === 'clear') client.expectsClear = true;
  return [{ type: 'refuse', reason: cannotSubmit, byHand: via }];
}

/** Each way is bounded, so that no failure spends tokens for ever. */
function startRecovery(client: Client, stop: Stop, error: ApiError, request: Request, atMs: number): undefined {
  const giveUp = (why: string): undefined =>
    alertOnStop(client, `Recovery was given up: ${why}. Send the agent a prompt.`, atMs);
  if (error.kind === 'full-context') {
    const count = (client.fullContexts?.count ?? 0) + 1;
    const obstacle =
      count > limits.MAX_FULL_CONTEXTS ? 'it fills again at once' : (request.commandFails ?? request.cannotSubmit);
    if (obstacle) return giveUp(`the context is full, and ${obstacle}`);
    client.fullContexts = { count, batchesSince: 0 };
    stop.tries += 1;
    const forced = { via: 'compact', forced: 'full-context', resume: true, endedTurn: true } as const;
    return enter(client, { name: 'waiting', handoff: { ...newHandoff(request, atMs), ...forced } }, atMs);
  }
  const retryAtMs = atMs + Math.min(limits.FIRST_RETRY_MS * 2 ** stop.tries, limits.MAX_RETRY_INTERVAL_MS);
  if (error.kind === 'limit' ? stop.tries >= limits.MAX_TRIES : retryAtMs - stop.sinceMs > limits.RECOVERY_LIFE_MS)
    return giveUp(`${error.reason}, still after ${stop.tries} tries`);
  const notBeforeMs = error.resetAtMs ? Math.max(retryAtMs, error.resetAtMs + limits.RESET_MARGIN_MS) : retryAtMs;
  enter(client, { name: 'recovering', notBeforeMs }, atMs);
}

function newHandoff({ id, via, offer }: Request, atMs: number): Handoff {
  const progress = { resume: false, endedTurn: false, agentFinished: false, awaitsStop: false, asks: 0, tries: 0 };
  return { id, via, offer, requestedAtMs: atMs, ...progress };
}

function whyNotNow({ paused }: Client, { growthTokens }: EventOf<'ready'>): string | undefined {
  if (paused) return `Tidemark is paused: ${paused}`;
  if (growthTokens === undefined || growthTokens >= limits.MIN_GROWTH_TOKENS) return undefined;
  const grown = Math.max(0, Math.floor(growthTokens / 1000));
  return `the context has grown by only ${grown}k tokens since the last attempt, and a handoff needs ${limits.MIN_GROWTH_TOKENS / 1000}k`;
}

function wantsResume({ order, agentFinished, askedQuestion, resume }: Handoff, next?: 'continue' | 'wait'): boolean {
  if (order?.keepGoing) return true;
  if (askedQuestion || (order && agentFinished && !resume)) return false;
  return next ? next === 'continue' : resume || !agentFinished;
}
