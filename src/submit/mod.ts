import { closeSync, constants, openSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { SHOW } from '../claude/mod.ts';
import { REDRAW_MS } from '../core/handoff/limits.ts';
import { sentOf } from '../core/handoff/machine.ts';
import { hasLasted } from '../core/handoff/plan.ts';
import { isRunning } from '../lib/process.ts';
import { clip, oneLine } from '../lib/text.ts';
import type { Refusal, Round, Submission, Submitter } from './submitter.ts';

/** Has the mod submit the text from inside the client, with no keystroke. The input box stays as it is. */
export class ModSubmitter implements Submitter {
  /** `wake` has the mod start the helper that takes a text. */
  constructor(
    private readonly wake: () => void,
    private readonly isAlive = isRunning,
  ) {}

  async submit({ text, offer }: Submission, { client, view, commit }: Round): Promise<Refusal | undefined> {
    if (offer) return { final: true };
    if (!view.modCanSubmit) return { final: true, reason: client.pane ? undefined : client.modRefused };
    // In the middle of a redraw no screen is recognised.
    if (view.obstacle === 'unknown-screen' && !hasLasted(client.phase, view, REDRAW_MS)) return { expected: true };
    if (!this.isAlive(client.helpers.mod)) {
      this.wake();
      return { reason: 'Tidemark’s mod has not answered' };
    }
    commit({ route: 'mod', text });
    return undefined;
  }

  /** Until the helper has taken a text, it can be taken back for another try or another route. */
  async followUp({ client, view, tell }: Round): Promise<boolean> {
    const sent = sentOf(client);
    if (sent?.route !== 'mod' || !sent.text) return false;
    if (view.modCanSubmit && this.isAlive(client.helpers.mod)) return false;
    tell({ type: 'not-sent' });
    return true;
  }
}

/** A pipe takes 512 bytes in one piece on any system. */
const MAX_SHOWN_LENGTH = 160;

/** The mod cannot watch a file. So it keeps a `cat` on this named pipe, which costs nothing until a line is written. */
export function listenerPipe(clientFolder: string): string {
  return join(clientFolder, 'mod.pipe');
}

/** Once its client has gone, this ends the listener instead: it has nowhere to pass the line. */
export function wakeMod(clientFolder: string): void {
  writeLine(clientFolder, '');
}

/** Has the mod draw this above the prompt. False if it did not get the text. */
export function showInMod(clientFolder: string, text: string): boolean {
  return writeLine(clientFolder, SHOW + clip(oneLine(text), MAX_SHOWN_LENGTH));
}

function writeLine(clientFolder: string, line: string): boolean {
  let fd: number | undefined;
  try {
    fd = openSync(listenerPipe(clientFolder), constants.O_WRONLY | constants.O_NONBLOCK);
    writeSync(fd, `${line}\n`);
    return true;
  } catch {
    // Nobody listens, or earlier lines are still unread.
    return false;
  } finally {
    if (fd !== undefined) closeSync(fd);
  }
}
