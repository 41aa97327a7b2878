import { type Boundary, findBoundary } from '../claude/boundaries.ts';
import { type Effect, isHeadless } from '../claude/hooks.ts';
import { HANDOFF_RULES, toolsAreAllowed, whyCannotType } from '../claude/permissions.ts';
import * as claude from '../claude/settings.ts';
import { bookmarkAtEnd, readMilestones } from '../claude/transcript/milestones.ts';
import { textOf } from '../claude/transcript/rows.ts';
import { growthSince, type Occupancy, readOccupancy } from '../claude/transcript/usage.ts';
import { MIN_GROWTH_TOKENS } from '../core/handoff/limits.ts';
import type { Client } from '../core/handoff/state.ts';
import { predictSummary } from '../core/summary.ts';
import { goodMoment } from '../core/texts/commands.ts';
import { type AgentAction, nudge, readingLine, wrapUpAsk } from '../core/texts/nudges.ts';
import {
  type Assessment,
  adviseMidTurn,
  assess,
  findLimits,
  handoffIsUnderWay,
  holdThreshold,
  watermarkOf,
  wrapUpIsDue,
} from '../core/watermark/advice.ts';
import { type Limits, settingsKey } from '../core/watermark/ceiling.ts';
import type { Watermark } from '../core/watermark/state.ts';
import type { At } from '../lib/config-schema.ts';
import { orLog, orLogSync } from '../lib/log.ts';
import { readCeilingSamples } from './flight-log/samples.ts';
import { recordHeadroom } from './flight-log/write.ts';
import { serverIsRunning } from './helpers.ts';
import type { Hook } from './hooks/hook-io.ts';
import type { ClientJournal } from './journal.ts';
import { describeRequest, whyCommandFails, whyNeverSubmits } from './requests.ts';

const [CHECKPOINT_TOOL, READY_TOOL] = HANDOFF_RULES;

let windowsAtLaunch: string | undefined;

export function adviseAtPrompt(hook: Hook, { endsDay }: { endsDay: boolean }): Effect[] {
  const client = hook.journal.read();
  const reading = readingOf(client);
  return withAssessment(hook, client, reading, (found) => {
    const { watermark, limits } = found;
    watermark.endingDay = endsDay || undefined;
    const armed = hook.config.mode !== 'off' && !client.paused;
    // With a threshold of the person's, the ceiling would promise room that the context is not going to use.
    const ceilingTokens = armed && (watermark.at ?? hook.config.at) ? undefined : limits?.ceiling.tokens;
    // A nudge opens with the reading itself.
    const text =
      adviseAgent(hook, client, found, 0).text ??
      readingLine(reading, ceilingTokens, armed ? limits?.tiers.boundary : undefined);
    return [{ type: 'tell-agent', text }];
  });
}

export function adviseAtBatch(hook: Hook, client: Client, reading: Occupancy | undefined): Effect[] {
  const calls = (hook.input.tool_calls ?? []).map(({ tool_name, tool_input, tool_response }) => ({
    name: tool_name,
    input: tool_input ?? {},
    output: textOf(tool_response),
  }));
  const called = (tool?: string): boolean => calls.some(({ name }) => name === tool);
  let overdue = false;
  const effects = withAssessment(hook, client, reading, (found) => {
    const { watermark, level } = found;
    const { work, boundary } = findBoundary(watermark.work ?? {}, calls);
    watermark.work = work;
    // Where Tidemark does not type, a checkpoint is all that the wrap-up would ask for.
    const signalled = called(READY_TOOL) || (called(CHECKPOINT_TOOL) && findAgentAction(hook) !== 'handoff');
    if (signalled && level && level.tokens >= level.tiers.boundary)
      watermark.cycle = { ...watermark.cycle, wrappedUpAtTokens: level.tokens };
    const advice = signalled ? {} : adviseAgent(hook, client, found, 1, boundary);
    overdue = advice.overdue === true;
    return advice.text ? [{ type: 'tell-agent', text: advice.text }] : [];
  });
  if (overdue) hook.journal.dispatch({ type: 'overdue', ...describeRequest(client, true, 'compact') });
  return effects;
}

