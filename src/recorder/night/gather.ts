import { readShownCommits } from '../../claude/transcript/commits.ts';
import { lastPlace } from '../../claude/transcript/latest.ts';
import { withoutAmended } from '../../core/commits.ts';
import type { AgentState } from '../../core/handoff/agent.ts';
import type { Stop, StopEnder } from '../../core/handoff/state.ts';
import type { Conversation } from '../../core/ledger/fields.ts';
import { groupBy, lastOfEach, sum } from '../../lib/lists.ts';
import { orLog } from '../../lib/log.ts';
import { redactAll } from '../../lib/redact.ts';
import { DAY_MS } from '../../lib/text.ts';
import { byTime, type FlightRecord, readLiveRecordsSince, restartsIn } from '../../session/flight-log/read.ts';
import { loadPredecessors, versionsOf } from '../../session/ledger/store.ts';
import { type Opened, openedConversations } from '../../session/opened.ts';
import { describeWork, listOverviews, type Overview, type Work } from '../../session/overview.ts';
import { type Filter, filterRecords } from '../filter.ts';
import { paneCommand, resumeCommand } from './way-there.ts';

/** One line of work: a conversation, with those that it continues. Times are ISO times. */
export type Story = Work &
  Deeds & {
    session: string;
    predecessors: string[];
    project: string;
    /** `exited` is a client that died, and `ended` a conversation that was quit or cleared. */
    agent: AgentState | 'ended';
    agentSince: string;
    needsYou: boolean;
    awaits: string | null;
    handoffs: number;
    /** Those that were no handoff. */
    compactions: number;
    stops: StopTold[];
    lostMs: number;
    command: string | null;
  };

type Deeds = { commits: { hash: string | null; subject: string | null; at: string }[]; done: string[] };
type StopTold = Pick<Stop, 'cause' | 'reason'> & { at: string; lostMs: number; endedBy: StopEnder | null };

export type Night = { since: string; now: string; conversations: Story[] };

/** `lastAtMs` is when it was last seen at work. */
type Head = Opened & { overview?: Overview; lastAtMs: number };

/** What each conversation did since a time, by default a day ago. Those that need the person come first. */
export async function reviewNight(filter: Omit<Filter, 'until'> = {}, env = process.env): Promise<Night> {
  const nowMs = Date.now();
  const { since = new Date(nowMs - DAY_MS).toISOString(), ...which } = filter;
  const sinceMs = Date.parse(since);
  const records = readLiveRecordsSince(since);
  const recordsOf = groupBy(records, ({ session }) => session);
  const lines = linesOfWork(findHeads(await listOverviews(), records, sinceMs));
  const members = lines.flatMap(({ line }) => line.map((one) => ({ ...one, at: since })));
  const wanted = new Set(filterRecords(members, which).map(({ session }) => session));

  const stories = new Map<Head, Story>();
  const told = new Set<string>();
  // A fork holds its parent's past, which goes to the one that was opened first.
  for (const { head, line } of lines.toSorted((a, b) => a.head.openedAtMs - b.head.openedAtMs)) {
    if (!line.some(({ session }) => wanted.has(session))) continue;
    const { session, project, overview, pane } = head;
    const own = line.flatMap((one) => recordsOf.get(one.session) ?? []).sort(byTime);
    const isRunning = overview && overview.agent !== 'exited';
    const { repository, branch, task, awaiting } = overview ?? (await describeWork(head, false));
    const work = { project, repository, branch, task, awaiting };
    const restarts = restartsIn(own);
    const handoffs = restarts.filter(({ trigger }) => trigger === 'tidemark').length;
    const stops = stopsIn(own, sinceMs, nowMs, overview?.stop);
    stories.set(head, {
      session,
      predecessors: line.slice(0, -1).map((one) => one.session),
      ...work,
      agent: overview?.agent ?? 'ended',
      agentSince: overview?.agentSince ?? new Date(head.lastAtMs).toISOString(),
      needsYou: overview?.needsYou ?? false,
      awaits: overview?.awaits ?? null,
      ...((await orLog('reviewing a conversation', () => deedsOf(line, sinceMs, told))) ?? { commits: [], done: [] }),
      handoffs,
      compactions: restarts.length - handoffs,
      stops,
      lostMs: sum(stops.map(({ lostMs }) => lostMs)),
      command: (isRunning ? pane && paneCommand(pane, env) : resumeCommand(head)) ?? null,
    });
  }
  const conversations = lines.flatMap(({ head }) => stories.get(head) ?? []);
  return { since, now: new Date(nowMs).toISOString(), conversations };
}

