import { AWAY_MS, REDRAW_MS } from '../core/handoff/limits.ts';
import { hasLasted, unattendedMs } from '../core/handoff/plan.ts';
import { isRunning } from '../lib/process.ts';
import type { Refusal, Round, Submission, Submitter } from './submitter.ts';

/** Starts a turn with no keystroke, through the background hook that stands by. It cannot run a command. */
export class HookSubmitter implements Submitter {
  constructor(private readonly isAlive = isRunning) {}

  async submit({ purpose, text }: Submission, { client, view, commit }: Round): Promise<Refusal | undefined> {
    const reachable = this.isAlive(client.helpers.hook) && view.obstacle !== 'suspended' && view.obstacle !== 'dialog';
    if (purpose !== 'continuation' || !reachable) return { final: true };
    // A person who is at the keyboard may be about to send a prompt. With nobody there, the box is watched for a moment.
    const due = view.keyboardTaken
      ? unattendedMs(client.phase, view) >= AWAY_MS
      : hasLasted(client.phase, view, REDRAW_MS);
    if (!due) return { expected: true };
    commit({ route: 'hook', text });
    return undefined;
  }
}
