import { basename } from 'node:path';
import { findPlanSource, type Overlap, overlapWith, readOpening } from '../../claude/transcript/forks.ts';
import { type Facts, learn, noFacts } from '../../core/ledger/facts.ts';
import type { Conversation, Ledgers, MechanicalLedger, StoredLedger } from '../../core/ledger/fields.ts';
import { asMechanical } from '../../core/ledger/fields.ts';
import { lastOfEach } from '../../lib/lists.ts';
import { orLog } from '../../lib/log.ts';
import { extractLedger } from './extract.ts';
import * as store from './store.ts';

type Parent = Overlap & { session: string; agent?: StoredLedger };

/**
 * Gives a conversation that has no ledgers yet those of the one that it continues. No hook names that one, and at
 * SessionStart a fork may have no transcript, so this goes by the transcript and is tried before each first write.
 */
export async function inheritLedgers(conversation: Conversation): Promise<void> {
  await orLog('inheriting a ledger', async () => {
    const { session, transcript } = conversation;
    if (store.readStored(session, 'ledger') ?? store.readStored(session, 'mechanical')) return;
    const opening = readOpening(transcript);
    if (!opening) return;
    const parent = store
      .storedConversations()
      .flatMap((other): Parent[] => {
        const overlap = overlapWith(opening, other.transcript);
        return overlap ? [{ ...overlap, ...other, agent: store.ledgerHeldAt(other.session, overlap.partedAtMs) }] : [];
      })
      .sort((a, b) => (a.agent?.savedAt ?? '').localeCompare(b.agent?.savedAt ?? '') || a.sharedRows - b.sharedRows)
      .at(-1);
    if (parent) inheritFromFork(conversation, parent, opening.atMs);
    else await inheritFromPlanning(conversation);
  });
}

/** A fork has its parent's context, so a ledger that was fresh there is fresh here. */
function inheritFromFork({ session, transcript, project }: Conversation, parent: Parent, beginsAtMs: number): void {
  const own = { session, transcript, project };
  const agent = parent.agent && { ...parent.agent, ...(parent.agent.session === parent.session && own) };
  const record = store.readStored(parent.session, 'mechanical');
  const facts = record && factsBefore(record, beginsAtMs, parent.partedAtMs);
  const mechanical = facts && { ...record, ...asMechanical(own, facts, record.savedAt) };
  const predecessors = store.loadPredecessors(parent.session);
  if (predecessors.length > 0) store.writeStored(session, 'lineage', { predecessors });
  if (agent) store.writeLedger(session, agent);
  if (mechanical) store.writeStored(session, 'mechanical', mechanical);
  store.writeReadable(session, { agent, mechanical });
}

/** What the fork's own transcript cannot tell, and nothing that the parent learned after they parted. */
function factsBefore({ facts, savedAt }: MechanicalLedger, beginsAtMs: number, partedAtMs: number): Facts {
  const isBefore = ({ atMs }: { atMs: number }): boolean => atMs < beginsAtMs;
  return {
    ...noFacts(),
    // These carry no time.
    ...(Date.parse(savedAt) < partedAtMs && { tasks: facts.tasks, skills: facts.skills }),
    firstRequest: facts.firstRequest && isBefore(facts.firstRequest) ? facts.firstRequest : undefined,
    prompts: facts.prompts.filter(isBefore),
    edits: facts.edits.filter(isBefore),
    failures: facts.failures.filter(isBefore),
    compactedAtMs: Math.min(facts.compactedAtMs, beginsAtMs),
  };
}

/** A plan accepted with "clear context" is carried out under a new id. The user's rules from the planning still hold. */
async function inheritFromPlanning(conversation: Conversation): Promise<void> {
  const source = findPlanSource(conversation.transcript);
  if (!source) return;
  const planning = { ...conversation, session: basename(source.transcript, '.jsonl'), transcript: source.transcript };
  await inheritLedgers(planning);
  const ledgers = store.loadLedgers(planning.session);
  const mechanical = await extractLedger(planning, ledgers);
  // The plan is what this conversation was asked to do.
  mechanical.facts.firstRequest = undefined;
  adopt(conversation, { agent: ledgers.agent, mechanical }, source.atMs);
}

/** Makes another conversation's ledgers this one's. To this one, all that the other knew lies before a compaction. */
export function adopt({ session, transcript, project }: Conversation, ledgers: Ledgers, atMs = Date.now()): void {
  const { agent, mechanical } = ledgers;
  const source = mechanical ?? agent;
  if (!source) return;
  const inherited = structuredClone(mechanical?.facts ?? noFacts());
  learn(inherited, { kind: 'compaction', atMs, offset: 0 });
  for (const task of inherited.tasks) task.inherited = true;
  const known = store.readStored(session, 'mechanical');
  const facts = known ? merged(inherited, known.facts) : inherited;
  const own = { session, transcript, project, facts, cursor: known?.cursor ?? { offset: 0, reread: 0 } };
  const adopted = { ...(mechanical ?? { format: 1 as const, savedAt: source.savedAt, receipts: [] }), ...own };

  if (agent) store.writeLedger(session, agent);
  store.writeStored(session, 'mechanical', adopted);
  const predecessor = { session: source.session, transcript: source.transcript, project: source.project };
  const line = [...store.loadPredecessors(session), ...store.loadPredecessors(source.session), predecessor];
  const predecessors = lastOfEach(line, (one) => one.session).filter((one) => one.session !== session);
  store.writeStored(session, 'lineage', { predecessors });
  store.writeReadable(session, ledgers);
}

/** A conversation that loads a handoff may have a past of its own. */
function merged(inherited: Facts, own: Facts): Facts {
  return {
    ...own,
    firstRequest: inherited.firstRequest ?? own.firstRequest,
    compactedAtMs: inherited.compactedAtMs,
    prompts: lastOfEach([...inherited.prompts, ...own.prompts], ({ id }) => id),
    rewinds: [...(inherited.rewinds ?? []), ...(own.rewinds ?? [])],
    edits: lastOfEach([...inherited.edits, ...own.edits], ({ path }) => path),
    runs: lastOfEach([...inherited.runs, ...own.runs], ({ command }) => command),
    tasks: lastOfEach([...inherited.tasks, ...own.tasks], ({ subject }) => subject),
  };
}
