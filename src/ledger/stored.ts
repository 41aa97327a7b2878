import { join } from 'node:path';
import { readText, writePrivate } from '../store/files.ts';
import { conversationDir } from '../store/paths.ts';
import type { Cursor } from '../transcript/history.ts';
import type { Facts } from './facts.ts';
import type { Conversation, LedgerFields } from './fields.ts';
import type { Receipt } from './receipts.ts';
import type { Worktree } from './worktree.ts';

const FORMAT = 1;

/** The agent's ledger. After a handoff by /clear, the conversation named here is the one that wrote it. */
export type StoredLedger = Conversation & { format: typeof FORMAT; savedAt: string; fields: LedgerFields };

export type MechanicalLedger = Conversation & {
  format: typeof FORMAT;
  savedAt: string;
  cursor: Cursor;
  facts: Facts;
  worktree?: Worktree;
  receipts: Receipt[];
};

/** The conversations that this one continues, oldest first. */
export type Lineage = { format: typeof FORMAT; predecessors: Conversation[] };

type Files = { ledger: StoredLedger; mechanical: MechanicalLedger; lineage: Lineage };

/** A damaged file counts as missing, so that the next one can replace it. One from a newer Tidemark is an error. */
export function readStored<Name extends keyof Files>(session: string, name: Name): Files[Name] | undefined {
  const path = storedPath(session, name);
  const text = readText(path);
  let stored: Files[Name] | undefined;
  try {
    stored = JSON.parse(text ?? '');
  } catch {
    return undefined;
  }
  if (stored && stored.format > FORMAT) {
    throw new Error(`${path} has format ${stored.format}, from a newer Tidemark. Upgrade Tidemark to use it.`);
  }
  return stored?.format === FORMAT ? stored : undefined;
}

/** The content must be redacted already. */
export function writeStored<Name extends keyof Files>(session: string, name: Name, content: Files[Name]): void {
  // Only for its refusal of a newer format.
  readStored(session, name);
  // The mechanical ledger can be made again from the transcript.
  writePrivate(storedPath(session, name), `${JSON.stringify(content)}\n`, { durable: name !== 'mechanical' });
}

function storedPath(session: string, name: keyof Files): string {
  return join(conversationDir(session), `${name}.json`);
}
