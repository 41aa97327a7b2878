import type { Keyboard, Sighting } from '../pane/keyboard.ts';
import type { ClientJournal } from './client.ts';

export const NO_PANE: Sighting = { obstacle: 'no-pane', busy: false, lastKeyMs: 0, proof: '' };

export async function keyboardOf(journal: ClientJournal): Promise<Keyboard | undefined> {
  const { pane } = journal.read();
  if (!pane) return undefined;
  const { TmuxKeyboard } = await import('../pane/tmux-keyboard.ts');
  return new TmuxKeyboard(pane, journal.process);
}

export async function lookAt(journal: ClientJournal): Promise<Sighting> {
  return (await (await keyboardOf(journal))?.look()) ?? NO_PANE;
}
