import { statSync } from 'node:fs';
import { readTimeline, type TimedRequest } from '../claude/transcript/usage.ts';
import type { Tiers } from '../core/watermark/ceiling.ts';
import {
  hadLargeWindow,
  LARGE_WINDOW,
  learnCeiling,
  type Sample,
  STANDARD_WINDOW,
  settingsFromKey,
  tierLevels,
} from '../core/watermark/ceiling.ts';
import type { At } from '../lib/config-schema.ts';
import { unlessMissing } from '../lib/files.ts';
import { orLogSync } from '../lib/log.ts';
import type { Restart } from '../session/flight-log/read.ts';

/** `compaction` is the one just before the request, if the flight log has it. */
export type ReplayedRequest = TimedRequest & { compaction?: Restart };

export type ReplayedConversation = {
  session: string;
  project: string;
  compactions: Restart[];
  /** Empty if the transcript is gone or was not read. */
  requests: ReplayedRequest[];
};

/** The conversations that compacted last, latest first. Once `maxBytes` of transcript are read, no more is. */
export function loadConversations(compactions: Restart[], limit: number, maxBytes = Infinity): ReplayedConversation[] {
  const conversations = new Map<string, ReplayedConversation>();
  for (const record of compactions.toReversed()) {
    const { session, project } = record;
    if (!conversations.has(session) && conversations.size < limit) {
      conversations.set(session, { session, project, compactions: [], requests: [] });
    }
    conversations.get(session)?.compactions.push(record);
  }

  let leftBytes = maxBytes;
  for (const conversation of conversations.values()) {
    const path = conversation.compactions.find(({ transcript }) => transcript)?.transcript;
    conversation.compactions.reverse();
    if (!path || leftBytes <= 0) continue;
    // Claude Code prunes transcripts after 30 days. The flight log outlives them, and the report says what is gone.
    const stats = orLogSync('reading a transcript', () => unlessMissing(() => statSync(path)));
    if (!stats?.isFile()) continue;
    const requests = orLogSync('reading a transcript', () => readTimeline(path, Math.max(0, stats.size - leftBytes)));
    conversation.requests = withCompactions(requests ?? [], conversation.compactions);
    leftBytes -= stats.size;
  }
  return [...conversations.values()];
}

/** Records from 0.1.0 do not say: its compactions always had a summary. */
export function skippedSummary({ summary, cleared }: Restart): boolean {
  return summary === false || cleared === true;
}

function withCompactions(requests: TimedRequest[], compactions: Restart[]): ReplayedRequest[] {
  return requests.map((request, index) => {
    if (!request.restarted) return request;
    const sinceMs = requests[index - 1]?.atMs ?? 0;
    const isBetween = ({ at }: Restart): boolean => Date.parse(at) >= sinceMs && Date.parse(at) <= request.atMs;
    return { ...request, compaction: compactions.findLast(isBetween) };
  });
}

export type Levels = { ceiling: number; tiers: Tiers };

/** A conversation's ceiling and tiers, as they are known today. */
export function levelsOf({ compactions, requests }: ReplayedConversation, samples: Sample[], at?: At): Levels {
  const { model, version, settings, contextWindow: recorded } = compactions.at(-1) ?? {};
  const large =
    requests.some(hadLargeWindow) || compactions.some(({ preTokens = 0 }) => hadLargeWindow({ tokens: preTokens }));
  const contextWindow = recorded ?? (large ? LARGE_WINDOW : STANDARD_WINDOW);
  const ceiling = learnCeiling(samples, { model, version, contextWindow, settings: settingsFromKey(settings) }).tokens;
  return { ceiling, tiers: tierLevels(ceiling, contextWindow, at) };
}
