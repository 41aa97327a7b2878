import type { Move } from '../core/handoff/events.ts';
import type { ApiError } from '../core/handoff/state.ts';
import { orLogSync } from '../lib/log.ts';
import { MINUTE_MS } from '../lib/text.ts';

const TRANSIENT = /API Error: (5\d\d|408|429)|\(429\)|overloaded|timed? ?out|connect|network|socket|ECONN|temporar/i;
const PASSING_ERRORS = ['server_error', 'overloaded', 'rate_limit'];
const REFUSED = /API Error: 4(?!08|29)\d\d/;
const CONTEXT_FULL = /prompt is too long|context (window|limit)/i;
const USAGE_LIMIT = /\b(hit|reached) your .{0,40}limit|limit reached|out of (extra )?usage/i;
const RESET =
  /resets (?:at )?(?:([a-z]{3})[a-z]* (\d{1,2})(?:, \d{4})?(?:,| at)? )?(\d{1,2})(?::(\d\d))? ?([ap]m)(?: \(([\w/+-]+)\))?/i;

const QUARTER_HOUR_MS = 15 * MINUTE_MS;
/** The shortest usage window, for a message that gives no time. */
const USAGE_WINDOW_MS = 300 * MINUTE_MS;

/** Decides from Claude Code's own words whether a failed /compact is worth another try, or a wait for the reset. */
export function classifyFailure(message: string, atMs: number): Move & { type: 'compaction-failed' } {
  const failure = { type: 'compaction-failed' as const, reason: message };
  if (!USAGE_LIMIT.test(message)) return { ...failure, transient: TRANSIENT.test(message) };
  // The message leaves the seconds out.
  return { ...failure, resetAtMs: (resetTime(message, atMs) ?? atMs + USAGE_WINDOW_MS) + MINUTE_MS };
}

/** From StopFailure's `error` and the message that the client showed. The reason quotes neither, as a gateway's may hold a key. */
export function classifyApiError(error: string, message: string, atMs: number): ApiError {
  const { resetAtMs } = classifyFailure(message, atMs);
  if (error === 'rate_limit' && resetAtMs) return { kind: 'limit', reason: 'the usage limit was reached', resetAtMs };
  if (error === 'invalid_request' && CONTEXT_FULL.test(message))
    return { kind: 'full-context', reason: 'the context is full' };
  const passes =
    PASSING_ERRORS.includes(error) || (error === 'unknown' && !REFUSED.test(message) && TRANSIENT.test(message));
  const details = [error.replace(/\W/g, '').slice(0, 40), /\b[45]\d\d\b/.exec(message) ?? []].flat();
  return { kind: passes ? 'transient' : 'final', reason: `an API error (${details.join(', ')})` };
}

/** The next moment at which a clock in the message's zone shows that time. Searching gets daylight saving right. */
function resetTime(message: string, atMs: number): number | undefined {
  const [, month, day, hour, minute = '00', half, timeZone] = RESET.exec(message) ?? [];
  if (!hour) return undefined;
  const form = { timeZone, month: 'short', day: 'numeric', hour: 'numeric', minute: '2-digit' } as const;
  const clock = orLogSync('reading the time zone of a reset', () => new Intl.DateTimeFormat('en-US', form));
  if (!clock) return undefined;
  const wanted = new RegExp(`${month ? `^${month} ${day}` : ''}, ${Number(hour)}:${minute}\\s${half}$`, 'i');
  // Every zone is a whole number of quarter hours from UTC.
  const first = (Math.floor(atMs / QUARTER_HOUR_MS) - 1) * QUARTER_HOUR_MS + (Number(minute) % 15) * MINUTE_MS;
  for (let quarter = 0; quarter < 32 * 96; quarter++) {
    const candidateMs = first + quarter * QUARTER_HOUR_MS;
    if (candidateMs + 2 * MINUTE_MS > atMs && wanted.test(clock.format(candidateMs))) return candidateMs;
  }
  return undefined;
}
