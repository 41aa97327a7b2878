import type { At } from '../../lib/config-schema.ts';
import { groupBy, median } from '../../lib/lists.ts';

export type Sample = {
  at: string;
  /** The size at which an automatic compaction fired. */
  tokens: number;
  /** Instead, a size that requests reached above the ceiling with no compaction. */
  passed?: boolean;
  model?: string;
  version?: string;
  /** An imported sample has neither of these. */
  contextWindow?: number;
  settings?: string;
};

export type Situation = {
  model?: string;
  version?: string;
  contextWindow: number;
  settings?: CompactionSettings;
  /** The client's own word on where it compacts. */
  reportedTokens?: number;
  /** Input sizes of this conversation's requests that succeeded since it last compacted. The largest two suffice. */
  succeededTokens?: number[];
};

export type Ceiling = {
  tokens: number;
  /** `raised` means just now, by `succeededTokens`; `headroom` means by an earlier conversation's. */
  source: 'client' | 'learned' | 'nearest-version' | 'prior' | 'headroom' | 'raised';
  samples: number;
};

/** How far past its window a context can be when the client gives up on it. */
const OVERSHOOT = 1.1;

/** Where Claude Code will compact by itself. Samples come oldest first. */
export function learnCeiling(allSamples: Sample[], situation: Situation): Ceiling {
  const samples = allSamples.filter((sample) => applies(sample, situation));
  const { reportedTokens, settings } = situation;
  const ceiling = reportedTokens ? fromReport(reportedTokens, settings) : fromCompactions(samples, situation);
  // A compaction since then outweighs the news that there was none.
  const latest = samples.findLast((sample) => sample.version === situation.version);
  const known = latest?.passed ? raise(ceiling, latest.tokens, situation, 'headroom') : ceiling;
  // The client looks before a request, not at it, so a single request above the ceiling is normal.
  const above = [...new Set(situation.succeededTokens)].filter((tokens) => tokens > known.tokens);
  return above.length < 2 ? known : raise(known, Math.max(...above), situation, 'raised');
}

/** One model name serves both sizes of window. An imported sample shows which only by its own size. */
export function hadLargeWindow({ contextWindow, tokens }: Pick<Sample, 'contextWindow' | 'tokens'>): boolean {
  return contextWindow ? contextWindow > STANDARD_WINDOW : tokens > STANDARD_WINDOW * OVERSHOOT;
}

function applies(sample: Sample, { model, contextWindow, settings }: Situation): boolean {
  if (baseModel(sample.model) !== baseModel(model) || (sample.settings ?? '') !== settingsKey(settings)) return false;
  if (sample.contextWindow) return sample.contextWindow === contextWindow;
  return hadLargeWindow(sample) === contextWindow > STANDARD_WINDOW && sample.tokens <= contextWindow * OVERSHOOT;
}

/** The client's figure leaves out the percentage, which it obeys all the same. */
function fromReport(reportedTokens: number, { percent = 100 }: CompactionSettings = {}): Ceiling {
  const tokens = Math.round(Math.min(reportedTokens, ((reportedTokens + MARGIN) * percent) / 100));
  return { tokens, source: 'client', samples: 0 };
}

function fromCompactions(samples: Sample[], { version, contextWindow, settings }: Situation): Ceiling {
  const prior = priorCeiling(contextWindow, settings);
  // Handoffs below a ceiling that is too low would never put it to the test, so a large drop needs two samples.
  const believed = floorsByVersion(samples.filter(({ passed }) => !passed)).filter(
    ({ confirmed, tokens }) => confirmed || tokens >= EARLY_SHARE * prior,
  );
  const floor = nearestVersion(believed, version);
  if (!floor) return { tokens: prior, source: 'prior', samples: 0 };
  const source = floor.version === version ? 'learned' : 'nearest-version';
  return { tokens: Math.min(floor.tokens, contextWindow), source, samples: floor.samples };
}

/** To the next place where a client is known to compact: a ceiling just at the reading would always look full. */
function raise(ceiling: Ceiling, reached: number, situation: Situation, source: Ceiling['source']): Ceiling {
  const { contextWindow, settings } = situation;
  if (reached <= ceiling.tokens || ceiling.tokens >= contextWindow) return ceiling;
  const stops = [priorCeiling(contextWindow, settings), priorCeiling(contextWindow, { autoCompactWindow: Infinity })];
  return { ...ceiling, tokens: stops.find((stop) => stop > reached) ?? contextWindow, source };
}

function baseModel(model: string | undefined): string | undefined {
  return model?.includes('[') ? model.slice(0, model.indexOf('[')) : model;
}

/** The user's settings that move Claude Code's automatic compaction. */
export type CompactionSettings = {
  /** `autoCompactWindow`, or CLAUDE_CODE_AUTO_COMPACT_WINDOW. */
  autoCompactWindow?: number;
  /** CLAUDE_AUTOCOMPACT_PCT_OVERRIDE, from 1 to 100. It can only lower the ceiling. */
  percent?: number;
  /** Automatic compaction is turned off. */
  disabled?: boolean;
};

export const STANDARD_WINDOW = 200_000;
export const LARGE_WINDOW = 1_000_000;
const DEFAULT_AUTO_COMPACT_WINDOW = 400_000;
/** The client keeps room for the summary, and a margin below that. */
const SUMMARY_RESERVE = 20_000;
const MARGIN = 13_000;

