import type { Effect } from '../claude/hooks.ts';
import type { Conversation, LedgerFields, Ledgers, StoredLedger } from '../core/ledger/fields.ts';
import { logError } from '../lib/log.ts';
import type { Hook } from './hooks/hook-io.ts';

/** An optional part of Tidemark. The entries list the features; nothing below them knows one by name. */
export type Feature = { name: string; on: FeatureEvents };

type Answer<Value> = Value | undefined | Promise<Value | undefined>;

/** A ledger on its way into a context. `from` is the conversation that had it: after a /clear, another one. */
export type Delivery = { conversation: Conversation; from: string; ledgers: Ledgers };

/** `leaves`: the work goes on in another conversation. */
export type Saved = { ledger: StoredLedger; byReady: boolean; leaves: boolean };

/** The remarks are on the words that the feature took out of the focus for itself. */
export type WantedHandoff = { focus: string; remarks: string[]; onRequested?(): void };

export type Revised = { fields: LedgerFields; remarks: string[] };

export type FeatureEvents = {
  /** The ledger is already on disk. Fields that differ replace it. The remarks are for the agent. */
  reviseLedger?(conversation: Conversation, fields: LedgerFields): Answer<Revised>;
  /** Returns sentences for the agent. */
  ledgerSaved?(saved: Saved): Answer<string[]>;
  /** `ready` has ended the day's work. Returns sentences for the agent. */
  dayEnded?(conversation: Conversation): Answer<string[]>;
  /** Returns lines to put under the ledger. */
  ledgerNotes?(delivery: Delivery): Answer<string[]>;
  /** Returns the test for files whose content the record is to leave out. */
  discardedPaths?(conversation: Omit<Conversation, 'transcript'>): Answer<(path: string) => boolean>;
  /** After a compaction or a handoff's /clear. Returns sentences for the person. */
  ledgerRestored?(delivery: Delivery): Answer<string[]>;
  /** The conversation has taken up a ledger from elsewhere. */
  ledgerLoaded?(conversation: Conversation): Answer<void>;
  /** A conversation starts from nothing. Returns the conversation whose ledger the feature has offered to it. */
  startedEmpty?(hook: Hook): Answer<string>;
  /** Last in SessionStart. Returns text for the agent, of at most `room` characters. */
  greeting?(hook: Hook, start: { room: number; offeredFrom?: string }): Answer<string>;
  promptSubmitted?(hook: Hook): Answer<Effect[]>;
  /** What the person typed after /tidemark:handoff. An answer takes the place of the handoff. */
  handoffCommand?(hook: Hook, typed: string): Answer<WantedHandoff | { answer: string }>;
  /** The feature's stored files, and the conversations and entries that are still needed. If it throws, all stay. */
  pruning?(runningSessions: string[]): Promise<Stored>;
};

type Handlers = Required<FeatureEvents>;

export type Stored = { kinds: StoredKind[]; sessions: string[]; entries: string[] };

/** `name` matches an entry of the folder. `isOwn` judges that entry if it is a file, else each file in it. */
export type StoredKind = { folder: string; name: RegExp; isOwn(file: string): boolean };

/** Longer than a dead writer's lock lasts, and short enough for three events within SessionStart's 60 s. */
export const FEATURE_LIMIT_MS = 12_000;

let attached: Feature[] = [];

export function attachFeatures(features: Feature[]): void {
  attached = features;
}

export function attachedFeatures(): Feature[] {
  return attached;
}

/** Tells every feature at once, and returns their answers in order. One that fails or is late has no answer. */
export async function emit<Name extends keyof Handlers>(
  event: Name,
  ...args: Parameters<Handlers[Name]>
): Promise<NonNullable<Awaited<ReturnType<Handlers[Name]>>>[]> {
  const answers = attached.flatMap(({ name, on }) => {
    const handler = on[event];
    return handler ? contain(`${name}: ${event}`, () => Reflect.apply(handler, on, args)) : [];
  });
  return (await Promise.all(answers)).filter((answer) => answer !== undefined);
}

/** The one place that runs a feature's code during a handoff. It never throws, and waits only so long. */
export function contain<Value>(during: string, run: () => Answer<Value>): Promise<Value | undefined> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<never>((_, reject) => {
    timer = setTimeout(() => reject(new Error(`No answer in ${FEATURE_LIMIT_MS} ms.`)), FEATURE_LIMIT_MS);
  });
  return Promise.race([Promise.resolve().then(run), late])
    .catch((error) => logError(during, error).then(() => undefined))
    .finally(() => clearTimeout(timer));
}