/** All that `status` lists, in its order, and then those that have ended since the time, latest first. */
function findHeads(overviews: Overview[], records: FlightRecord[], sinceMs: number): Head[] {
  // The flight log outlives the clients' journals.
  const recorded = restartsIn(records).map(({ session, project, transcript = '', at }) => {
    return { session, project, transcript, openedAtMs: Date.parse(at) };
  });
  const known = new Map<string, Opened>(
    [...recorded, ...openedConversations(sinceMs)].map((one) => [one.session, one]),
  );
  const listed = lastOfEach(overviews.toReversed(), ({ session }) => session).reverse();
  const heads = listed.map((overview) => {
    const { session, project, transcript } = overview;
    return { openedAtMs: 0, ...known.get(session), session, project, transcript, overview, lastAtMs: 0 };
  });
  const lastRecords = new Map(records.map(({ session, at }) => [session, Date.parse(at)]));
  const ended = [...known.values()]
    .filter(({ session }) => !listed.some((overview) => overview.session === session))
    .map((one) => ({
      ...one,
      lastAtMs: Math.max(lastPlace(one.transcript)?.atMs ?? 0, lastRecords.get(one.session) ?? 0),
    }))
    .filter(({ lastAtMs }) => lastAtMs >= sinceMs);
  return [...heads, ...ended.sort((a, b) => b.lastAtMs - a.lastAtMs)];
}

/** Each conversation is in one line only, oldest first. One that `status` lists always heads its own. */
function linesOfWork(heads: Head[]): { head: Head; line: Conversation[] }[] {
  const earlier = new Map(heads.map((head) => [head, loadPredecessors(head.session)]));
  const continued = new Set([...earlier.values()].flat().map(({ session }) => session));
  const last = heads.filter(({ overview, session }) => overview || !continued.has(session));
  const taken = new Set(last.map(({ session }) => session));
  return last.map((head) => {
    const own = (earlier.get(head) ?? []).filter(({ session }) => !taken.has(session));
    for (const { session } of own) taken.add(session);
    return { head, line: [...own, head] };
  });
}

/** `told` holds the calls and ledgers that another line has been given. */
async function deedsOf(line: Conversation[], sinceMs: number, told: Set<string>): Promise<Deeds> {
  const shown = line.flatMap(({ transcript }) => readShownCommits(transcript, sinceMs));
  const commits = withoutAmended(shown.filter(({ callId }) => !told.has(callId)));
  const ledgers = line.flatMap(({ session }) => versionsOf(session).map(({ ledger }) => ledger));
  const isOld = ({ savedAt }: { savedAt: string }): boolean => Date.parse(savedAt) < sinceMs || told.has(savedAt);
  // A ledger often repeats what the one before it had done.
  const before = new Set(ledgers.filter(isOld).flatMap(({ fields }) => fields.done ?? []));
  const done = new Set(ledgers.flatMap(({ fields }) => fields.done ?? []).filter((item) => !before.has(item)));
  for (const key of [...shown.map(({ callId }) => callId), ...ledgers.map(({ savedAt }) => savedAt)]) told.add(key);
  const listed = commits.map(({ hash = null, subject = null, atMs }) => ({
    hash,
    subject,
    at: new Date(atMs).toJSON(),
  }));
  for (const commit of listed) commit.subject = await redactAll(commit.subject);
  return { commits: listed, done: [...done] };
}

/** A stop with no recorded end costs time only if it is known to be going on. */
function stopsIn(records: FlightRecord[], sinceMs: number, nowMs: number, open?: Overview['stop']): StopTold[] {
  const ended = records.flatMap((record) => (record.kind === 'stop' && record.id !== open?.id ? record : []));
  const current = open ? [{ ...open, lastedMs: nowMs - Date.parse(open.at), endedBy: undefined }] : [];
  return [...ended, ...current].flatMap(({ at, cause, reason, lastedMs = 0, endedBy = null }) => {
    const lostMs = Date.parse(at) + lastedMs - Math.max(sinceMs, Date.parse(at));
    return lostMs < 0 ? [] : { at, cause, reason, lostMs, endedBy };
  });
}