/** Where the client should compact by its own arithmetic. */
export function priorCeiling(contextWindow: number, settings: CompactionSettings = {}): number {
  const { autoCompactWindow = DEFAULT_AUTO_COMPACT_WINDOW, percent = 100, disabled } = settings;
  const window = disabled ? contextWindow : Math.min(contextWindow, autoCompactWindow);
  // In a very small window the reserves would leave nothing.
  const usable = Math.max(window - SUMMARY_RESERVE, window / 2);
  const threshold = Math.max(usable - MARGIN, window / 2);
  return Math.round(disabled ? usable : Math.min(threshold, (usable * percent) / 100));
}

/** The form in which settings are recorded beside a compaction: empty for the defaults. */
export function settingsKey({ autoCompactWindow, percent, disabled }: CompactionSettings = {}): string {
  if (disabled) return 'off';
  return [autoCompactWindow && `window=${autoCompactWindow}`, percent && `percent=${percent}`]
    .filter(Boolean)
    .join(' ');
}

export function settingsFromKey(key = ''): CompactionSettings {
  const value = (name: string): number | undefined => Number(key.match(`${name}=([\\d.]+)`)?.[1]) || undefined;
  return { autoCompactWindow: value('window'), percent: value('percent'), disabled: key === 'off' };
}

type Floor = {
  version: string | undefined;
  tokens: number;
  samples: number;
  /** A second sample lies just above it. */
  confirmed: boolean;
};

/** A client can change without a new version number, so old samples give way. */
export const RECENT_SAMPLES = 20;
/** A compaction this far below the usual ones had another cause, such as an idle session or an advisor's turn. */
const EARLY_SHARE = 0.75;
/** Sizes within this ratio come from one threshold. */
export const AGREEMENT = 1.03;
/** One large tool result can carry a context this far past the threshold. */
const LARGEST_OVERSHOOT = 1.15;
const USUAL_OVERSHOOT = 1.05;
const LOW_QUANTILE = 0.1;

/** The threshold at which each client version compacts, in version order, from samples given oldest first. */
export function floorsByVersion(samples: { version?: string; tokens: number }[]): Floor[] {
  const floors = [...groupBy(samples, ({ version }) => version)]
    .map(([version, group]) => ({ version, samples: group.length, ...floorOf(group.map(({ tokens }) => tokens)) }))
    .sort((a, b) => versionRank(a.version) - versionRank(b.version));
  const confirmed = floors.filter((floor) => floor.confirmed);
  return floors.map((floor) => {
    const neighbour = floor.confirmed ? undefined : nearestVersion(confirmed, floor.version);
    if (!neighbour) return floor;
    // A lone sample a little above its neighbour's floor is overshoot; one far below it is an outlier.
    const ratio = floor.tokens / neighbour.tokens;
    const explained = ratio < EARLY_SHARE || (ratio > 1 && ratio < USUAL_OVERSHOOT);
    return explained ? { ...floor, tokens: neighbour.tokens } : floor;
  });
}

function nearestVersion(floors: Floor[], version: string | undefined): Floor | undefined {
  const rank = versionRank(version);
  const distances = floors.map((floor) =>
    floor.version === version ? -1 : Math.abs(versionRank(floor.version) - rank),
  );
  return floors[distances.indexOf(Math.min(...distances))];
}

export function versionRank(version: string | undefined): number {
  const [major = 0, minor = 0, patch = 0] = `${version}`.match(/\d+/g)?.map(Number) ?? [];
  return major * 1e8 + minor * 1e4 + patch;
}

/** Samples lie on a sharp floor with overshoot above it: take a low quantile, or the next that another agrees with. */
function floorOf(sizes: number[]): Pick<Floor, 'tokens' | 'confirmed'> {
  const sorted = sizes.slice(-RECENT_SAMPLES).sort((a, b) => a - b);
  const middle = median(sorted) ?? 0;
  const usual = sorted.filter((size) => size >= EARLY_SHARE * middle);
  const low = usual.slice(Math.floor(LOW_QUANTILE * usual.length));
  const agreed = low.find((size, index) => (low[index + 1] ?? Infinity) <= size * AGREEMENT);
  const tokens = agreed ?? low.find((size) => size * LARGEST_OVERSHOOT >= middle) ?? middle;
  return { tokens, confirmed: agreed !== undefined };
}

export type Tiers = {
  /** Write a ledger. */
  checkpoint: number;
  /** Hand off at the next natural boundary. */
  boundary: number;
  /** Hand off now. */
  now: number;
  /** What `at` asked for, when that left no room below the ceiling. */
  heldFrom?: number;
};

export type Limits = { contextWindow: number; ceiling: Ceiling; tiers: Tiers };

/** Long contexts cost more and are used less well, whatever the client allows. */
const CAP_TOKENS = 400_000;
/** A handoff needs room to reach a boundary and write the ledger before Claude Code compacts. */
const HIGHEST_SHARE = 0.9;
const SHARES = { checkpoint: 0.6, boundary: 0.75, now: 0.9 };

/** `at` moves the middle tier, and the other two keep their proportion to it. All are in tokens. */
export function tierLevels(ceiling: number, contextWindow: number, at?: At): Tiers {
  const chosen = at && ('tokens' in at ? at.tokens : at.share * contextWindow);
  const wanted = chosen ?? SHARES.boundary * Math.min(ceiling, CAP_TOKENS);
  const boundary = Math.min(wanted, HIGHEST_SHARE * ceiling);
  const scale = boundary / SHARES.boundary;
  // The last call is of no use after the client has compacted.
  const now = SHARES.now * scale < ceiling ? SHARES.now * scale : (boundary + ceiling) / 2;
  return {
    checkpoint: Math.round(SHARES.checkpoint * scale),
    boundary: Math.round(boundary),
    now: Math.round(now),
    ...(boundary < wanted && { heldFrom: Math.round(wanted) }),
  };
}
