import { fitsBox, holdsExactly, locateText, showsEndOf } from '../claude/screen.ts';
import { CONFIRM_MS, elapsedMs, MAX_TRIES, NOTICE_MS, REDRAW_MS, SETTLE_MS, STALL_MS } from '../core/handoff/limits.ts';
import { sentOf } from '../core/handoff/machine.ts';
import type { Client } from '../core/handoff/state.ts';
import { PANE_TOO_SMALL } from '../core/texts/handoff.ts';
import type { Keyboard, Sighting } from './keyboard.ts';
import type { Refusal, Round, Submission, Submitter } from './submitter.ts';

/** Text that Tidemark put in the input box. Each stage is saved before its keys are sent, for a later watcher to go on from. */
type Typed = Submission & {
  stage: 'pasted' | 'offered' | 'entered' | 'unwanted';
  sinceMs: number;
  /** As they were at the paste. */
  lastKeyMs: number;
  inputs: Client['inputs'];
  presses: number;
};

/** `misses` counts the times that a handoff's text did not come back as typed, through no act of the person's. */
export type TypingState = { typed?: Typed; misses?: { id: string; count: number } };

type TypingStore = { read(): TypingState; write(state: TypingState): void };

/** How the box compares with the typed text. */
type Comparison = { exact: boolean; present: boolean; empty: boolean; touched: boolean; ageMs: number };

const MAX_MISSES = 3;

/** Types into the client's own input box: only when it is empty, and Enter only on text that it has read back. */
export class PaneSubmitter implements Submitter {
  #state: TypingState;
  #seen: Sighting = { busy: false, lastKeyMs: 0, proof: '' };

  constructor(
    private readonly keyboard: Keyboard,
    private readonly store: TypingStore,
  ) {
    this.#state = store.read();
  }

  /** The stage of any text of Tidemark's that may be in the box. */
  get stage(): Typed['stage'] | undefined {
    return this.#state.typed?.stage;
  }

  /** Each round acts on its one look. The keyboard sends nothing if the pane has changed since. */
  async look(): Promise<Sighting> {
    this.#seen = await this.keyboard.look();
    return this.#seen;
  }

