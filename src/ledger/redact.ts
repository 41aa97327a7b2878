import { REDACTED, redactPatterns } from './secret-patterns.ts';

// Every vendor's token has a long run that is not an id, a hash or plain words. Without one, secretlint need not load.
const LONG_RUN = /[\w-]{20,}/g;
const ORDINARY = /^(?:[\da-f-]{20,64}|toolu_[A-Za-z\d]{20,32}|(?:[_-]{0,2}[a-z]{1,15}(?![a-z])){2,20})$/;

export async function redact(text: string): Promise<string> {
  const result = redactPatterns(text);
  if ((result.match(LONG_RUN) ?? []).every((run) => ORDINARY.test(run))) return result;
  const { findVendorTokens } = await import('./secretlint.ts');
  const parts: string[] = [];
  let done = 0;
  for (const [start, end] of findVendorTokens(result)) {
    if (start >= done) parts.push(result.slice(done, start), REDACTED);
    done = Math.max(done, end);
  }
  return parts.join('') + result.slice(done);
}

/** A copy of plain data with every string in it redacted. Strings that occur in `clean` have been already. */
export function redactAll<T>(value: T, clean?: unknown): Promise<T> {
  const known = new Set(stringsIn(clean));
  return mapStrings(value, (text) => (known.has(text) ? text : redact(text)));
}

export async function mapStrings<T>(value: T, change: (text: string) => string | Promise<string>): Promise<T> {
  if (typeof value === 'string') return (await change(value)) as T;
  if (typeof value !== 'object' || value === null) return value;
  const copy = (Array.isArray(value) ? [] : {}) as T;
  for (const key in value) copy[key] = await mapStrings(value[key], change);
  return copy;
}

function stringsIn(value: unknown): string[] {
  return typeof value === 'string' ? [value] : Object.values(value ?? {}).flatMap(stringsIn);
}
