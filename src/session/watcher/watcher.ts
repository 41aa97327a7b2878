import { awaitsBoundary } from '../../core/handoff/outcomes.ts';
import { logError } from '../../lib/log.ts';
import { isRunning } from '../../lib/process.ts';
import { wakeMod } from '../../submit/mod.ts';
import { serverIsRunning } from '../helpers.ts';
import type { ClientJournal } from '../journal.ts';
import { Follower } from './follower.ts';
import { Gauge } from './gauge.ts';
import { Mover, type Pace } from './mover.ts';
import { Reporter } from './reporter.ts';
import { StopFinder } from './stops.ts';
import { FileWaiter, keepAwake } from './waiting.ts';

const HEARTBEAT_MS = 1_000;
const START_UP_MS = 1_000;
const FIRST_PAUSE_MS = 2;
const RESTING_PAUSE_MS = 100;
/** Claude Code itself waits this long for a server to start. */
const SERVER_START_MS = 30_000;

/** Lives as long as one Claude Code process, and keeps nothing that its successor could not read from the journal. */
export class Watcher {
  readonly #follower: Follower;
  readonly #mover: Mover;
  readonly #stops: StopFinder;
  readonly #reporter: Reporter;
  readonly #gauge: Gauge;
  #serverMissedAtMs: number | undefined;

  constructor(private readonly journal: ClientJournal) {
    this.#follower = new Follower(journal);
    this.#mover = new Mover(journal);
    this.#stops = new StopFinder(journal);
    this.#reporter = new Reporter(journal);
    this.#gauge = new Gauge(journal);
  }

  async run(): Promise<void> {
    const clock = new FileWaiter([this.journal.path, this.journal.read().statusFile ?? []].flat());
    let last = this.journal.read();
    let pauseMs = FIRST_PAUSE_MS;
    while (isRunning(this.journal.process)) {
      const client = this.journal.read();
      if (!client.conversation && last.phase.name !== 'idle')
        await this.#reporter.trouble(new Error('its state was lost'), last);
      if (client.helpers.watcher?.pid !== process.pid) return;
      last = client;
      const pace = await this.#round().catch((error) => this.#reporter.trouble(error));
      const after = this.journal.read();
      if (client.settings.mode === 'off' && pace === 'idle') return;
      // No file changes when the screen does, so a handoff is polled: quickly after any news, then ever more slowly.
      const expectsNews = pace !== 'idle' || after.restored || awaitsBoundary(after);
      if (pace === 'moved') pauseMs = FIRST_PAUSE_MS;
      if (pace === 'resting') pauseMs = Math.max(pauseMs, RESTING_PAUSE_MS);
      const rung = await clock.sleep(expectsNews ? pauseMs : HEARTBEAT_MS);
      pauseMs = rung ? FIRST_PAUSE_MS : Math.min(pauseMs * 1.6, HEARTBEAT_MS);
    }
    await this.#leave().catch((error) => logError('the watcher', error));
  }

  async #round(): Promise<Pace> {
    await this.#follower.catchUp();
    this.#checkServer();
    if (performance.now() > START_UP_MS) this.journal.dispatch({ type: 'watcher-settled' });
    await this.#stops.check();
    const pace = await this.#mover.move();
    const { phase } = this.journal.read();
    keepAwake(phase.name === 'recovering' || ('notBeforeMs' in phase && phase.notBeforeMs !== undefined));
    // Reports can wait for the moment between a paste and what it sets off.
    const typing = pace === 'moved' || (phase.name === 'resuming' && this.#mover.isTyping && !phase.wait);
    if (!typing) await this.#reporter.flush();
    this.journal.snapshot();
    this.#gauge.update();
    return pace;
  }

  #checkServer(): void {
    const client = this.journal.read();
    const lost = client.helpers.server ? !serverIsRunning(client) : performance.now() > SERVER_START_MS;
    // A client that is exiting stops its server first, and /mcp replaces it: so it must be missed twice.
    this.#serverMissedAtMs = lost ? (this.#serverMissedAtMs ?? performance.now()) : undefined;
    if (lost && performance.now() - (this.#serverMissedAtMs ?? 0) > 2 * HEARTBEAT_MS)
      this.journal.dispatch({ type: 'server-lost' });
  }

  async #leave(): Promise<void> {
    wakeMod(this.journal.folder);
    await this.#follower.catchUp();
    this.journal.dispatch({ type: 'exited' });
    await this.#reporter.flush();
    await this.#reporter.unmark();
  }
}
