import { classifyApiError } from '../../claude/errors.ts';
import { type Effect, isHeadless } from '../../claude/hooks.ts';
import { authorOf } from '../../claude/transcript/prompts.ts';
import { handoffOf } from '../../core/handoff/machine.ts';
import { asksQuestion } from '../../core/question.ts';
import { KICKOFF, ledgerWanted } from '../../core/texts/handoff.ts';
import { emit } from '../feature.ts';
import { describeRequest } from '../requests.ts';
import { adviseAtPrompt, adviseAtStop, noteBarredTools, safely } from '../watermark.ts';
import { type Hook, withDocsStep } from './hook-io.ts';

export async function onPrompt(hook: Hook): Promise<Effect[]> {
  const { input, journal } = hook;
  const prompt = input.prompt ?? '';
  const command = /^\s*\/tidemark:(handoff|wrap-up)(?:\s|$)/.exec(prompt)?.[1];
  // Its own hook answers it, and it must not count as a prompt that drops a pending handoff.
  if (command === 'handoff') return [];

  // Only a kickoff waits for the features, which may turn it down. Any other prompt must stop a handoff at once.
  const kickoff = KICKOFF.test(prompt) ? (await emit('promptSubmitted', hook)).flat() : undefined;
  if (kickoff?.some(({ type }) => type === 'block-prompt')) return kickoff;

  noteBarredTools(hook);
  const author = kickoff ? 'person' : authorOf(prompt);
  // Only the transcript tells a scheduled prompt from the person's, and the watcher reads it there.
  const from = author === 'person' && journal.read().scheduled ? 'client' : author;
  const answered = journal.dispatch({ type: 'prompt', from, seenBy: 'hook' });
  const effects = withDocsStep(hook, answered, prompt === ledgerWanted);
  effects.push(...(kickoff ?? (await emit('promptSubmitted', hook)).flat()));
  if (author !== 'person') return effects;
  return [...effects, ...(await safely(() => adviseAtPrompt(hook, { endsDay: command === 'wrap-up' })))];
}

export async function onStop(hook: Hook): Promise<Effect[]> {
  const { input, journal } = hook;
  if (Array.isArray(input.session_crons))
    journal.dispatch({ type: 'scheduled', active: input.session_crons.length > 0 });
  const askedQuestion = asksQuestion(`${input.last_assistant_message}`);
  const handoff = handoffOf(journal.read());
  const effects = journal.dispatch({ type: 'stop', askedQuestion });
  if (handoff) return withDocsStep(hook, effects);
  return [...effects, ...(await safely(() => adviseAtStop(hook, { mayAsk: !askedQuestion })))];
}

export function onStopFailure({ input, journal, config }: Hook): Effect[] {
  const error = classifyApiError(`${input.error}`, `${input.last_assistant_message}`, Date.now());
  const recovers = config.mode === 'auto' && config.recover && !isHeadless();
  const recovery = recovers ? describeRequest(journal.read(), false, 'compact') : undefined;
  return journal.dispatch({ type: 'stop', askedQuestion: false, error, recovery });
}

/** A signal ends the client in an orderly way too, but then the person may not know of it. */
export function onSessionEnd({ input, journal }: Hook): Effect[] {
  return journal.dispatch({ type: 'exiting', byPerson: input.reason !== 'other' });
}
