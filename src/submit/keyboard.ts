import { submitKey } from '../claude/keybindings.ts';
import { locateText, readScreen, type Screen, showsEndOf } from '../claude/screen.ts';
import { readStatusFile } from '../claude/status-file.ts';
import type { Obstacle } from '../core/handoff/events.ts';
import { elapsedMs, QUIET_MS } from '../core/handoff/limits.ts';
import type { Client, PaneAddress } from '../core/handoff/state.ts';
import { describeObstacle } from '../core/texts/handoff.ts';
import { inspectProcesses, type ProcessId, usesTerminal } from '../lib/process.ts';
import { asPaste, sendKeysIf, tmux } from './tmux.ts';

/** One look at the pane. `proof` lets the keyboard tell whether anything has moved since. */
export type Sighting = Screen & { lastKeyMs: number; proof: string };

/** The keys of one client's pane. Each sender returns false, having sent nothing, if the sighting is out of date. */
export interface Keyboard {
  look(): Promise<Sighting>;
  paste(text: string, seen: Sighting): Promise<boolean>;
  submit(seen: Sighting): Promise<boolean>;
  /** Removes that text from the box and leaves whatever is around it. */
  erase(text: string, seen: Sighting): Promise<boolean>;
}

type Supervised = { process: ProcessId; read(): Client };

const MAX_LOOKS = 4;
const LEFT = '\x1b[D';
const RIGHT = '\x1b[C';
const DELETE = '\x1b[3~';
const END = '\x1b[F';
/** Keys of the person's that are on their way, and not on screen yet. */
const UNSEEN_KEYS = 40;

/** For a caller that decides on one look. In the middle of a redraw the caret is out of the box, so it looks again. */
export async function lookAt(client: Supervised): Promise<Sighting> {
  for (let looks = 1; ; looks++) {
    const seen = await new TmuxKeyboard(client).look();
    if (seen.obstacle !== 'unknown-screen' || looks === MAX_LOOKS) return seen;
  }
}

/** Why the keyboard is not Tidemark's at this moment, whatever the agent is doing. */
export function whyKeyboardIsTaken(seen: Omit<Sighting, 'proof'>, nowMs: number): string | undefined {
  const { box, obstacle, lastKeyMs } = seen;
  if (obstacle || !box) return describeObstacle(obstacle ?? 'unknown-screen');
  if (!box.empty) return 'there is a draft in the input box';
  return elapsedMs(lastKeyMs, nowMs) < QUIET_MS ? 'the person is typing' : undefined;
}

/** Types through tmux's paste buffer, which unlike send-keys ignores copy mode and synchronized panes. */
export class TmuxKeyboard implements Keyboard {
  constructor(private readonly client: Supervised) {}

  async look(): Promise<Sighting> {
    const { pane, statusFile } = this.client.read();
    if (!pane) return { obstacle: 'no-pane', busy: false, lastKeyMs: 0, proof: '' };
    const target = ['-p', '-t', pane.id];
    const output = await tmux(pane, [
      ['display-message', ...target, proofFormat(pane)],
      ['capture-pane', '-e', ...target],
    ]);
    const [proof = '', ...lines] = output?.split('\n') ?? [];
    const [serverPid, , tty, inputOff, x, y, columns, rows, keystrokes = ''] = proof.split(' ');
    const lastKeyMs = Math.max(0, ...keystrokes.split('_').map(Number)) * 1000;
    const obstacle = this.#checkIdentity(pane, Number(serverPid), tty) ?? (inputOff === '1' ? 'input-off' : undefined);
    if (obstacle) return { obstacle, busy: false, lastKeyMs, proof };
    const size = { columns: Number(columns), rows: Number(rows) };
    const capture = { styled: lines.join('\n'), caretX: Number(x), caretY: Number(y), ...size };
    const reading = await readScreen(capture, readStatusFile(statusFile).name);
    if (reading.box && !submitKey()) return { obstacle: 'no-submit-key', busy: reading.busy, lastKeyMs, proof };
    return { ...reading, lastKeyMs, proof };
  }

  paste(text: string, seen: Sighting): Promise<boolean> {
    return this.#send(asPaste(text), seen);
  }

  submit(seen: Sighting): Promise<boolean> {
    return this.#send(submitKey(), seen);
  }

  /** Counts from the start of the box, so it does not matter how much more the person has typed by now. */
  erase(text: string, seen: Sighting): Promise<boolean> {
    const start = seen.box && (showsEndOf(seen.box, text) ? 0 : locateText(seen.box, text));
    if (!seen.box || start === undefined) return Promise.resolve(false);
    const toStart = LEFT.repeat(Math.max(text.length, seen.box.rows.join(' ').length) + UNSEEN_KEYS);
    return this.#send(toStart + RIGHT.repeat(start) + DELETE.repeat([...text].length) + END, seen);
  }

  async #send(keys: string | undefined, { proof }: Sighting): Promise<boolean> {
    const [serverPid, , tty] = proof.split(' ');
    const { pane } = this.client.read();
    if (!keys || !pane || this.#checkIdentity(pane, Number(serverPid), tty)) return false;
    return sendKeysIf(pane, `#{==:${proofFormat(pane)},${proof}}`, keys);
  }

  #checkIdentity(pane: PaneAddress, serverPid: number, tty: string | undefined): Obstacle | undefined {
    if (!tty) return 'pane-gone';
    const client = inspectProcesses([this.client.process.pid]).get(this.client.process.pid);
    // Nothing is typed unchecked, but a later look may get an answer.
    if (client === 'unknown') return 'process-unknown';
    const same = client?.started === this.client.process.started && serverPid === pane.serverPid;
    if (!same || !usesTerminal(client, tty)) return 'other-pane';
    return client.suspended || !client.foreground ? 'suspended' : undefined;
  }
}

function proofFormat({ id }: PaneAddress): string {
  // A glob stands in for the id's percent sign, which display-message would hand to strftime.
  const getsKeys = `#{&&:#{m:?${id.slice(1)},#{pane_id}},#{||:#{pane_active},#{pane_synchronized}}}`;
  const keystrokes = `#{S:#{?session_attached,#{P:#{?${getsKeys},#{session_activity}_,}},}}`;
  return `#{pid} #{pane_pid} #{pane_tty} #{pane_input_off} #{cursor_x} #{cursor_y} #{pane_width} #{pane_height} ${keystrokes}`;
}