/** `mayAsk` is false when the turn's end is the person's to answer. */
export function adviseAtStop(hook: Hook, { mayAsk }: { mayAsk: boolean }): Effect[] {
  const { journal, config } = hook;
  const client = journal.read();
  return withAssessment(hook, client, readingOf(client), ({ watermark, level }) => {
    const wanted =
      mayAsk && config.wrapUp && config.mode !== 'off' && !client.paused && !watermark.endingDay && !isHeadless();
    if (!wanted || !level || !wrapUpIsDue(watermark.cycle ?? {}, level) || isTooSoon(client)) return [];
    watermark.cycle = { ...watermark.cycle, wrappedUpAtTokens: level.tokens };
    const action = findAgentAction(hook);
    if (action === 'ledger') return [];
    if (action === 'no-tools') return [{ type: 'tell-person', text: goodMoment(level.tokens) }];
    journal.dispatch({ type: 'wrap-up-asked' });
    return [{ type: 'tell-agent', text: wrapUpAsk(level, action, config.updateDocs) }];
  });
}

/** The watermark is advice. Its failure must not cost the state machine's answer to the same hook. */
export async function safely(advise: () => Effect[] | Promise<Effect[]>): Promise<Effect[]> {
  return (await orLog('the watermark', advise)) ?? [];
}

/** A compaction's boundary row comes a moment after its hooks. Until then the transcript shows the old context. */
export function readingOf({ conversation, watermark }: Client): Occupancy | undefined {
  const reading = conversation && readOccupancy(conversation.transcript);
  return (reading?.measuredAtMs ?? Infinity) > (watermark?.compaction?.atMs ?? 0) ? reading : undefined;
}

export function limitsOf(client: Client, configuredAt?: At): Limits | undefined {
  return findLimits(client, readCeilingSamples(), configuredAt);
}

/** What the agent can do about a full context without meeting a dialog or a refusal. */
export function findAgentAction(hook: Hook): AgentAction {
  const { journal, conversation, input, config } = hook;
  const client = journal.read();
  const setup = setupOf(hook);
  const callable =
    serverIsRunning(client) &&
    // Plan mode puts a dialog before any tool that writes, whatever the rules allow.
    input.permission_mode !== 'plan' &&
    toolsAreAllowed(conversation.project, input.permission_mode, undefined, setup.args);
  if (!callable) return 'no-tools';
  if (client.paused || isLeftAlone(client) || whyCommandFails(client, config.via)) return 'ledger';
  return whyNeverSubmits(client) || whyCannotType(setup) ? config.via : 'handoff';
}

/** For `tidemark now`, which runs outside the client and cannot see its permissions. */
export function noteBarredTools(hook: Hook): void {
  hook.journal.dispatch({ type: 'configured', settings: { toolsBarred: findAgentAction(hook) === 'no-tools' } });
}

export function updateWatermark(journal: ClientJournal, changes: Watermark): void {
  const client = journal.read();
  journal.dispatch({ type: 'measured', watermark: { ...watermarkOf(client), ...changes } }, client);
}

export function noteCompaction({ journal, conversation }: Hook): Effect[] {
  // Of two with no answer between them, the first may be the only real one.
  const bookmark = watermarkOf(journal.read()).compaction?.bookmark ?? bookmarkAtEnd(conversation.transcript);
  updateWatermark(journal, { compaction: { bookmark, atMs: Date.now() } });
  return [];
}

export function noteSavedWindows(journal: ClientJournal): void {
  windowsAtLaunch ??= claude.savedWindows(claude.clientArgs(journal.process.pid));
  if (windowsAtLaunch !== undefined && journal.read().watermark?.savedAtLaunch === undefined)
    updateWatermark(journal, { savedAtLaunch: windowsAtLaunch });
}

/** The compaction settings now in force, as `settingsKey` writes them. */
export function readSettingsKey(hook: Hook, { model, savedAtLaunch }: Watermark): string {
  const current = hook.input.model ?? model ?? hook.journal.read().settings.model;
  return settingsKey(claude.compactionSettingsNow(setupOf(hook), current, savedAtLaunch));
}

function setupOf({ journal, conversation, input }: Hook): claude.ClientSetup {
  const rereadLegacy = input.hook_event_name === 'UserPromptSubmit';
  return claude.readClientSetup(journal.process.pid, conversation.project, { rereadLegacy });
}

