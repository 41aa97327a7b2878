import { appendFileSync, lstatSync, mkdirSync, readFileSync, renameSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { stateDir } from './paths.ts';
import { redact } from './redact.ts';

const MAX_LOG_BYTES = 1_000_000;

/** For processes that have nobody to tell. Never throws. */
export async function logError(during: string, error: unknown): Promise<void> {
  try {
    const usual = join(stateDir(), 'errors.log');
    const path = [usual, `${usual}.1`].every(isOwnLog) ? usual : join(stateDir(), 'tidemark-errors.log');
    mkdirSync(stateDir(), { recursive: true, mode: 0o700 });
    if ((statSync(path, { throwIfNoEntry: false })?.size ?? 0) > MAX_LOG_BYTES) renameSync(path, `${path}.1`);
    const { default: pino } = await import('pino');
    const file = { write: (line: string): void => appendFileSync(path, line, { mode: 0o600 }) };
    // JSON.parse quotes its input, which may be anything that a hook was given.
    const message =
      error instanceof SyntaxError ? 'The input is not valid JSON.' : String((error as Error)?.stack ?? error);
    const clean = await redact(message);
    pino({ base: { pid: process.pid }, timestamp: pino.stdTimeFunctions.isoTime }, file).error({ during }, clean);
  } catch {
    // The log is on the disk that has just failed.
  }
}

/** For work whose failure must stop nothing else. It is logged, and the result is undefined. */
export async function orLog<T>(during: string, work: () => T | Promise<T>): Promise<T | undefined> {
  try {
    return await work();
  } catch (error) {
    return void (await logError(during, error));
  }
}

export function orLogSync<T>(during: string, work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    return void logError(during, error);
  }
}

/** The name is a common one, and the state folder may hold other things. */
function isOwnLog(path: string): boolean {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (!stats) return true;
  const couldBeOwn = stats.isFile() && stats.size < 10 * MAX_LOG_BYTES;
  return couldBeOwn && /^($|\{"level":50,"time":"[^"]+","pid":\d+,"during":)/.test(readFileSync(path, 'latin1'));
}
