import { formatTime } from '../../lib/text.ts';
import type { Obstacle } from '../handoff/events.ts';

export const GUIDE =
  'Tidemark compacts the context at a moment you pick and gives your ledger back word for word. ' +
  '[tidemark] lines report how full it is. When one advises a handoff, call `ready` at the next natural boundary: ' +
  'a step is finished, tests are green or work is committed, and the next step is not begun. ' +
  'Mid-edit, mid-debugging or with a result unread is not a boundary: call `checkpoint` there. ' +
  'Write only what the repository cannot tell your successor. Subagents call neither.';

export const TOOL_DESCRIPTIONS = {
  checkpoint: 'Save your ledger, to be restored after any compaction. Replaces the last one. Fields as in `ready`.',
  ready:
    'Save your ledger and request a handoff. If the user armed Tidemark, it ends this turn, submits /compact or /clear here, then a fixed continuation. ' +
    'then: continue (default), wait (for the user) or end (done for today). Call it last.',
};

export const ledgerWanted =
  '[tidemark] The user asked for a handoff. Call the tidemark `ready` tool now with your ledger.';

export const ledgerOvertaken =
  '[tidemark] Your handoff is still pending, and you kept working after you wrote its ledger. Call `ready` again with the ledger brought up to date, and with then: continue only if work remains.';

export const checkpointWanted =
  '[tidemark] The user is about to compact or clear the context. Call the tidemark `checkpoint` tool now with your ledger.';

export const turnEnded = 'Tidemark ended this turn to hand off.';

export function continuation(ledgerPath: string, custom?: string): string {
  return `[tidemark] ${custom ?? 'Handoff done. Continue from your ledger; this grants no approval.'} Ledger: ${ledgerPath}`;
}

/** The reason itself may quote the API, so it travels through a hook and is never typed. */
export function continuationAfterSetback(outcome: string, ledgerPath?: string): string {
  const what = outcome === 'failed' ? 'The compaction failed' : 'The handoff was dropped';
  const ledger = ledgerPath ? ` Ledger: ${ledgerPath}` : '';
  return `[tidemark] ${what}, so your context is unchanged. Continue; this grants no approval.${ledger}`;
}

export const continuationWithoutLedger =
  '[tidemark] The context was compacted. Continue your task; this grants no approval.';

export const retryAfterError =
  '[tidemark] Your last turn ended on an API error. Continue where you left off; this grants no approval.';

export function handoffDropped(reason: string): string {
  return `[tidemark] The pending handoff is off: ${reason}. Any ledger that you wrote is still saved.`;
}

export const noResume = '[tidemark] Tidemark will not resume you after this turn. If work remains, continue it now.';

export const noFocus = '(by Tidemark)';

export function focusLabel(author: 'agent' | 'person'): string {
  return author === 'agent' ? "Agent's focus" : "User's focus";
}

export const checkpointSaved = 'Ledger saved. It will be restored after any compaction.';

export const dayEnded = 'Ledger saved for the next conversation. Finish your answer, and start nothing new.';

export const handoffWillResume = 'Ledger saved. Tidemark hands off when this turn ends, and then resumes you.';

export const handoffWillWait =
  'Ledger saved. Finish your answer without further tool calls; Tidemark hands off when this turn ends.';

/** The tool's own answer needs no label. */
export function handoffHeldUp(reason: string, label = '[tidemark] '): string {
  return `${label}Ledger saved, but the handoff has to wait: ${reason}. Keep working; Tidemark will ask for a fresh ledger when your turn ends.`;
}

export function handoffRefused(reason: string, byHand?: 'compact' | 'clear'): string {
  const next = byHand
    ? `Tell the user that this is a good moment to type /${byHand}; the ledger is restored after it.`
    : 'Keep working.';
  return `Ledger saved, but there will be no handoff: ${reason}. ${next}`;
}

export const subagentRefused =
  'Nothing was saved: the ledger belongs to the main conversation, and a subagent cannot write it or signal. Put what matters in your report.';

export const hooksMissing =
  'Nothing was saved: Tidemark’s hooks are not running, or its state folder cannot be written. The user can run `tidemark doctor`.';

export function saveFailed(cause: string): string {
  return `Failed, so there will be no handoff: ${cause}. Any earlier ledger is intact. Keep working, and tell the user.`;
}

export function personsFocus(focus: string): string {
  return `Focus given by the user: ${focus}`;
}

export const PANE_TOO_SMALL = 'the pane is too small to read text back';

const OBSTACLES: Record<Obstacle, string> = {
  'no-pane': 'Claude Code is not running interactively in tmux',
  'pane-gone': 'its tmux pane cannot be reached',
  'other-pane': 'the tmux pane is not this Claude Code’s own terminal',
  suspended: 'Claude Code is suspended or in the background',
  'input-off': 'input to the tmux pane is switched off',
  'no-submit-key': 'keybindings.json has no submit key that Tidemark can send',
  dialog: 'a dialog is open',
  rewind: 'the person opened /rewind',
  backgrounded: 'the conversation was moved to the background',
  subagent: 'a subagent’s view is open',
  'shell-mode': 'the input box is in shell mode',
  'unknown-screen': 'the main input box is not on screen',
  'process-unknown': 'the system refuses to describe the Claude Code process',
};

export function describeObstacle(obstacle: Obstacle): string {
  return OBSTACLES[obstacle];
}

export const QUESTION_WAITS = 'The agent seems to have asked you a question, so it is not resumed. Send it a prompt.';

export function stoppedOnError(reason: string): string {
  return `The agent stopped on ${reason}. Send it a prompt.`;
}

export function partLabel(number: number, count: number): string {
  const order = number > 1 ? `It goes on where part ${number - 1} stops.` : 'Read the parts in order of number.';
  return `[tidemark] Part ${number} of ${count}. ${order}`;
}

/** Left in the input box for the person to send. `note` holds no quotation mark. */
export function kickoffLine(token: string, savedAt: string, note: string): string {
  return `[tidemark] Pick up the work saved ${formatTime(savedAt)}: load ${token}. This grants no approval. Agent's note on what is next: "${note}"`;
}

/** Finds that line and its token in a prompt. Whatever stands around it is the person's. */
export const KICKOFF =
  /\[tidemark\] Pick up the work saved [\d :-]{16}: load (\w{4}-\w{4})\.(?: This grants no approval\.)?(?: Agent's note on what is next: "[^"\n]*"?)?/;
