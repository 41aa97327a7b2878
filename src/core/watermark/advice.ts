import type { Config } from '../../lib/config.ts';
import type { At } from '../../lib/config-schema.ts';
import { MAX_WRAP_UP_BATCHES, MIN_GROWTH_TOKENS } from '../handoff/limits.ts';
import type { Client } from '../handoff/state.ts';
import { aboveWindow, thresholdHeld } from '../texts/commands.ts';
import type { Reading } from '../texts/nudges.ts';
import type { Limits } from './ceiling.ts';
import { LARGE_WINDOW, learnCeiling, type Sample, settingsFromKey, type Tiers, tierLevels } from './ceiling.ts';
import type { Cycle, Watermark } from './state.ts';

const TIER_NAMES = ['checkpoint', 'boundary', 'now'] as const;
type Tier = (typeof TIER_NAMES)[number];

type Level = Reading & { ceilingTokens: number; tiers: Tiers };

/** What the transcript says of the context. `measuredTokens` is the last request's size, with no estimate added. */
type Measured = Reading & { measuredTokens: number; measuredAtMs?: number; model?: string; version?: string };

/** What one hook has found out. */
type Observation = {
  reading?: Measured;
  samples: Sample[];
  /** Whether this hook was told the window. Undefined for a hook that never is. */
  windowReported?: boolean;
  /** The transcript shows a compaction since the last reading. */
  compacted: boolean;
  settingsFor(model?: string): string;
  guessWindow(model: string, switched: boolean): number;
};

export type Assessment = {
  watermark: Watermark;
  limits?: Limits;
  /** Absent when the reading or the window is unknown. */
  level?: Level;
  /** Requests succeeded above the ceiling up to this size, which has just raised it. */
  raisedByTokens?: number;
  /** For the person. */
  warnings: string[];
};

/** Shares of the ceiling by which the context must grow before the same thing is said again. */
const BOUNDARY_GAP = 0.05;
const WRAP_UP_GAP = 0.1;
/** A reading is part estimate, so a nudge is re-armed only once the reading is well below it. */
const HYSTERESIS = 1.1;
/** Batches of tool calls after the last nudge: enough to finish an edit and check it. */
const GRACE_BATCHES = 5;

/** A copy of what the watermark remembers, without what belonged to an earlier conversation. */
export function watermarkOf({ watermark = {}, conversation }: Client): Watermark {
  if (watermark.session === conversation?.session) return { ...watermark };
  const { settings, guessesWindow, model, version, at, warned } = watermark;
  return { settings, guessesWindow, model, version, at, warned, session: conversation?.session };
}

/** Undefined until the window is known, which on most releases is with the first answer. */
export function findLimits(
  client: Pick<Client, 'settings' | 'watermark'>,
  samples: Sample[],
  configuredAt?: At,
  succeededTokens?: number[],
): Limits | undefined {
  const { contextWindow, model: startModel, ceiling: reported } = client.settings;
  const { watermark = {} } = client;
  if (!contextWindow) return undefined;
  const { model = startModel, version, at = configuredAt } = watermark;
  const settings = settingsFromKey(watermark.settings);
  // A report for another window is from before a change of model, or is overruled by the person's `contextWindow`.
  const reportedTokens = reported?.contextWindow === contextWindow ? reported.tokens : undefined;
  const ceiling = learnCeiling(samples, { model, version, contextWindow, settings, reportedTokens, succeededTokens });
  return { contextWindow, ceiling, tiers: tierLevels(ceiling.tokens, contextWindow, at) };
}

/** Brings the watermark up to date with one reading: the model, the window, a compaction, and the ceiling. */
export function assess(client: Client, config: Config, seen: Observation): Assessment {
  const { reading } = seen;
  // A resumed conversation's last answer may be from another model or release.
  const current = (reading?.measuredAtMs ?? Infinity) > client.attachedAtMs ? reading : undefined;
  const watermark = watermarkOf(client);
  watermark.settings = seen.settingsFor((current ?? watermark).model ?? client.settings.model);
  if (seen.windowReported !== undefined) watermark.guessesWindow = !seen.windowReported;
  const settings = { ...client.settings };
  if (!config.contextWindow && watermark.guessesWindow) settings.contextWindow = windowOf(client, seen, current);
  if (seen.compacted) Object.assign(watermark, { cycle: undefined, endingDay: undefined });
  if (reading) watermark.compaction = undefined;
  if (current) Object.assign(watermark, { model: current.model, version: current.version });

  const succeeded = reading && [watermark.cycle?.overshootTokens ?? 0, reading.measuredTokens];
  const limits = findLimits({ settings, watermark }, seen.samples, config.at, succeeded);
  if (!limits || !reading) return { watermark, limits, warnings: [] };
  const { ceiling, tiers } = limits;
  const level = { tokens: reading.tokens, estimated: reading.estimated, ceilingTokens: ceiling.tokens, tiers };
  watermark.cycle = rearm(watermark.cycle ?? {}, level);
  const raisedByTokens = ceiling.source === 'raised' ? Math.max(...(succeeded ?? [])) : undefined;
  if (raisedByTokens) watermark.cycle.overshootTokens = undefined;
  else if (current && current.measuredTokens > ceiling.tokens)
    watermark.cycle.overshootTokens ??= current.measuredTokens;

  const due = config.mode === 'off' ? [] : findWarnings(client, reading, limits);
  const news = due.filter(({ key }) => !watermark.warned?.includes(key));
  if (news.length > 0) watermark.warned = [...(watermark.warned ?? []), ...news.map(({ key }) => key)];
  return { watermark, limits, level, raisedByTokens, warnings: news.map(({ text }) => text) };
}

