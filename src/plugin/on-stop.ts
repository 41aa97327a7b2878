import { withDocsStep } from './docs-step.ts';
import type { Effect, Hook } from './hook-io.ts';
import { safely } from './marks.ts';

const ENDS_IN_QUESTION = /[?？][\s*_"'”)]*$/;
/** A question can also be followed by its options, or by a last remark. */
const HOLDS_QUESTION = /？|\?[*_"'”)]*(?:\s|$)/;
const CLOSING_LENGTH = 600;

export async function handle(hook: Hook): Promise<Effect[]> {
  const { input, journal } = hook;
  if (Array.isArray(input.session_crons))
    journal.dispatch({ type: 'learned', facts: { scheduled: input.session_crons.length > 0 } });
  const closing = `${input.last_assistant_message}`.slice(-CLOSING_LENGTH);
  const canHold = input.hook_event_name === 'Stop';
  const { handoff } = journal.read();
  const effects = journal.dispatch({ type: 'stop', askedQuestion: ENDS_IN_QUESTION.test(closing), canHold });
  if (handoff || !canHold) return withDocsStep(hook, effects);

  const { adviseAtStop } = await import('./nudges.ts');
  return [...effects, ...(await safely(() => adviseAtStop(hook, { mayAsk: !HOLDS_QUESTION.test(closing) })))];
}
