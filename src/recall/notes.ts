import { join } from 'node:path';
import { conversationDir } from '../store/paths.ts';
import { readVersioned, writeVersioned } from '../store/versioned.ts';

/** By the offset of the row that begins the turn. */
export type Notes = Record<number, string>;

export function notesOf(session: string): Notes {
  return readVersioned<{ notes: Notes }>(notesPath(session))?.notes ?? {};
}

/** The notes must be redacted already. */
export function addNotes(session: string, notes: Notes): void {
  writeVersioned(notesPath(session), { notes: { ...notesOf(session), ...notes } });
}

function notesPath(session: string): string {
  return join(conversationDir(session), 'notes.json');
}
