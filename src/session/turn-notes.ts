import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { findRow } from '../claude/transcript/rows.ts';
import { rowIdAt } from '../claude/transcript/search.ts';
import type { Conversation } from '../core/ledger/fields.ts';
import { readVersioned, writeVersioned } from '../lib/files.ts';
import { conversationDir } from '../lib/paths.ts';

/** By the offset of the row that begins the turn. */
type TurnNotes = Record<number, string>;

/** `uuids` find those rows again in a transcript that was rewritten. */
type StoredNotes = { notes: TurnNotes; uuids?: Record<string, string | undefined> };

type Source = Pick<Conversation, 'session' | 'transcript'>;

export function notesOf({ session, transcript }: Source): TurnNotes {
  const { notes = {}, uuids = {} } = readVersioned<StoredNotes>(notesPath(session)) ?? {};
  if (!existsSync(transcript)) return notes;
  const placed = Object.entries(notes).map(([offset, note]) => {
    const uuid = uuids[offset];
    const moved = uuid && rowIdAt(transcript, Number(offset)) !== uuid;
    return [(moved ? findRow(transcript, uuid) : undefined) ?? offset, note];
  });
  return Object.fromEntries(placed);
}

/** The notes must be redacted already. */
export function addNotes(source: Source, added: TurnNotes): void {
  const notes = { ...notesOf(source), ...added };
  const uuids = Object.keys(notes).map((offset) => [offset, rowIdAt(source.transcript, Number(offset))]);
  writeVersioned(notesPath(source.session), { notes, uuids: Object.fromEntries(uuids) } satisfies StoredNotes);
}

function notesPath(session: string): string {
  return join(conversationDir(session), 'notes.json');
}
