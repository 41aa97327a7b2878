import { handoffOf } from '../../core/handoff/machine.ts';
import type { Client, Report } from '../../core/handoff/state.ts';
import { logError, orLog } from '../../lib/log.ts';
import { alert, markWindow, showMessage } from '../alert.ts';
import { recordReport } from '../flight-log/write.ts';
import type { ClientJournal } from '../journal.ts';

const TROUBLE_EVERY_MS = 10 * 60_000;

/** Empties the outbox into the flight log and in front of the person. */
export class Reporter {
  /** Unknown at first: an earlier watcher may have left a mark. */
  #marked: boolean | undefined;
  #troubleAtMs = -Infinity;

  constructor(private readonly journal: ClientJournal) {}

  async flush(): Promise<void> {
    const client = this.journal.read();
    const stalled = Boolean(client.phase.wait?.stalled || client.alarm);
    if (this.#marked === undefined && !client.lastResult && !client.stop && !handoffOf(client)) this.#marked = false;
    if (stalled !== this.#marked) await this.#mark(stalled);
    for (const item of client.outbox) {
      await orLog('recording', () => recordReport(item, client));
      await announce(item, client);
      this.journal.dispatch({ type: 'reported', serial: item.serial });
    }
  }

  async unmark(): Promise<void> {
    if (this.#marked) await this.#mark(false);
  }

  /** The journal may be what has failed, so this goes to the person directly. */
  async trouble(error: unknown, client = this.journal.read()): Promise<void> {
    if (performance.now() - this.#troubleAtMs < TROUBLE_EVERY_MS) return;
    this.#troubleAtMs = performance.now();
    await logError('the watcher', error);
    if (client.phase.name === 'idle') return;
    await alert(`The handoff is stuck: ${(error as Error).message}. Run: tidemark doctor`, client);
    await this.#mark(true);
  }

  async #mark(stalled: boolean): Promise<void> {
    const { pane } = this.journal.read();
    this.#marked = stalled;
    if (pane) await markWindow(pane, stalled);
  }
}

async function announce(item: Report, client: Client): Promise<void> {
  if (item.kind === 'wait' && item.stalled) return alert(item.reason, client);
  const result = item.kind === 'handoff' ? item.result : item.kind === 'compaction' ? item.landing.handoff : undefined;
  const text = item.kind === 'wait' ? item.reason : result?.reason && `handoff ${result.outcome}: ${result.reason}`;
  const waiting = item.kind === 'wait' && item.id === handoffOf(client)?.id;
  if (text && client.pane) await showMessage(client.pane, waiting ? `waiting: ${text}` : text);
}
