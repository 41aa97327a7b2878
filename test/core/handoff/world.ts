import { expect } from 'vitest';
import { awaitsAlert } from '../../../src/core/handoff/agent.ts';
import type { Action, Move } from '../../../src/core/handoff/events.ts';
import { handoffOf, initialClient, step } from '../../../src/core/handoff/machine.ts';
import { modCanSubmit } from '../../../src/session/requests.ts';
import { advance } from '../../../src/session/watcher/advance.ts';
import { HookSubmitter } from '../../../src/submit/hook.ts';
import { whyKeyboardIsTaken } from '../../../src/submit/keyboard.ts';
import { ModSubmitter } from '../../../src/submit/mod.ts';
import { PaneSubmitter, type TypingState } from '../../../src/submit/pane.ts';

const LINES = { ask: '[tidemark] ask', command: '/compact focus', continuation: '[tidemark] continue' };
const PURPOSES = {
  asking: 'ask',
  waiting: 'command',
  compacting: 'command',
  resuming: 'continuation',
  recovering: 'continuation',
};
const STANDBY = { pid: 2, started: '' };
const LISTENER = { pid: 3, started: '' };
const KEY = 'z';
const CRASH = new Error('The watcher died.');

/** A model of Claude Code, its box and the person, around the real state machine, watcher and submitters. */
export class World {
  client = initialClient();
  nowMs = 1e12;
  box = '';
  dialog = false;
  activity: 'idle' | 'turn' | 'compacting' = 'idle';
  lastKeyMs = 0;
  standby = false;
  /** Handoffs that ended a turn, with no turn since. */
  stranded = new Set<string>();
  /** The handoff whose resume the agent counts on, until it is set going, told otherwise, or the person steps in. */
  promised?: string;
  /** A turn died on an error, and since then no turn has begun, and the person has neither acted nor been alerted. */
  died = false;
  continuations: string[] = [];
  commands: string[] = [];
  results = new Map<string, string>();
  alarmed = new Set<string>();
  #typedByPerson = 0;
  #seen = { scene: '', sinceMs: 0 };
  #serial = 0;
  #running = '';
  #lateBoundary = false;
  #askedAtStop = false;
  #askedQuestion = false;
  /** Handoffs that the person has put a prompt or Esc in the way of. */
  #overruled: (string | undefined)[] = [];

  #typing: TypingState = {};

  submittedByMod = 0;
  #hasPane: boolean;
  #listens: boolean;
  #modHelper?: { pid: number; started: string };
  /** What the mod has taken and has yet to submit, and the attempt that it belongs to. */
  #taken?: { text: string; attempt: string; offer: boolean };
  /** After Esc, the client takes nothing from a plugin until the person's next prompt. */
  #stopped = false;

  get handoff() {
    return handoffOf(this.client);
  }

