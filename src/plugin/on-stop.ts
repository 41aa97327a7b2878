import type { Effect, Hook } from './hook-io.ts';

const ENDS_IN_QUESTION = /[?？][\s*_"'”)]*$/;

export function handle({ input, journal }: Hook): Effect[] {
  if (Array.isArray(input.session_crons))
    journal.dispatch({ type: 'learned', facts: { scheduled: input.session_crons.length > 0 } });
  const askedQuestion = ENDS_IN_QUESTION.test(`${input.last_assistant_message}`.slice(-20));
  return journal.dispatch({ type: 'stop', askedQuestion, canHold: input.hook_event_name === 'Stop' });
}
