import type { ClientJournal } from '../handoff/client.ts';
import { serverIsRunning } from '../handoff/revive.ts';
import { logError } from '../store/log.ts';
import { isRunning } from '../store/process.ts';
import { AlarmClock } from './alarm-clock.ts';
import { Follower } from './follower.ts';
import { Reporter } from './reporter.ts';
import { Typist } from './typist.ts';

const HEARTBEAT_MS = 1_000;
const FIRST_PAUSE_MS = 3;
/** Claude Code itself waits this long for a server to start. */
const SERVER_START_MS = 30_000;

/** Lives as long as one Claude Code process, and keeps nothing that its successor could not read from the journal. */
export class Watcher {
  readonly #journal: ClientJournal;
  readonly #follower: Follower;
  readonly #typist: Typist;
  readonly #reporter: Reporter;
  #serverMissedAtMs: number | undefined;

  constructor(journal: ClientJournal) {
    this.#journal = journal;
    this.#follower = new Follower(journal);
    this.#typist = new Typist(journal);
    this.#reporter = new Reporter(journal);
  }

  async run(): Promise<void> {
    const clock = new AlarmClock([this.#journal.path, this.#journal.read().statusFile ?? []].flat());
    let pauseMs = FIRST_PAUSE_MS;
    while (isRunning(this.#journal.process)) {
      const { watcher, mode } = this.#journal.read();
      if (watcher?.pid !== process.pid) return;
      const moved = await this.#round().catch((error) => this.#reporter.trouble(error));
      const { handoff, entry, prefill, injected, landing } = this.#journal.read();
      if (mode === 'off' && !handoff && !entry) return;
      // No file changes when the screen does, so a handoff is polled: quickly after any news, then ever more slowly.
      const expectsNews = handoff || entry || prefill || injected || (landing && !landing.boundaryUuid);
      if (moved) pauseMs = FIRST_PAUSE_MS;
      const rung = await clock.sleep(expectsNews ? pauseMs : HEARTBEAT_MS);
      pauseMs = rung ? FIRST_PAUSE_MS : Math.min(pauseMs * 1.6, HEARTBEAT_MS);
    }
    await this.#leave().catch((error) => logError('the watcher', error));
  }

  async #round(): Promise<boolean> {
    await this.#follower.catchUp();
    this.#checkServer();
    const moved = await this.#typist.move();
    // Reports can wait for the few milliseconds between a paste and its Enter.
    if (!moved) await this.#reporter.flush();
    this.#journal.snapshot();
    return moved;
  }

  #checkServer(): void {
    const client = this.#journal.read();
    const lost = client.server ? !serverIsRunning(client) : performance.now() > SERVER_START_MS;
    // A client that is exiting stops its server first, and /mcp replaces it: so it must be missed twice.
    this.#serverMissedAtMs = lost ? (this.#serverMissedAtMs ?? performance.now()) : undefined;
    if (lost && performance.now() - (this.#serverMissedAtMs ?? 0) > 2 * HEARTBEAT_MS)
      this.#journal.dispatch({ type: 'server-lost' });
  }

  async #leave(): Promise<void> {
    await this.#follower.catchUp();
    this.#journal.dispatch({ type: 'exited' });
    await this.#reporter.flush();
    await this.#reporter.unmark();
  }
}
