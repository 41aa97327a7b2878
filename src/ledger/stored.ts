import { join } from 'node:path';
import { conversationDir } from '../store/paths.ts';
import { type FORMAT, readVersioned, writeVersioned } from '../store/versioned.ts';
import type { Cursor } from '../transcript/history.ts';
import type { Facts } from './facts.ts';
import type { Conversation, LedgerFields } from './fields.ts';
import type { Receipt } from './receipts.ts';
import type { Worktree } from './worktree.ts';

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
type Lineage = { format: typeof FORMAT; predecessors: Conversation[] };

type Files = { ledger: StoredLedger; mechanical: MechanicalLedger; lineage: Lineage };

export function readStored<Name extends keyof Files>(session: string, name: Name): Files[Name] | undefined {
  return readVersioned(storedPath(session, name));
}

/** The content must be redacted already. */
export function writeStored<Name extends keyof Files>(session: string, name: Name, content: Files[Name]): void {
  // The mechanical ledger can be made again from the transcript.
  writeVersioned(storedPath(session, name), content, { durable: name !== 'mechanical' });
}

function storedPath(session: string, name: keyof Files): string {
  return join(conversationDir(session), `${name}.json`);
}
