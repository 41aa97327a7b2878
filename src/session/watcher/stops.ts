import { readStatusFile } from '../../claude/status-file.ts';
import { awaitsAlert } from '../../core/handoff/agent.ts';
import type { Move } from '../../core/handoff/events.ts';
import { AWAY_MS, elapsedMs, NOTICE_MS, SETTLE_MS } from '../../core/handoff/limits.ts';
import { unattendedMs } from '../../core/handoff/plan.ts';
import type { Client } from '../../core/handoff/state.ts';
import { lookAt } from '../../submit/keyboard.ts';
import { describeDialog, readActivity } from '../activity.ts';
import type { ClientJournal } from '../journal.ts';
import { Stopwatch } from './waiting.ts';

/** tmux keeps the time of a keystroke in whole seconds, and the client takes a moment to act on it. */
const KEY_LAG_MS = 3_000;

/** Notices the stops that no hook reports, and that the person is not there to see a stop. */
export class StopFinder {
  readonly #activity = new Stopwatch();

  constructor(private readonly journal: ClientJournal) {}

  async check(): Promise<void> {
    const client = this.journal.read();
    const move = (await this.#findStop(client)) ?? (await this.#findPersonAway(client));
    if (move) this.journal.dispatch({ ...move, basis: client.serial });
  }

  async #findStop(client: Client): Promise<Move | undefined> {
    const { stop, turn, phase } = client;
    const { status, statusUpdatedAt = 0 } = readStatusFile(client.statusFile);
    const lastedMs = this.#activity.lap(`${status} ${statusUpdatedAt} ${turn.sinceMs}`);
    const knownOpen = stop?.cause === 'dialog' || stop?.menuOpen === true;
    if (status === 'waiting')
      return !knownOpen && lastedMs >= NOTICE_MS ? { type: 'dialog', reason: describeDialog(client) } : undefined;
    if (knownOpen) return { type: 'dialog' };
    if (turn.state !== 'working' || phase.name !== 'idle' || lastedMs < SETTLE_MS || readActivity(client) !== 'idle')
      return undefined;
    // Esc before the model's first word leaves no row, and puts the prompt back in the box.
    const { lastKeyMs, box } = await lookAt(this.journal);
    return { type: lastKeyMs > statusUpdatedAt - KEY_LAG_MS || box?.empty === false ? 'interrupted' : 'fell-idle' };
  }

  async #findPersonAway(client: Client): Promise<Move | undefined> {
    const { stop } = client;
    if (!stop || !awaitsAlert(client) || elapsedMs(stop.sinceMs, Date.now()) < AWAY_MS) return undefined;
    const { lastKeyMs } = await lookAt(this.journal);
    return unattendedMs(stop, { lastKeyMs, nowMs: Date.now() }) >= AWAY_MS ? { type: 'person-away' } : undefined;
  }
}
