import type { At } from '../../lib/config-schema.ts';
import type { Bookmark } from '../history.ts';

/** What the watermark remembers about one Claude Code process. */
export type Watermark = {
  /** The compaction settings, as `settingsKey` writes them. */
  settings?: string;
  /** The windows in the user's settings when a client started with --autocompact. */
  savedAtLaunch?: string;
  /** This release does not report its window. */
  guessesWindow?: boolean;
  /** As the transcript last gave them. They outlast the reading, which a compaction voids. */
  model?: string;
  version?: string;
  /** Chosen with /tidemark:handoff, over a flag or a project's config. */
  at?: At;
  /** The compaction hooks have run, and no answer has come since. */
  compaction?: { atMs: number; bookmark: Bookmark };
  /** Warnings that the person has had. */
  warned?: string[];

  /** The conversation that the rest belongs to. */
  session?: string;
  cycle?: Cycle;
  work?: OpenWork;
  /** The person is ending the day's work, so nothing is advised until their next prompt. */
  endingDay?: boolean;
};

/** Starts afresh with each context. */
export type Cycle = {
  /** Number of tiers whose nudge was sent or skipped. */
  nudgesSent?: number;
  flaggedAtTokens?: number;
  /** Where the wrap-up was last asked for, or given unasked. */
  wrappedUpAtTokens?: number;
  /** The agent was told that Tidemark will hand off without it. */
  notice?: { batchesSince: number };
  /** Where Tidemark last set out to do so. */
  forcedAtTokens?: number;
  /** The size of a request that succeeded above the ceiling. */
  overshootTokens?: number;
};

/** What it takes to know a natural boundary when it comes. */
export type OpenWork = { testsFailing?: boolean; openTasks?: string[] };