  constructor({ pane = true, mod = false } = {}) {
    [this.#hasPane, this.#listens] = [pane, mod];
    this.#attach(false);
    this.#dispatch({ type: 'configured', settings: { mode: 'auto' } });
    if (mod) this.#dispatch({ type: 'started', helper: 'listener', process: LISTENER });
  }

  ready({ next, via, offer }) {
    if (this.activity === 'idle') this.notification();
    if (this.activity !== 'turn') return;
    const [answer] = this.#dispatch({ type: 'ready', id: `h${++this.#serial}`, via, offer, working: true, next });
    if (answer.type === 'accept' && !next && !this.#askedAtStop && !this.#askedQuestion && !this.handoff.order)
      expect(answer.resume, 'a default `ready` in mid-task').toBe(true);
    this.promised = answer.type === 'accept' && answer.resume ? this.handoff.id : undefined;
    this.standby = true;
    this.#dispatch({ type: 'started', helper: 'hook', process: STANDBY });
  }

  now({ via, offer, flag, other }) {
    const order = { skipLedger: flag, keepGoing: other };
    this.#dispatch({ type: 'now', id: `h${++this.#serial}`, via, offer, working: this.activity !== 'idle', order });
  }

  batch() {
    if (this.activity !== 'turn' || this.dialog) return;
    const actions = this.#dispatch({
      type: 'batch',
      canSubmit: (this.#hasPane && this.box === '') || this.#modIsFree(),
    });
    if (!actions.some(({ type }) => type === 'end-turn')) return;
    this.activity = 'idle';
    this.stranded.add(this.handoff.id);
    this.promised = this.handoff.id;
  }

  /** The agent has let the last nudge pass. The same hook goes on to the batch. */
  overdue() {
    if (this.activity !== 'turn' || this.dialog) return;
    const { paused, phase } = this.client;
    const id = `forced${++this.#serial}`;
    this.#dispatch({ type: 'overdue', id, via: 'clear', offer: false, working: true });
    if (paused || phase.name !== 'idle') expect(this.handoff?.id).not.toBe(id);
    else expect(this.handoff, 'with no ledger, only a summary will do').toMatchObject({ id, via: 'compact' });
    this.batch();
  }

  stop() {
    this.#endTurn({ askedQuestion: false });
  }

  question() {
    this.#askedQuestion = true;
    this.#endTurn({ askedQuestion: true });
  }

  apiError({ kind = 'transient', flag = true }) {
    if (this.activity !== 'turn') return;
    const error = { kind, reason: kind, resetAtMs: kind === 'limit' ? this.nowMs + 600_000 : undefined };
    const recovery = flag ? { id: `h${++this.#serial}`, via: 'compact', offer: false, working: false } : undefined;
    this.promised = undefined;
    this.died = kind !== 'limit';
    this.#endTurn({ askedQuestion: false, error, recovery });
  }

  /** The turn ends with a full context, and the Stop hook suggests a handoff. The agent may decline. */
  wrapUp() {
    if (this.activity !== 'turn' || this.handoff) return;
    this.stop();
    this.activity = 'turn';
    this.#askedAtStop = true;
    this.#dispatch({ type: 'wrap-up-asked' });
  }

  #endTurn(ending: { askedQuestion: boolean; error?: object; recovery?: object }) {
    if (this.activity !== 'turn') return;
    this.#askedAtStop = this.#dispatch({ type: 'stop', ...ending }).some(({ type }) => type === 'hold-turn');
    if (ending.error) expect(this.#askedAtStop, 'a failed turn cannot be held').toBe(false);
    if (!this.#askedAtStop) this.activity = 'idle';
  }

  notification() {
    if (this.activity === 'idle') this.#beginTurn('client');
  }

  /** The running compaction ends: well, with the PostCompact hook or without it, or badly. */
  summary({ flag, other }) {
    if (this.activity !== 'compacting') return;
    this.activity = 'idle';
    if (!flag) return void this.#dispatch({ type: 'compaction-failed', reason: 'API', transient: other });
    this.#dispatch({ type: 'restored', ledger: { source: 'agent' } });
    if (other) this.#dispatch({ type: 'compacted' });
    this.#lateBoundary = true;
  }

  autoCompact() {
    if (this.activity === 'turn') this.#lateBoundary = true;
  }

  type() {
    if (this.dialog) return;
    this.lastKeyMs = this.nowMs += 1;
    this.box += KEY;
    this.#typedByPerson += 1;
  }

  clearBox() {
    this.lastKeyMs = this.nowMs += 1;
    this.box = '';
    this.#typedByPerson = 0;
  }

  enter() {
    if (this.dialog || !this.box || this.activity !== 'idle') return;
    this.lastKeyMs = this.nowMs += 1;
    this.#submit();
  }

  escape() {
    this.lastKeyMs = this.nowMs += 1;
    if (this.activity === 'turn') this.promised = undefined;
    this.#stopped ||= !this.dialog && this.activity !== 'idle';
    if (this.dialog) this.dialog = false;
    else if (this.activity === 'compacting') this.box ||= this.#running;
    else if (this.activity === 'turn') this.#interrupt();
    this.activity = 'idle';
  }

  #interrupt() {
    this.#overruled.push(this.handoff?.id);
    this.#dispatch({ type: 'interrupted' });
  }

  toggleDialog() {
    this.dialog = !this.dialog;
  }

  control({ command }) {
    if (command !== 'resume') this.died = false;
    this.#dispatch({ type: command });
  }

  killStandby() {
    this.standby = false;
  }

  /** Esc, an instant too late to stop the compaction. */
  lateEscape() {
    this.#stopped = true;
  }

  /** The mod's helper dies, before or after it has taken a text, and at times the listener with it. */
  killMod({ flag, other }) {
    this.#modHelper = this.#taken = undefined;
    if (flag && other) this.#listens = false;
  }

  /** One step of the mod's: its helper takes a text, or it submits the one that was taken. */
  mod() {
    if (!this.#taken) return this.#take();
    // The client keeps a plugin's text queued while a dialog is open.
    if (this.dialog) return;
    const { text, attempt, offer } = this.#taken;
    this.#taken = undefined;
    if (this.activity !== 'idle') return void this.#dispatch({ type: 'declined' });
    if (this.#stopped) return void this.#dispatch({ type: 'declined', refusal: 'stopped', afterEsc: true });
    expect(offer, 'the mod sent what was the person’s to send').toBeFalsy();
    this.submittedByMod += 1;
    if (text === LINES.continuation) this.continuations.push(attempt);
    if (text.startsWith('/')) this.commands.push(attempt);
    this.#run(text);
  }

  #take() {
    const [action] = this.#modHelper ? this.#dispatch({ type: 'taken', process: this.#modHelper }) : [];
    if (action?.type !== 'send') return;
    expect(this.#overruled, 'a text taken after the person’s prompt or Esc').not.toContain(this.#attempt());
    this.#modHelper = undefined;
    this.#taken = { text: action.text, attempt: this.#attempt(), offer: this.#submission().offer };
  }

  #wakeMod() {
    if (!this.#listens || this.#taken || this.#modHelper) return;
    this.#modHelper = { pid: 10 + ++this.#serial, started: '' };
    this.#dispatch({ type: 'started', helper: 'mod', process: this.#modHelper });
  }

  #isAlive = (id) => (id?.pid === LISTENER.pid ? this.#listens : id !== undefined && id.pid === this.#modHelper?.pid);

  #modIsFree() {
    return modCanSubmit(this.client, this.dialog ? 'dialog' : undefined, this.#isAlive);
  }

  pass({ ms }) {
    // The mod submits a text within milliseconds of taking it.
    if (Math.abs(ms) > 10 && this.#taken) this.mod();
    this.nowMs += ms;
  }

  /** One round of the watcher and the standby. The watcher may die with its move written down and its keys unsent. */
  async watch({ crash = false } = {}) {
    if (this.#lateBoundary) this.#dispatch({ type: 'boundary', uuid: `b${++this.#serial}`, writtenAtMs: this.#serial });
    this.#lateBoundary = false;
    if (awaitsAlert(this.client) && Math.abs(this.nowMs - this.lastKeyMs) > 60_000)
      this.#dispatch({ type: 'person-away' });
    const store = {
      read: () => this.#typing,
      write: (state) => {
        this.#typing = state;
      },
    };
    const pane = new PaneSubmitter(this.#keyboard(crash), store);
    const situation = { client: this.client, view: this.#view(await pane.look()), submission: this.#submission() };
    const mod = new ModSubmitter(() => this.#wakeMod(), this.#isAlive);
    await advance(situation, [pane, mod, new HookSubmitter(() => this.standby)], (move) => this.#dispatch(move)).catch(
      (error) => expect(error).toBe(CRASH),
    );
    if (crash) this.#seen.scene = '';
    if (this.standby && this.#dispatch({ type: 'taken', process: STANDBY }).length > 0) {
      this.continuations.push(this.#attempt());
      this.standby = false;
      this.notification();
    }
    expect(this.box.split(KEY).length - 1, 'the person’s text').toBe(this.#typedByPerson);
  }

  #keyboard(crash: boolean) {
    const send = async (press: () => void) => {
      if (crash) throw CRASH;
      expect(this.dialog, 'keys into a dialog').toBe(false);
      press();
      return true;
    };
    const box = { empty: this.box === '', rows: [this.box], clipped: false, paneColumns: 120, paneRows: 40 };
    const screen = this.dialog
      ? { obstacle: 'dialog' as const }
      : this.#hasPane
        ? { box }
        : { obstacle: 'no-pane' as const };
    const lastKeyMs = this.#hasPane ? this.lastKeyMs : 0;
    return {
      look: async () => ({ ...screen, busy: this.activity !== 'idle', lastKeyMs, proof: '' }),
      paste: (text) =>
        send(() => {
          expect(this.box, 'a paste over something').toBe('');
          this.box = text;
        }),
      erase: (text) =>
        send(() => {
          expect(this.box).toContain(text);
          this.box = this.box.replace(text, '');
        }),
      submit: () =>
        send(() => {
          expect(this.activity).toBe('idle');
          expect(this.box, 'Enter on text that is not the one wanted').toBe(this.#submission().text);
          if (this.box === LINES.continuation) this.continuations.push(this.#attempt());
          if (this.box.startsWith('/')) this.commands.push(this.handoff.id);
          this.#submit();
        }),
    };
  }

  #attempt() {
    return this.handoff?.id ?? `${this.client.stop.id}, try ${this.client.stop.tries}`;
  }

  #submission() {
    const { phase } = this.client;
    const purpose = PURPOSES[phase.name];
    if (!purpose || (phase.name === 'asking' && phase.ask !== 'due')) return undefined;
    const { id, offer, via } = this.handoff ?? { id: this.client.stop?.id, offer: false };
    const text = purpose === 'command' && via === 'clear' ? '/clear' : LINES[purpose];
    return { id, purpose, text, offer: offer && purpose !== 'continuation' };
  }

  #submit() {
    const text = this.box;
    this.box = '';
    this.#typedByPerson = 0;
    this.#stopped = false;
    this.#run(text);
  }

  #run(text: string) {
    if (text === '/clear') return this.#attach(true);
    if (!text.startsWith('/')) return this.#beginTurn(text.startsWith('[tidemark]') ? 'tidemark' : 'person');
    this.activity = 'compacting';
    this.#running = text.replaceAll(KEY, '');
    this.#dispatch({ type: 'compaction-began' });
  }

  #beginTurn(from) {
    this.activity = 'turn';
    this.stranded.clear();
    this.died = false;
    this.#askedAtStop = false;
    if (from === 'person') this.#overruled.push(this.handoff?.id);
    if (from === 'person' || this.client.phase.name === 'resuming') this.promised = undefined;
    for (const seenBy of ['hook', 'transcript'] as const) this.#dispatch({ type: 'prompt', from, seenBy });
  }

  #attach(cleared: boolean) {
    if (!this.handoff) this.died = false;
    const conversation = { session: `s${++this.#serial}`, transcript: '', project: '' };
    this.#dispatch({
      type: 'attached',
      conversation,
      statusFile: '',
      bookmark: { offset: 0 },
      cleared,
      resumed: false,
    });
  }

  #view(seen) {
    const scene = `${seen.busy} ${this.dialog} ${this.box === ''}`;
    if (scene !== this.#seen.scene) this.#seen = { scene, sinceMs: this.nowMs };
    return {
      ...{ nowMs: this.nowMs, working: seen.busy, obstacle: seen.obstacle, lastKeyMs: seen.lastKeyMs },
      modCanSubmit: this.#modIsFree(),
      keyboardTaken: whyKeyboardIsTaken(seen, this.nowMs),
      steadyMs: Math.abs(this.nowMs - this.#seen.sinceMs),
    };
  }

  #dispatch(move: Move): Action[] {
    if (move.type === 'sending') expect(this.dialog, 'a text sent under a dialog').toBe(false);
    const { state: client, actions } = step(this.client, { ...move, atMs: this.nowMs });
    for (const item of client.outbox) if (item.kind === 'wait' && item.stalled) this.alarmed.add(item.id);
    if (client.alarm || client.phase.wait?.stalled) this.died = false;
    if (client.lastResult)
      this.results.set(client.lastResult.id, `${client.lastResult.outcome}: ${client.lastResult.reason}`);
    if (actions.some((action) => 'text' in action && action.text.includes('will not resume you')))
      this.promised = undefined;
    this.client = { ...client, outbox: [] };
    return actions;
  }
}
