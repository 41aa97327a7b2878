import { basename, dirname } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { watch } from 'chokidar';
import { execa } from 'execa';
import { logError } from '../../lib/log.ts';
import { findOnPath } from '../../lib/process.ts';

/** Sleeps until a deadline, or until one of some files is touched. */
export class FileWaiter {
  #touched = new AbortController();

  constructor(paths: string[]) {
    const names = paths.map((path) => basename(path));
    const folders = paths.map((path) => dirname(path));
    // `raw`, because chokidar drops a `change` that comes within 50 ms of the last.
    watch(folders, { depth: 0, ignoreInitial: true, ignored: (path) => ![...paths, ...folders].includes(path) })
      .on('raw', (_event, path) => {
        if (names.includes(basename(path ?? ''))) this.#touched.abort();
      })
      // The system may be out of watches. The deadlines are enough on their own.
      .on('error', (error) => logError('watching files', error));
  }

  /** True if a file was touched, now or since the last sleep. */
  async sleep(ms: number): Promise<boolean> {
    const { signal } = this.#touched;
    await delay(ms, undefined, { signal }).catch(() => (this.#touched = new AbortController()));
    return signal.aborted;
  }
}

export class Stopwatch {
  #key = '';
  #sinceMs = 0;

  /** For how long the key has been the same. Time that the machine slept through does not count. */
  lap(key: string): number {
    if (key !== this.#key) [this.#key, this.#sinceMs] = [key, performance.now()];
    return performance.now() - this.#sinceMs;
  }
}

let awake: AbortController | undefined;

/** A Mac whose agent has stopped falls asleep, and would miss the time to resume it. */
export function keepAwake(wanted: boolean): void {
  if (wanted === (awake !== undefined)) return;
  awake?.abort();
  awake = wanted ? new AbortController() : undefined;
  if (!awake || !findOnPath('caffeinate')) return;
  // With -w it ends with this watcher, however that ends.
  execa('caffeinate', ['-i', '-w', `${process.pid}`], { stdio: 'ignore', cancelSignal: awake.signal }).catch(
    (error) => error.isCanceled || logError('keeping the machine awake', error),
  );
}