/** For a release that does not report the window to its hooks. */
function windowOf({ settings, watermark }: Client, seen: Observation, current?: Measured): number | undefined {
  if (settings.ceiling) return settings.ceiling.contextWindow;
  const switched = current !== undefined && watermark?.model !== undefined && current.model !== watermark.model;
  const model = (switched ? current.model : settings.model) ?? seen.reading?.model;
  let contextWindow = switched ? undefined : settings.contextWindow;
  if (model) contextWindow ??= seen.guessWindow(model, switched);
  // A request that succeeded proves the guess wrong.
  const tooSmall = contextWindow !== undefined && (seen.reading?.measuredTokens ?? 0) > contextWindow;
  return tooSmall ? Math.max(contextWindow ?? 0, LARGE_WINDOW) : (contextWindow ?? settings.contextWindow);
}

function findWarnings(client: Client, { measuredTokens }: Measured, limits: Limits): { key: string; text: string }[] {
  const { contextWindow, ceiling, tiers } = limits;
  const believed = Math.min(client.settings.contextWindow ?? contextWindow, contextWindow);
  const warnings = [];
  if (measuredTokens > believed)
    warnings.push({ key: 'window', text: aboveWindow(measuredTokens, believed, contextWindow) });
  if (tiers.heldFrom)
    warnings.push({ key: `at ${tiers.heldFrom}`, text: thresholdHeld(tiers.heldFrom, tiers.boundary, ceiling.tokens) });
  return warnings;
}

/** A request that was put off until the turn's end does not silence the nudges: that end may lie beyond the ceiling. */
export function handoffIsUnderWay({ phase }: Client): boolean {
  return phase.name !== 'idle' && !(phase.name === 'asking' && phase.ask === 'due-at-stop');
}

/**
 * What to say mid-turn, if anything. Of tiers passed in one step, only the highest is announced. `tooSoon`
 * tells whether `ready` would be refused for too little growth; it reads the transcript, so it is asked last.
 */
export function adviseMidTurn(
  cycle: Cycle,
  { tokens, ceilingTokens, tiers }: Level,
  { atBoundary, tooSoon }: { atBoundary: boolean; tooSoon(): boolean },
): { cycle: Cycle; tier?: Tier; flagsBoundary: boolean } {
  const nudgesSent = cycle.nudgesSent ?? 0;
  const reached = tiersReached(tokens, tiers);
  const flagDue =
    atBoundary && tokens >= tiers.boundary && hasGrown(cycle.flaggedAtTokens, tokens, BOUNDARY_GAP * ceilingTokens);
  // The upper two tiers call for a handoff, so they wait until one would be accepted.
  const held = (flagDue || reached > Math.max(nudgesSent, 1)) && tooSoon();
  const due = held ? 1 : reached;
  const flagsBoundary = flagDue && !held;
  return {
    cycle: { ...cycle, nudgesSent: Math.max(nudgesSent, due), ...(flagsBoundary && { flaggedAtTokens: tokens }) },
    tier: due > nudgesSent ? TIER_NAMES[due - 1] : undefined,
    flagsBoundary,
  };
}

/**
 * Above the last tier, gives the agent notice, and says when its handoff is overdue. `mayForce` tells whether Tidemark
 * could hand off without the agent now; it reads files, so it is asked last.
 */
export function holdThreshold(
  cycle: Cycle,
  { tokens, tiers }: Level,
  { batches, updatesDocs, mayForce }: { batches: number; updatesDocs?: boolean; mayForce(): boolean },
): { cycle: Cycle; step?: 'notice' | 'overdue' } {
  // A handoff that the person stopped is not tried again at once.
  const due = cycle.notice || (tokens >= tiers.now && hasGrown(cycle.forcedAtTokens, tokens, MIN_GROWTH_TOKENS));
  if (!due || !mayForce()) return { cycle: { ...cycle, notice: undefined } };
  if (!cycle.notice) return { cycle: { ...cycle, notice: { batchesSince: 0 } }, step: 'notice' };
  const batchesSince = cycle.notice.batchesSince + batches;
  if (batchesSince < (updatesDocs ? MAX_WRAP_UP_BATCHES : GRACE_BATCHES))
    return { cycle: { ...cycle, notice: { batchesSince } } };
  return { cycle: { ...cycle, notice: undefined, forcedAtTokens: tokens }, step: 'overdue' };
}

export function wrapUpIsDue({ wrappedUpAtTokens }: Cycle, { tokens, ceilingTokens, tiers }: Level): boolean {
  return tokens >= tiers.boundary && hasGrown(wrappedUpAtTokens, tokens, WRAP_UP_GAP * ceilingTokens);
}

/** Re-arms whatever now lies above the reading: after a rewind, or when the tiers have moved up. */
export function rearm(cycle: Cycle, { tokens, tiers }: Level): Cycle {
  const top = tokens * HYSTERESIS;
  const kept = (atTokens: number | undefined): number | undefined =>
    atTokens && atTokens <= top ? atTokens : undefined;
  return {
    ...cycle,
    nudgesSent: Math.min(cycle.nudgesSent ?? 0, tiersReached(top, tiers)),
    flaggedAtTokens: kept(cycle.flaggedAtTokens),
    wrappedUpAtTokens: kept(cycle.wrappedUpAtTokens),
    forcedAtTokens: kept(cycle.forcedAtTokens),
    notice: top >= tiers.now ? cycle.notice : undefined,
  };
}

function tiersReached(tokens: number, tiers: Tiers): number {
  return TIER_NAMES.filter((name) => tokens >= tiers[name]).length;
}

function hasGrown(atTokens: number | undefined, tokens: number, gap: number): boolean {
  return atTokens === undefined || tokens - atTokens >= gap;
}