  async submit(submission: Submission, round: Round): Promise<Refusal | undefined> {
    const { view, client } = round;
    const { typed, misses } = this.#state;
    const { box } = this.#seen;
    if (typed) return this.#enterIfReadBack(typed, round);
    if (view.keyboardTaken || !box) return { reason: view.keyboardTaken, final: view.obstacle === 'no-pane' };
    if (submission.purpose === 'draft') return this.#leaveDraft(submission, round);
    if (misses?.id === submission.id && misses.count >= MAX_MISSES)
      return { reason: 'the input box did not take the typed text', final: true };
    if (!fitsBox(submission.text, box)) return { reason: PANE_TOO_SMALL };

    const { nowMs: sinceMs, lastKeyMs } = view;
    this.#save({ ...submission, stage: 'pasted', sinceMs, lastKeyMs, inputs: client.inputs, presses: 0 });
    if (!(await this.keyboard.paste(submission.text, this.#seen))) this.#save(undefined);
    return undefined;
  }

  async followUp(round: Round): Promise<boolean> {
    const before = this.#state.typed;
    const stage = before && stageNow(before, round);
    if (before && stage !== before.stage) this.#save(stage && { ...before, stage, sinceMs: round.view.nowMs });
    const { typed } = this.#state;
    const box = typed && this.#compare(typed, round);
    if (!typed || !box) return false;
    if (typed.stage === 'pasted') this.#checkPasted(typed, box, round);
    else if (typed.stage === 'offered') this.#checkOffered(box, round);
    else if (typed.stage === 'entered') this.#checkEntered(typed, box, round);
    else await this.#erase(typed, box);
    return this.#state.typed !== typed;
  }

  withdraw(): void {
    const { typed } = this.#state;
    if (typed) this.#save({ ...typed, stage: 'unwanted' });
  }

  async #leaveDraft({ text }: Submission, { commit, tell }: Round): Promise<undefined> {
    if (commit({ route: 'pane' }) && !(await this.keyboard.paste(text, this.#seen))) tell({ type: 'not-sent' });
  }

  async #enterIfReadBack(typed: Typed, round: Round): Promise<Refusal | undefined> {
    const { view, commit, tell } = round;
    if (typed.stage === 'offered') return void tell({ type: 'offered' });
    if (typed.stage !== 'pasted' || !this.#compare(typed, round)?.exact) return whyNotEntered(typed, round);
    if (typed.offer) {
      this.#save({ ...typed, stage: 'offered', sinceMs: view.nowMs });
      tell({ type: 'offered' });
    } else if (commit({ route: 'pane' })) {
      const pressed = { ...typed, sinceMs: view.nowMs, presses: typed.presses + 1 };
      this.#save({ ...pressed, stage: 'entered' });
      if (await this.keyboard.submit(this.#seen)) return undefined;
      this.#save(pressed);
      tell({ type: 'not-sent' });
    }
    return undefined;
  }

  #checkPasted(typed: Typed, { exact, present, empty, touched, ageMs }: Comparison, { view }: Round): void {
    if (present && (!exact || touched || view.working || typed.presses >= MAX_TRIES))
      this.#save({ ...typed, stage: 'unwanted', sinceMs: view.nowMs }, !touched && !view.working);
    else if (!present && ageMs > (empty ? CONFIRM_MS : SETTLE_MS)) this.#save(undefined, !touched);
  }

  #checkOffered({ empty, ageMs }: Comparison, { view, tell }: Round): void {
    if (view.working || !empty || Math.min(ageMs, view.steadyMs) < SETTLE_MS) return;
    this.#save(undefined);
    tell({ type: 'give-up', result: { outcome: 'cancelled', reason: 'the person took the text out of the box' } });
  }

  /** The text is in the box of an idle client: Esc or another plugin's hook put it back, or the Enter never arrived. */
  #checkEntered(typed: Typed, { present, touched, ageMs }: Comparison, { client, view, tell }: Round): void {
    const steadyMs = Math.min(ageMs, view.steadyMs);
    if (view.working || !present || steadyMs < NOTICE_MS) return;
    if (touched || sentOf(client)?.heard) {
      this.withdraw();
      tell({ type: 'returned', byPerson: touched });
    } else if (steadyMs >= SETTLE_MS / 2) {
      this.#save({ ...typed, stage: 'pasted', sinceMs: view.nowMs });
      tell({ type: 'not-sent' });
    }
  }

  async #erase(typed: Typed, { exact, present, touched, ageMs }: Comparison): Promise<void> {
    // A key that has not shown as text may be about to open another screen, which would get the erasing keys.
    if (present ? exact && touched && ageMs < REDRAW_MS : ageMs <= SETTLE_MS) return;
    // Once only: a second erasure behind a slow first one would reach the person's text.
    this.#save(undefined);
    if (present && !(await this.keyboard.erase(typed.text, this.#seen))) this.#save(typed);
  }

  #compare({ text, sinceMs, lastKeyMs }: Typed, { view }: Round): Comparison | undefined {
    const { box } = this.#seen;
    if (!box || view.obstacle) return undefined;
    const touched = view.lastKeyMs > lastKeyMs;
    const present = locateText(box, text) !== undefined || (!touched && showsEndOf(box, text));
    const exact = present && holdsExactly(box, text);
    return { exact, present, empty: box.empty, touched, ageMs: elapsedMs(sinceMs, view.nowMs) };
  }

  #save(typed: Typed | undefined, missed = false): void {
    const { typed: before, misses } = this.#state;
    const count = misses && misses.id === before?.id ? misses.count : 0;
    const state = { typed, misses: missed && before ? { id: before.id, count: count + 1 } : misses };
    this.store.write(state);
    this.#state = state;
  }
}

/** With the box in sight, text that does not come back as typed is given up in time, so that is no stall. */
function whyNotEntered({ sinceMs }: Typed, { view }: Round): Refusal {
  if (view.obstacle) return { begun: true, reason: view.keyboardTaken };
  const ageMs = elapsedMs(sinceMs, view.nowMs);
  const reason = ageMs < NOTICE_MS ? undefined : 'typed text has not been read back';
  return { begun: true, reason, expected: ageMs < STALL_MS };
}

/** What the state machine's progress means for the typed text. Undefined once the client has consumed it. */
function stageNow(typed: Typed, { client, submission }: Round): Typed['stage'] | undefined {
  const wanted = submission?.id === typed.id && submission.purpose === typed.purpose;
  if (typed.stage === 'unwanted') return 'unwanted';
  // The person may have pressed Enter on it, or the last watcher may have died just before its own.
  if (wanted && sentOf(client)?.route === 'pane') return 'entered';
  if (typed.stage === 'entered' || client.inputs.ours !== typed.inputs.ours) return undefined;
  // Once another turn has begun, the text would only be queued behind it.
  const overtaken = typed.stage === 'pasted' && client.inputs.others !== typed.inputs.others;
  return wanted && !overtaken ? typed.stage : 'unwanted';
}
