import { formatAge, formatTime } from '../../lib/text.ts';
import { noFacts, workingFolder } from '../ledger/facts.ts';
import { asMechanical, describeFile, isHistory, type Ledgers, type MechanicalLedger } from '../ledger/fields.ts';
import { isWithin } from '../ledger/paths.ts';
import { VOICE_TAGS } from '../texts/ledger.ts';
import { accountIntro, carriedIntro, ledgerIntro, leftOut, PREAMBLE } from '../texts/record.ts';
import { accountLines, stepsOf } from './account.ts';
import { Budget } from './budget.ts';
import { commitsOf, type History, isOvertaken, type Past, pastOf } from './past.ts';
import { ledgerSections, sectionLines, stateSections } from './sections.ts';
import { type Material, select } from './select.ts';

export type RecordRequest = {
  ledgers: Ledgers;
  /** Oldest first. With none, the record holds only what the stored ledgers do. */
  histories: History[];
  /** For the whole text. */
  maxBytes: number;
  /** The ledger is given in full, on top of `maxBytes`. */
  wholeLedger?: boolean;
  focus?: string;
  /** The person wants this file's content left out. */
  isDiscarded?: (path: string) => boolean;
  /** Without it, times are given by the clock and not as ages. */
  nowMs?: number;
  /** Where to read the part of the ledger that does not fit. */
  fullPath?: string;
  /** Tidemark's own lines, which close the text. */
  closingLines?: string[];
  /** Whose memory this is and how to read it, if not the main conversation's. */
  preamble?: string;
};

/** For the notes on what is left out, whose number is known only at the end. */
const RESERVE = 0.015;

/** The ledger and the record, as every fresh context gets them. Empty if there is nothing to say. */
export function selectRecord(request: RecordRequest): string {
  const { ledgers, histories, focus = '', nowMs, fullPath, closingLines = [], preamble = PREAMBLE } = request;
  const { agent } = ledgers;
  const past = pastOf(histories, factsFor(ledgers));
  const standing = isHistory(ledgers) ? 'history' : isOvertaken(ledgers, past) ? 'overtaken' : 'fresh';
  const isFresh = standing === 'fresh';
  const view = { root: rootOf(past), ledgerAtMs: agent ? Date.parse(agent.savedAt) : Infinity };
  const material: Material = {
    ledger: ledgerSections(agent?.fields, isFresh),
    state: stateSections(past.mechanical, { ...view, commits: commitsOf(past), pathBytes: request.maxBytes / 5 }),
    steps: stepsOf(past, { ...view, isDiscarded: request.isDiscarded }),
  };
  const { now, commits, uncommitted, ...work } = material.state;
  if (!agent && material.steps.every(({ kind }) => kind === 'mark') && Object.values(work).flat().length === 0)
    return '';

  const when = (savedAt: string): string =>
    nowMs === undefined ? `at ${formatTime(savedAt)}` : formatAge(nowMs - Date.parse(savedAt));
  const carried = Object.entries(agent?.carried ?? {}).map(([name, savedAt]) => carriedIntro(name, when(savedAt)));
  const intro = agent && [ledgerIntro(when(agent.savedAt), standing), ...carried].join(' ');
  const write = (steps = material.steps): string =>
    [preamble, compose({ ...material, steps }, intro, fullPath), ...closingLines].join('\n');

  if (request.wholeLedger) new Budget(Infinity).share(Object.values(material.ledger).flat());
  const maxBytes = request.maxBytes + Buffer.byteLength(sectionLines(material.ledger).join('\n'));
  const budget = new Budget(maxBytes * (1 - RESERVE) - Buffer.byteLength(write([])));
  const { task, next, files = [] } = (isFresh && agent?.fields) || {};
  const wanted = [focus, task, next, ...files.map(describeFile)].join('\n');
  const kept = standing === 'history' ? [] : (agent?.fields.files ?? []);
  select(material, { wanted, focus, files: kept, isFresh }, budget);
  for (;;) {
    const text = write();
    const excess = Buffer.byteLength(text) - maxBytes;
    // The API refuses a request with half a character, which a tool's own cut can leave.
    if (excess <= 0 || !budget.takeBack(excess)) return text.replace(/\p{Surrogate}/gu, '\ufffd');
  }
}

/** All that is stored, which is redacted. */
export function renderStored(ledgers: Ledgers): string {
  return selectRecord({ ledgers, histories: [], maxBytes: Number.MAX_SAFE_INTEGER });
}

function compose({ ledger, state, steps }: Material, intro?: string, fullPath?: string): string {
  const block = (tag: string, lines: string[]): string[] =>
    lines.length > 0 ? [`<${tag}>`, ...lines, `</${tag}>`] : [];
  const prompts = steps.flatMap(({ kind, item }) => (kind === 'prompt' ? item : []));
  const omissions = Object.entries({ ...ledger, prompts, ...state }).map(([name, items]) => ({
    name,
    missing: items.filter(({ shown }) => shown === undefined).length,
    shortened: items.filter(({ shown, render }) => shown !== undefined && shown !== render(Infinity)).length,
  }));
  const note = fullPath && leftOut(omissions, fullPath);
  return [
    ...block(VOICE_TAGS.agent, intro ? [intro, ...sectionLines(ledger)] : []),
    accountIntro(!!intro),
    ...accountLines(steps),
    ...block(VOICE_TAGS.record, sectionLines(state)),
    ...(note ? [note] : []),
  ].join('\n');
}

function factsFor({ agent, mechanical }: Ledgers): MechanicalLedger {
  // A newer ledger may name other commands than those that were looked up.
  if (mechanical) return agent && agent.savedAt <= mechanical.savedAt ? mechanical : { ...mechanical, receipts: [] };
  return asMechanical({ session: '', transcript: '', project: '' }, noFacts());
}

/** The folder that the session works in, unless the work was done elsewhere, as before a project was moved. */
function rootOf({ events, mechanical: { facts, project } }: Past): string {
  const folder = workingFolder(facts, project);
  const paths = events.flatMap((event) => (event.kind === 'call' && event.file?.path) || []);
  const holdsWork = (root: string): boolean => paths.some((path) => isWithin(path, root));
  return facts.cwd && !holdsWork(folder) && holdsWork(facts.cwd) ? facts.cwd : folder;
}
