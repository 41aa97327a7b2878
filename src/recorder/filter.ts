import { resolve } from 'node:path';
import { realPath } from '../lib/files.ts';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '../lib/text.ts';
import type { FlightRecord } from '../session/flight-log/read.ts';

/** `since` and `until` are ISO times; `until` is exclusive. */
export type Filter = { project?: string; session?: string; since?: string; until?: string };

export const TIME_FORM = 'a date (2026-02-03), a time (2026-02-03 14:30) or an age (90m, 12h, 7d, 4w)';

const UNIT_MS: Record<string, number> = { m: MINUTE_MS, h: HOUR_MS, d: DAY_MS, w: 7 * DAY_MS };

export function filterRecords<Item extends Pick<FlightRecord, 'at' | 'session' | 'project'>>(
  records: Item[],
  { project, session = '', since = '', until }: Filter,
): Item[] {
  const inProject = project === undefined ? undefined : projectTest(project);
  return records.filter(
    (record) =>
      record.at >= since &&
      (until === undefined || record.at < until) &&
      record.session.startsWith(session) &&
      (!inProject || inProject(record.project)),
  );
}

/** Dates and times are local. A date alone means its first moment, or as the `end` of a range, its last. */
export function parseTime(text: string, edge: 'start' | 'end', nowMs = Date.now()): string | undefined {
  const [, amount, unit] = /^(\d{1,5})([mhdw])$/.exec(text.trim()) ?? [];
  if (unit) return new Date(nowMs - Number(amount) * (UNIT_MS[unit] ?? 0)).toISOString();
  const [, day, time] = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d\S*))?$/.exec(text.trim()) ?? [];
  // Date would take 30 February for 2 March.
  if (!day || new Date(day).toJSON()?.slice(0, 10) !== day) return undefined;
  return new Date(`${day}T${time ?? (edge === 'end' ? '24:00' : '00:00')}`).toJSON() ?? undefined;
}

/** A path takes in the folders below it. A bare name also matches any folder of that name. */
function projectTest(wanted: string): (project: string) => boolean {
  const paths = [resolve(wanted), realPath(resolve(wanted))];
  const prefixes = paths.map((path) => path.replace(/\/?$/, '/'));
  const name = wanted.includes('/') ? undefined : `/${wanted}/`;
  return (project) =>
    prefixes.some((prefix) => `${project}/`.startsWith(prefix)) || (name !== undefined && `${project}/`.includes(name));
}
