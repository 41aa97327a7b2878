import { handoffHeldUp } from '../texts/handoff.ts';
import type { Action, Transitions } from './events.ts';
import { enter } from './outcomes.ts';
import { endTurnIfWanted, noteTurnEnd, pending } from './pending.ts';

/** `ready` has returned, and the tool calls that were made together with it are still running. */
export const signalled: Transitions<'signalled'> = {
  ...pending,

  batch(client, event, phase): Action[] {
    // The agent was told that it may stop, but its handoff could now wait all night.
    if (event.heldUpBy && phase.handoff.promised) {
      phase.handoff.promised = false;
      client.toAgent.push(handoffHeldUp(event.heldUpBy));
    }
    enter(client, { name: 'waiting', handoff: phase.handoff }, event.atMs);
    return endTurnIfWanted(phase, event);
  },

  stop(client, event, { handoff }): undefined {
    noteTurnEnd(client, handoff, event);
    enter(client, { name: 'waiting', handoff }, event.atMs);
  },
};