/** Assesses a reading and saves the watermark, with what `advise` has noted in it. */
function withAssessment(
  hook: Hook,
  client: Client,
  reading: Occupancy | undefined,
  advise: (found: Assessment) => Effect[],
): Effect[] {
  const { journal, conversation, input, config } = hook;
  const { compaction, savedAtLaunch } = watermarkOf(client);
  // On some releases a subagent's compaction fires the same hooks, so the transcript decides.
  const since = reading && compaction && readMilestones(conversation.transcript, compaction.bookmark, compaction.atMs);
  const found = assess(client, config, {
    reading,
    samples: readCeilingSamples(),
    // A release that reports the window does so with every tool call and Stop, but not with a prompt.
    windowReported:
      input.hook_event_name === 'UserPromptSubmit' ? undefined : Boolean(input.context_window?.context_window_size),
    compacted: since?.milestones.some(({ kind }) => kind === 'boundary') ?? false,
    settingsFor: (model) => readSettingsKey(hook, { model, savedAtLaunch }),
    guessWindow: (model, switched) => claude.guessWindow(setupOf(hook), model, { switched }),
  });
  const { watermark, limits, raisedByTokens: tokens, warnings } = found;
  const contextWindow = limits?.contextWindow;
  journal.dispatch({ type: 'configured', settings: { contextWindow } }, client);
  if (tokens) {
    const { model, version, settings } = watermark;
    const { session, project } = conversation;
    const headroom = { session, project, model, version, settings, contextWindow, tokens };
    orLogSync('raising the ceiling', () => recordHeadroom(headroom));
  }
  const effects = advise(found);
  journal.dispatch({ type: 'measured', watermark }, client);
  return [...effects, ...warnings.map((text): Effect => ({ type: 'tell-person', text }))];
}

type Advice = { text?: string; overdue?: boolean };

/** Notes the nudge in the watermark, so that it is sent once. */
function adviseAgent(
  hook: Hook,
  client: Client,
  { watermark, level }: Assessment,
  batches: number,
  boundary?: Boundary,
): Advice {
  const { mode, updateDocs } = hook.config;
  if (!level || mode === 'off' || handoffIsUnderWay(client) || watermark.endingDay) return {};
  const occasion = { atBoundary: boundary !== undefined, tooSoon: (): boolean => isTooSoon(client) };
  const due = adviseMidTurn(watermark.cycle ?? {}, level, occasion);
  const mayForce = (): boolean => mayForceHandoff(hook, client);
  const { cycle, step } = holdThreshold(due.cycle, level, { batches, updatesDocs: updateDocs, mayForce });
  watermark.cycle = cycle;
  if (step === 'overdue') return { overdue: true };
  const notice = step === 'notice';
  const tier = notice ? 'now' : due.tier;
  if (!tier && !due.flagsBoundary) return {};
  const action = findAgentAction(hook);
  const prospect = { action, instant: action === 'handoff' && isInstant(client), docs: updateDocs };
  return { text: nudge(level, { tier, notice, boundary: due.flagsBoundary ? boundary : undefined }, prospect) };
}

/** An agent that is wrapping up has finished its task, so it must not be stopped and resumed. */
function mayForceHandoff(hook: Hook, client: Client): boolean {
  const { phase, paused } = client;
  if (hook.config.mode !== 'auto' || paused || isLeftAlone(client) || phase.name !== 'idle' || phase.wrapUpAsked)
    return false;
  const obstacle = whyNeverSubmits(client) ?? whyCommandFails(client, 'compact') ?? whyCannotType(setupOf(hook));
  return !obstacle && !isTooSoon(client);
}

/** In `ask` mode a handoff waits for the person, and a /clear starts a new conversation. */
function isInstant({ settings }: Client): boolean {
  const { mode, via, mod } = settings;
  return mode === 'auto' && via === 'compact' && mod === 'loaded' && predictSummary(settings).skipped;
}

function isLeftAlone(client: Client): boolean {
  return isHeadless() && (client.settings.headless !== 'hands-off' || whyNeverSubmits(client) !== undefined);
}

function isTooSoon({ lastAttemptAtMs, conversation }: Client): boolean {
  if (lastAttemptAtMs === undefined || !conversation) return false;
  return growthSince(conversation.transcript, lastAttemptAtMs) < MIN_GROWTH_TOKENS;
}
