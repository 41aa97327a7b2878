import { QUESTION_WAITS, stoppedOnError } from '../texts/handoff.ts';
import { agent, alertOnStop, setTurn } from './agent.ts';
import { asking } from './asking.ts';
import { compacting } from './compacting.ts';
import type { Action, Event, EventOf, EventType, Transitions } from './events.ts';
import { idle } from './idle.ts';
import { MAX_WRAP_UP_BATCHES } from './limits.ts';
import { awaitsBoundary, noteLanding, raiseAlarm, report, reportLanding, warn } from './outcomes.ts';
import { recovering } from './recovering.ts';
import { resuming } from './resuming.ts';
import { signalled } from './signalled.ts';
import type { Client, Handoff, Phase, PhaseName, Sent } from './state.ts';
import { waiting } from './waiting.ts';

const SERVER_LOST =
  'Tidemark’s MCP server is not running, so the agent cannot signal. Ledgers, recording and `tidemark now` still work. Reconnect it with /mcp.';
const WATCHER_FAILING =
  'Tidemark’s watcher keeps crashing at start-up, so there are no handoffs. Ledgers still work. Run: tidemark doctor';

const PHASES: Record<PhaseName, object> = { idle, asking, signalled, waiting, compacting, resuming, recovering };

export function initialClient(): Client {
  return {
    serial: 0,
    settings: {},
    helpers: {},
    attachedAtMs: 0,
    bookmark: { offset: 0 },
    inputs: { ours: 0, others: 0 },
    turn: { state: 'finished', sinceMs: 0 },
    phase: { name: 'idle', sinceMs: 0 },
    failuresInRow: 0,
    toAgent: [],
    toPerson: [],
    outbox: [],
  };
}

/** The state machine: first the agent's own state, then the phase's transition, then what holds in every phase.
 * No change gives back the very same state. */
export function step(before: Client, event: Event): { state: Client; actions: Action[] } {
  if (isStale(before, event)) return { state: before, actions: [] };
  if (event.type === 'declined') return decline(before, event);
  const saved = JSON.stringify(before);
  const client: Client = JSON.parse(saved);
  const { phase } = client;
  // A turn that is about to be held has not stopped.
  const held = event.type === 'stop' && client.brokenPromise && !event.error && !event.askedQuestion;
  const tables: { [Type in EventType]?: unknown }[] = held ? [everyPhase] : [agent, PHASES[phase.name], everyPhase];
  const actions = tables.flatMap((transitions) => {
    const transition = transitions[event.type] as ((...args: [Client, Event, Phase]) => Action[]) | undefined;
    return transition?.(client, event, phase) ?? [];
  });
  const has = (wanted: Action['type']): boolean => actions.some(({ type }) => type === wanted);
  if (has('hold-turn')) setTurn(client, 'working', event.atMs);
  if (has('end-turn')) setTurn(client, 'cut-short', event.atMs);
  else actions.push(...takeMessages(client, event));
  if (JSON.stringify(client) === saved) return { state: before, actions };
  client.serial += 1;
  return { state: client, actions };
}

export function handoffOf({ phase }: Client): Handoff | undefined {
  return 'handoff' in phase ? phase.handoff : undefined;
}

export function sentOf({ phase }: Client): Sent | undefined {
  return 'sent' in phase ? phase.sent : undefined;
}

/** To a phase this is a text that was not sent, provided that it is the one which the mod took. */
function decline(client: Client, { atMs, refusal, afterEsc }: EventOf<'declined'>): ReturnType<typeof step> {
  const sent = sentOf(client);
  if (sent?.route !== 'mod' || sent.text || sent.heard) return { state: client, actions: [] };
  // An Esc that came too late for the compaction still stops the continuation, so no other route may send it.
  const interrupted = afterEsc && client.phase.name === 'resuming' && !client.phase.setback;
  return step({ ...client, modRefused: refusal }, { type: interrupted ? 'interrupted' : 'not-sent', atMs });
}

function isStale(client: Client, event: Event): boolean {
  // A /compact that fails fires the same hook as a turn that fails.
  if (event.type === 'stop' && event.error && client.compacting) return true;
  if (event.type === 'attached') return client.conversation?.session === event.conversation.session && !event.resumed;
  if (event.type === 'boundary')
    return client.landing?.boundaryUuid === event.uuid || event.writtenAtMs <= (client.boundaryAtMs ?? 0);
  return event.basis !== undefined && event.basis !== client.serial;
}

/** Messages wait for a hook whose answer can carry them. */
function takeMessages(client: Client, event: Event): Action[] {
  const reachesAgent = event.type === 'batch' || (event.type === 'prompt' && event.seenBy === 'hook');
  if (!reachesAgent && event.type !== 'stop') return [];
  if (reachesAgent) client.brokenPromise = undefined;
  return [
    ...(reachesAgent ? client.toAgent.splice(0) : []).map((text): Action => ({ type: 'tell-agent', text })),
    ...client.toPerson.splice(0).map((text): Action => ({ type: 'tell-person', text })),
  ];
}

