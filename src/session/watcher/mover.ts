import { join } from 'node:path';
import { readStatusFile } from '../../claude/status-file.ts';
import type { View } from '../../core/handoff/events.ts';
import { elapsedMs, NOTICE_MS } from '../../core/handoff/limits.ts';
import { handoffOf } from '../../core/handoff/machine.ts';
import type { Client } from '../../core/handoff/state.ts';
import { readVersioned, writeVersioned } from '../../lib/files.ts';
import { HookSubmitter } from '../../submit/hook.ts';
import { type Sighting, TmuxKeyboard, whyKeyboardIsTaken } from '../../submit/keyboard.ts';
import { ModSubmitter, wakeMod } from '../../submit/mod.ts';
import { PaneSubmitter, type TypingState } from '../../submit/pane.ts';
import { type Activity, readActivity } from '../activity.ts';
import type { ClientJournal } from '../journal.ts';
import { modCanSubmit, whyCommandFails } from '../requests.ts';
import { submissionOf } from '../submissions.ts';
import { advance } from './advance.ts';
import { Stopwatch } from './waiting.ts';

/** `resting` means that the client is at work, and will say when it is done. */
export type Pace = 'moved' | 'waiting' | 'resting' | 'idle';

/** Looks at the client, and makes the move that its phase calls for. */
export class Mover {
  readonly #pane: PaneSubmitter;
  readonly #scene = new Stopwatch();
  readonly #activity = new Stopwatch();
  #lookedAtMs = 0;

  constructor(private readonly journal: ClientJournal) {
    const path = join(journal.folder, 'typed.json');
    this.#pane = new PaneSubmitter(new TmuxKeyboard(journal), {
      read: (): TypingState => readVersioned<TypingState>(path) ?? {},
      write: (state): void => writeVersioned(path, state, { durable: false }),
    });
  }

  get isTyping(): boolean {
    return this.#pane.stage !== undefined;
  }

  async move(): Promise<Pace> {
    const client = this.journal.read();
    const { phase } = client;
    const { stage } = this.#pane;
    if (phase.name === 'idle' && !stage && (!phase.draft || phase.draft.placed)) return 'idle';
    const before = this.#settledActivity(client);
    // While the agent works there is nothing to submit, only a wait to explain.
    const canRest = before === 'working' && (!stage || stage === 'entered');
    if (canRest) this.#scene.lap('working');
    if (canRest && elapsedMs(this.#lookedAtMs, Date.now()) < NOTICE_MS / 2) return 'resting';

    const seen = await this.#pane.look();
    this.#lookedAtMs = Date.now();
    const situation = {
      client,
      view: this.#view(client, seen, [before, this.#settledActivity(client)]),
      submission: submissionOf(client, seen.box?.paneColumns),
      statusStamp: readStatusFile(client.statusFile).statusUpdatedAt,
    };
    const submitters = [this.#pane, new ModSubmitter(() => wakeMod(this.journal.folder)), new HookSubmitter()];
    const moved = await advance(situation, submitters, (move) => this.journal.dispatch(move));
    return moved ? 'moved' : canRest ? 'resting' : 'waiting';
  }

  #settledActivity(client: Client): Activity {
    const activity = readActivity(client);
    const lastedMs = this.#activity.lap(`${activity} ${client.phase.sinceMs}`);
    return activity === 'between-turns' && lastedMs < NOTICE_MS && !this.#pane.stage ? 'working' : activity;
  }

  #view(client: Client, seen: Sighting, activities: Activity[]): View {
    const veto = activities.find((activity) => activity === 'dialog' || activity === 'backgrounded');
    const obstacle =
      seen.obstacle === 'rewind' || seen.obstacle === 'suspended' ? seen.obstacle : (veto ?? seen.obstacle);
    const working = obstacle !== 'suspended' && (seen.busy || activities.includes('working'));
    const handoff = handoffOf(client);
    const nowMs = Date.now();
    return {
      nowMs,
      working,
      obstacle,
      lastKeyMs: seen.lastKeyMs,
      keyboardTaken: whyKeyboardIsTaken({ ...seen, obstacle }, nowMs),
      modCanSubmit: modCanSubmit(client, obstacle),
      steadyMs: this.#scene.lap(working ? 'working' : `${obstacle ?? seen.box?.empty}`),
      commandFails: handoff && whyCommandFails(client, handoff.via),
    };
  }
}
