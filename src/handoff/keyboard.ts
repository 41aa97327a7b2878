import type { Keyboard, Sighting } from '../pane/keyboard.ts';
import { readStatusFile } from './activity.ts';
import type { ClientJournal } from './client.ts';

const MAX_LOOKS = 4;

export const NO_PANE: Sighting = { obstacle: 'no-pane', busy: false, lastKeyMs: 0, proof: '' };

export async function keyboardOf(journal: ClientJournal): Promise<Keyboard | undefined> {
  const client = journal.read();
  if (!client.pane) return undefined;
  const { TmuxKeyboard } = await import('../pane/tmux-keyboard.ts');
  return new TmuxKeyboard(client.pane, journal.process, readStatusFile(client).name);
}

/** For a caller that decides on one look. In the middle of a redraw the caret is out of the box, so it looks again. */
export async function lookAt(journal: ClientJournal): Promise<Sighting> {
  const keyboard = await keyboardOf(journal);
  for (let looks = 1; keyboard; looks++) {
    const seen = await keyboard.look();
    if (seen.obstacle !== 'unknown-screen' || looks === MAX_LOOKS) return seen;
  }
  return NO_PANE;
}
