import { readCeilingSamples } from '../recorder/samples.ts';
import type { At } from '../store/config-values.ts';
import { type Occupancy, readOccupancy } from '../transcript/occupancy.ts';
import { type Ceiling, learnCeiling } from '../watermark/ceiling.ts';
import { settingsFromKey } from '../watermark/prior.ts';
import { type Tiers, tierLevels } from '../watermark/tiers.ts';
import type { Client } from './state.ts';

export type Limits = { contextWindow: number; ceiling: Ceiling; tiers: Tiers };

/** A compaction's boundary row comes a moment after its hooks. Until then the transcript shows the old context. */
export function readingOf({ conversation, watermark }: Client): Occupancy | undefined {
  const reading = conversation && readOccupancy(conversation.transcript);
  return (reading?.measuredAtMs ?? Infinity) > (watermark?.compaction?.atMs ?? 0) ? reading : undefined;
}

/** Undefined until the window is known, which on most releases is with the first answer. */
export function limitsOf(client: Client, configuredAt?: At, succeededTokens?: number[]): Limits | undefined {
  const { contextWindow, watermark: { model = client.model, version, settings, at = configuredAt } = {} } = client;
  if (!contextWindow) return undefined;
  const situation = { model, version, contextWindow, settings: settingsFromKey(settings), succeededTokens };
  const ceiling = learnCeiling(readCeilingSamples(), situation);
  return { contextWindow, ceiling, tiers: tierLevels(ceiling.tokens, contextWindow, at) };
}
