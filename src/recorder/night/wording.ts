// The words that `status`, `review` and the report's page share.
import { present, sum } from '../../lib/lists.ts';
import { formatDuration, formatTime, MINUTE_MS, plural } from '../../lib/text.ts';
import type { Work } from '../../session/overview.ts';
import type { Night, Story } from './gather.ts';

export type Standing = Work & Pick<Story, 'agent' | 'agentSince' | 'needsYou' | 'awaits'>;

export function stateName({ agent, needsYou }: Standing): string {
  return agent === 'needs-you' || (agent === 'finished' && needsYou) ? 'needs you' : agent;
}

/** In whole minutes, so that a table that is watched stands still. */
export function stateAge({ agentSince }: Standing, nowMs: number): string {
  const ms = nowMs - Date.parse(agentSince);
  return ms < MINUTE_MS ? '<1m' : formatDuration(ms - (ms % MINUTE_MS));
}

export function placeName({ repository, branch }: Pick<Work, 'repository' | 'branch'>): string {
  return branch ? `${repository}:${branch}` : repository;
}

export function awaitLines({ awaits, awaiting }: Standing): string[] {
  return [awaits, awaiting.length > 0 && `awaits: ${awaiting.join('; ')}`].filter((line) => typeof line === 'string');
}

/** "3 need you, 2 working, 1 ended" */
export function countStates(all: Standing[]): string {
  const waiting = all.filter(({ needsYou }) => needsYou).length;
  const others = all.filter(({ needsYou }) => !needsYou).map(({ agent }) => agent);
  return [
    waiting > 0 ? plural(waiting, 'needs you', 'need you') : 'Nothing needs you',
    ...[...new Set(others)].map((state) => `${others.filter((other) => other === state).length} ${state}`),
  ].join(', ');
}

export function nightTotals({ since, conversations }: Night): string {
  return `Since ${formatTime(since)}: ${counts(conversations).join(', ') || 'no commit, handoff or stop'}`;
}

export function counts(stories: Story[]): string[] {
  const total = (of: (story: Story) => number): number => sum(stories.map(of));
  const [handoffs, compactions] = [total((one) => one.handoffs), total((one) => one.compactions)];
  const [commits, stops] = [total((one) => one.commits.length), total((one) => one.stops.length)];
  return present([
    commits > 0 && plural(commits, 'commit'),
    handoffs > 0 && plural(handoffs, 'handoff'),
    compactions > 0 && plural(compactions, 'other compaction'),
    stops > 0 && `${plural(stops, 'stop')} (${formatDuration(total((one) => one.lostMs))} lost)`,
  ]);
}
