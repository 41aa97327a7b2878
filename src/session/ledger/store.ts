import { dirname, join } from 'node:path';
import { wasRewoundAt } from '../../core/ledger/facts.ts';
import {
  type Conversation,
  type LedgerFields,
  type Ledgers,
  type MechanicalLedger,
  STANDING_FIELDS,
  type StoredLedger,
} from '../../core/ledger/fields.ts';
import { renderStored } from '../../core/record/record.ts';
import { listDir, peekJson, readVersioned, writePrivate, writeVersioned } from '../../lib/files.ts';
import { logError } from '../../lib/log.ts';
import { conversationDir } from '../../lib/paths.ts';
import { redactAll } from '../../lib/redact.ts';

const MAX_VERSIONS = 20;

/** The ledger is on disk when this returns. If it throws, the previous one is intact. */
export async function saveLedger(conversation: Conversation, given: LedgerFields): Promise<StoredLedger> {
  const { session, transcript, project } = conversation;
  const savedAt = new Date().toISOString();
  const fields = await redactAll(given);
  const versions = versionsOf(session);
  const earlier = versions.map(({ ledger }) => ledger);
  // It can be large, and matters only if there is a list to carry.
  const mechanical =
    earlier.some((one) => STANDING_FIELDS.some((name) => one.fields[name])) && readStored(session, 'mechanical');
  const previous = earlier.findLast((ledger) => !mechanical || !wasRewound(ledger, mechanical));
  const agent: StoredLedger = { format: 1, savedAt, session, transcript, project, ...carryForward(fields, previous) };
  writeLedger(session, agent, versions);
  return agent;
}

function carryForward(given: LedgerFields, previous?: StoredLedger): Pick<StoredLedger, 'fields' | 'carried'> {
  const fields = { ...given };
  let carried: StoredLedger['carried'];
  for (const name of STANDING_FIELDS) {
    if (!given[name] && previous?.fields[name]) {
      fields[name] = previous.fields[name];
      carried = { ...carried, [name]: previous.carried?.[name] ?? previous.savedAt };
    }
    if (!fields[name]?.length) delete fields[name];
  }
  return { fields, ...(carried && { carried }) };
}

/** If it throws, the previous ledger is intact. */
export function writeLedger(session: string, ledger: StoredLedger, earlier = versionsOf(session)): void {
  const versions = [...earlier, { sinceMs: Date.now(), ledger }].slice(-MAX_VERSIONS);
  writeStored(session, 'ledger', ledger);
  try {
    writeStored(session, 'versions', { versions });
  } catch (error) {
    // The ledger is saved, so this must not be reported as a failure to save.
    void logError('copying a ledger', error);
  }
}

export function ledgerHeldAt(session: string, atMs: number): StoredLedger | undefined {
  return versionsOf(session).findLast(({ sinceMs }) => sinceMs < atMs)?.ledger;
}

export function versionsOf(session: string): Version[] {
  const versions = readStored(session, 'versions')?.versions ?? [];
  const ledger = loadLedger(session);
  if (!ledger || ledger.savedAt === versions.at(-1)?.ledger.savedAt) return versions;
  return [...versions, { sinceMs: Date.parse(ledger.savedAt), ledger }];
}

export function loadLedger(session: string): StoredLedger | undefined {
  return readStored(session, 'ledger');
}

export function loadLedgers(session: string): Ledgers {
  return withoutRewound({ agent: loadLedger(session), mechanical: readStored(session, 'mechanical') });
}

export function withoutRewound({ agent, mechanical }: Ledgers): Ledgers {
  return { agent: agent && mechanical && wasRewound(agent, mechanical) ? undefined : agent, mechanical };
}

/** It was written in answer to a prompt that /rewind has since taken back, so it describes work that never was. */
function wasRewound({ savedAt, session }: StoredLedger, mechanical: MechanicalLedger): boolean {
  return session === mechanical.session && wasRewoundAt(mechanical.facts, Date.parse(savedAt));
}

/** The conversations that this one continues through handoffs by /clear, oldest first. */
export function loadPredecessors(session: string): Conversation[] {
  return readStored(session, 'lineage')?.predecessors ?? [];
}

/** Both ledgers in full, as a file for the agent to read. */
export function ledgerPath(session: string): string {
  return join(conversationDir(session), 'ledger.md');
}

export function writeReadable(session: string, ledgers = loadLedgers(session)): void {
  if (ledgers.agent ?? ledgers.mechanical)
    writePrivate(ledgerPath(session), `${renderStored(ledgers)}\n`, { durable: false });
}

type Version = { sinceMs: number; ledger: StoredLedger };

/** Lists are oldest first. `versions` are the last few ledgers, for a fork that left before the newest. */
type Files = {
  ledger: StoredLedger;
  versions: { versions: Version[] };
  mechanical: MechanicalLedger;
  /** Of the compaction that began last. */
  compaction: { focus?: string };
  lineage: { predecessors: Conversation[] };
};

export function readStored<Name extends keyof Files>(session: string, name: Name): Files[Name] | undefined {
  return readVersioned(storedPath(session, name));
}

/** The content must be redacted already. */
export function writeStored<Name extends keyof Files>(session: string, name: Name, content: Files[Name]): void {
  // The mechanical ledger can be made again from the transcript.
  writeVersioned(storedPath(session, name), content, { durable: name === 'ledger' || name === 'lineage' });
}

/** Every conversation that has a ledger, with where its transcript was last seen. */
export function storedConversations(): { session: string; transcript: string }[] {
  return listDir(dirname(conversationDir('any'))).flatMap((session) => {
    const peek = (name: keyof Files): Partial<Conversation> | undefined => peekJson(storedPath(session, name));
    const stored = peek('mechanical') ?? peek('ledger');
    return stored?.session === session && stored.transcript ? { session, transcript: stored.transcript } : [];
  });
}

function storedPath(session: string, name: keyof Files): string {
  return join(conversationDir(session), `${name}.json`);
}