/** `phase` is the one in which the event arrived. */
const everyPhase: Transitions<PhaseName> = {
  attached(client, { atMs, statusFile, pane, conversation, bookmark, cleared }): Action[] {
    const from = cleared && client.expectsClear ? client.conversation : undefined;
    client.inputs[from ? 'ours' : 'others'] += 1;
    if (!from)
      Object.assign(client, { paused: undefined, alarm: undefined, lastAttemptAtMs: undefined, failuresInRow: 0 });
    Object.assign(client, { statusFile, pane, conversation, bookmark, attachedAtMs: atMs, toAgent: [] });
    for (const key of ['landing', 'restored', 'expectsClear', 'scheduled', 'brokenPromise', 'modRefused'] as const)
      delete client[key];
    return from ? [{ type: 'carry-ledgers', from }] : [];
  },

  moved(client, { conversation }): undefined {
    client.conversation = conversation;
  },

  configured(client, { settings }): undefined {
    // JSON leaves out what is not known, so that it does not replace what is.
    Object.assign(client.settings, JSON.parse(JSON.stringify(settings)));
  },

  measured(client, { watermark }): undefined {
    client.watermark = watermark;
  },

  scheduled(client, { active }): undefined {
    client.scheduled = active;
  },

  started(client, { atMs, helper, process, replaces }): undefined {
    // Of several watchers started at once for the same dead one, the first to be written down wins.
    if (helper === 'watcher' && client.helpers.watcher?.pid !== replaces?.pid) return;
    client.helpers[helper] = process;
    if (helper === 'watcher')
      client.watcherStarts = { ...client.watcherStarts, count: (client.watcherStarts?.count ?? 0) + 1, lastAtMs: atMs };
    if (helper !== 'server') return;
    client.serverLost = undefined;
    client.toPerson = client.toPerson.filter((text) => text !== SERVER_LOST);
  },

  'watcher-settled'(client): undefined {
    client.watcherStarts = undefined;
    client.toPerson = client.toPerson.filter((text) => text !== WATCHER_FAILING);
  },

  'watcher-failing'(client): Action[] {
    if (!client.watcherStarts || client.watcherStarts.failing) return [];
    client.watcherStarts.failing = true;
    client.toPerson.push(WATCHER_FAILING);
    return [{ type: 'alert', reason: WATCHER_FAILING }];
  },

  'server-lost'(client, { atMs }): undefined {
    if (client.serverLost) return;
    client.serverLost = true;
    warn(client, SERVER_LOST, atMs);
  },

  reported(client, { serial }): undefined {
    client.outbox = client.outbox.filter((item) => item.serial > serial);
  },

  cancel(client, _event, phase): undefined {
    // A /clear that is already sent must still find its ledger.
    client.expectsClear = (phase.name === 'compacting' && phase.sent && phase.handoff.via === 'clear') || undefined;
  },

  pause(client): undefined {
    client.paused = 'the person paused handoffs';
  },

  resume(client): undefined {
    Object.assign(client, { paused: undefined, alarm: undefined, failuresInRow: 0 });
  },

  prompt(client, { from, seenBy }): undefined {
    if (seenBy === 'hook') client.inputs[from === 'tidemark' ? 'ours' : 'others'] += 1;
    if (from === 'person') Object.assign(client, { alarm: undefined, expectsClear: undefined, modRefused: undefined });
  },

  batch(client, _event, phase): undefined {
    if (phase.name === 'idle' && phase.wrapUpAsked && ++phase.wrapUpAsked.batchesSince > MAX_WRAP_UP_BATCHES)
      phase.wrapUpAsked = undefined;
    if (!client.paused && !handoffOf(client)?.askedQuestion) client.alarm = undefined;
  },

  stop(client, { atMs, askedQuestion, error }): Action[] {
    const id = client.brokenPromise;
    if (!id) return [];
    client.brokenPromise = undefined;
    if (!error && !askedQuestion) return [{ type: 'hold-turn', text: client.toAgent.splice(0).join('\n') }];
    if (!error) raiseAlarm(client, id, QUESTION_WAITS, atMs);
    else if (client.phase.name === 'idle') alertOnStop(client, stoppedOnError(error.reason), atMs);
    return [];
  },

  'compaction-began'(client): undefined {
    client.inputs[client.phase.name === 'compacting' && client.phase.sent ? 'ours' : 'others'] += 1;
  },

  restored(client, { ledger }): undefined {
    client.restored = ledger;
  },

  boundary(client, { atMs, uuid, writtenAtMs }): undefined {
    const landing = awaitsBoundary(client) ? client.landing : noteLanding(client, atMs);
    landing.boundaryUuid = uuid;
    client.boundaryAtMs = writtenAtMs;
    reportLanding(client, atMs);
  },

  taken(client, { process }): Action[] {
    const sent = sentOf(client);
    if (!sent?.text || sent.route === 'pane' || client.helpers[sent.route]?.pid !== process.pid) return [];
    const { text } = sent;
    sent.text = undefined;
    return [{ type: 'send', text }];
  },

  wait(client, { atMs, reason, stalled }): undefined {
    const id = client.phase.name === 'recovering' ? client.stop?.id : handoffOf(client)?.id;
    if (!id) return;
    client.phase.wait = reason === undefined ? undefined : { reason, stalled };
    if (reason) report(client, { kind: 'wait', atMs, id, reason, stalled });
  },
};
