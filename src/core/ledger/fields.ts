import type { Cursor } from '../history.ts';
import { ledgerRefused } from '../texts/refusals.ts';
import type { Facts } from './facts.ts';
import type { Receipt } from './receipts.ts';
/** The transcript may not exist yet. */
export type Conversation = { session: string; transcript: string; project: string };

export const TEXT_FIELDS = ['task', 'next'] as const;

/** In the order in which they are shown. */
export const LIST_FIELDS = [
  'constraints',
  'awaiting',
  'errors',
  'inFlight',
  'acceptance',
  'verify',
  'decisions',
  'rejected',
  'lessons',
  'done',
  'skills',
  'notes',
] as const;

/** These pass from one ledger to the next until the agent replaces them or gives an empty list. */
export const STANDING_FIELDS = ['constraints', 'awaiting'] as const;

type StandingField = (typeof STANDING_FIELDS)[number];

type ListField = (typeof LIST_FIELDS)[number];

export type KeptFile = { path: string; why?: string; symbols?: string[] };

/** What the agent writes. A list is absent rather than empty. */
export type LedgerFields = { task: string; next: string; files?: KeptFile[] } & { [Field in ListField]?: string[] };

/** The agent's ledger. After a handoff by /clear, the conversation named here is the one that wrote it. */
export type StoredLedger = Conversation & {
  format: 1;
  savedAt: string;
  fields: LedgerFields;
  /** When each list that came from an earlier ledger was written. */
  carried?: Partial<Record<StandingField, string>>;
};

export type MechanicalLedger = Conversation & {
  format: 1;
  savedAt: string;
  cursor: Cursor;
  facts: Facts;
  worktree?: Worktree;
  receipts: Receipt[];
};

export type Ledgers = { agent?: StoredLedger; mechanical?: MechanicalLedger };

export type Commit = { hash: string; subject: string; files: string[]; atMs: number };

/** `commits` are those made since the work began, newest first. */
export type Worktree = { branch: string; uncommitted: string[]; commits?: Commit[] };

/** For facts that do not come from reading this conversation's transcript. */
export function asMechanical(
  { session, transcript, project }: Conversation,
  facts: Facts,
  savedAt = '',
): MechanicalLedger {
  return { format: 1, savedAt, session, transcript, project, cursor: { offset: 0, reread: 0 }, facts, receipts: [] };
}

/** The agent's ledger was delivered at an earlier compaction. */
export function isHistory({ agent, mechanical }: Ledgers): boolean {
  return !!agent && !!mechanical && mechanical.facts.compactedAtMs >= Date.parse(agent.savedAt);
}

export function describeFile({ path, why, symbols }: KeptFile): string {
  return `${path}${symbols ? ` (${symbols.join(', ')})` : ''}${why ? `: ${why}` : ''}`;
}

/** Claude Code cuts a PreCompact hook's output at 10,000 characters, and the focus must reach the summariser whole. */
export const MAX_FOCUS_LENGTH = 9_000;

export function checkFocus(focus: string): string {
  if (focus.length <= MAX_FOCUS_LENGTH) return focus;
  throw new Error(ledgerRefused.longFocus(focus.length, MAX_FOCUS_LENGTH));
}
