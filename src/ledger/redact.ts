import { REDACTED, redactPatterns } from './secret-patterns.ts';

/** Every vendor's token has such a run. Text without one need not wait for secretlint to load. */
const TOKEN_LIKE = /[\w-]{20}/;

export async function redact(text: string): Promise<string> {
  const result = redactPatterns(text);
  if (!TOKEN_LIKE.test(result)) return result;
  const { findVendorTokens } = await import('./secretlint.ts');
  const parts: string[] = [];
  let done = 0;
  for (const [start, end] of findVendorTokens(result)) {
    if (start >= done) parts.push(result.slice(done, start), REDACTED);
    done = Math.max(done, end);
  }
  return parts.join('') + result.slice(done);
}

/** A copy of plain data with every string in it redacted. */
export async function redactAll<T>(value: T): Promise<T> {
  if (typeof value === 'string') return (await redact(value)) as T;
  if (typeof value !== 'object' || value === null) return value;
  const copy = (Array.isArray(value) ? [] : {}) as T;
  for (const key in value) copy[key] = await redactAll(value[key]);
  return copy;
}
