import { authorOf } from '../transcript/milestones.ts';
import type { Effect, Hook } from './hook-io.ts';

export function handle({ input, journal }: Hook): Effect[] {
  const author = authorOf(input.prompt ?? '');
  // Only the transcript tells a scheduled prompt from the person's, and the watcher reads it there.
  const from = author === 'person' && journal.read().scheduled ? 'client' : author;
  return journal.dispatch({ type: 'prompt', from, canTell: true });
}
