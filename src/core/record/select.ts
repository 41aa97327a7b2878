import { basename } from 'node:path';
import type { KeptFile } from '../ledger/fields.ts';
import type { Step } from './account.ts';
import type { Budget, Item } from './budget.ts';
import type { Excerpt } from './excerpt.ts';
import { addRelevant, namesIn } from './relevance.ts';
import { type LedgerSections, type StateSections, sectionLines } from './sections.ts';
import { likelyRulesFirst, OPENING } from './shorten.ts';

export type Material = { ledger: LedgerSections; state: StateSections; steps: Step[] };

/** `wanted` is the focus, with the task, next action and files of a fresh ledger. */
type Steering = { wanted: string; focus: string; files: KeptFile[]; isFresh: boolean };

/** The steps by kind, newest first. `live` ones are from the context that is being left. */
type Talk = Record<'live' | 'earlier' | 'first' | 'replies' | 'calls' | 'marks', Step[]>;

const REPLY_END = 320;
/** Such as "B, and yes", which needs the options too. */
const SHORT_ANSWER = 120;
const LATEST = 3;
const MAX_NAMED_PASSAGES = 8;

/** Decides what is shown, in order of need. Each kind has a share of the budget before any has all it wants. */
export function select(material: Material, steering: Steering, budget: Budget): void {
  const { ledger, state, steps } = material;
  const part = (share: number): number => budget.bytes * share;
  const talk = sortSteps(steps);
  showOpenings(material, talk, budget);
  showWhole(material, talk, steering.isFresh, budget);

  const excerpts = steps.toReversed().flatMap(({ excerpt }) => excerpt ?? []);
  const recent = talk.calls.flatMap(({ excerpt }) => excerpt ?? []);
  const edits = recent.filter(({ source }) => source.isEdit && source.state !== 'outdated').slice(0, LATEST);
  addKeptFiles(excerpts, steering, budget);
  for (const excerpt of recent.slice(0, LATEST)) excerpt.addEnds(part(0.06) / (1 + excerpt.age), budget);
  for (const excerpt of withoutRepeats(edits)) excerpt.addEnds(part(0.02), budget);

  budget.share(itemsOf(talk.replies), { downTo: REPLY_END, atMost: Math.min(budget.left * 0.3, part(0.25)) });
  const callLines = itemsOf(talk.calls.filter(({ isRepeat }) => !isRepeat));
  budget.share(callLines, { atMost: Math.min(budget.left * 0.25, part(0.2)) });
  addRelevant(steps, budget, { wanted: steering.wanted, shown: sectionLines({ ...ledger, ...state }).join('\n') });

  // With room to spare, nothing that was said is cut, and the files in hand need no reading again.
  budget.share(Object.values(ledger).flat());
  budget.share([...Object.values(ledger).flat(), ...itemsOf([...talk.live, ...talk.first])], { downTo: OPENING });
  budget.share([...itemsOf(talk.replies), ...callLines, ...Object.values(state).flat()], { downTo: OPENING });
  budget.share(itemsOf(talk.earlier), { downTo: OPENING });
  budget.share(answeredBy(talk.earlier), { upTo: REPLY_END });
  const inHand = recent.filter(({ source }) => edits.some((edit) => edit.source.path === source.path));
  for (const excerpt of withoutRepeats(inHand)) excerpt.add(excerpt.passages(), budget);
  for (const excerpt of withoutRepeats(recent.filter(({ source }) => source.path)))
    excerpt.add(excerpt.declarations(), budget);
}

/** What was asked, where the agent had got to, and what is true now: a little of each. */
function showOpenings({ ledger, state }: Material, talk: Talk, budget: Budget): void {
  const part = (share: number): number => budget.bytes * share;
  budget.share([...ledger.task, ...ledger.next], { upTo: 1_000, downTo: OPENING, atMost: part(0.25) });
  budget.share(itemsOf([...talk.live.slice(0, 1), ...talk.first, ...talk.marks]), { upTo: OPENING });
  for (const list of [ledger.awaiting, ledger.constraints, ledger.errors])
    budget.share(list, { upTo: 400, atMost: Math.max(500, part(0.12)) });
  budget.share([...itemsOf(talk.replies.slice(0, 1)), ...state.now], { upTo: REPLY_END });
  budget.share(itemsOf(talk.live), { upTo: OPENING, atMost: part(0.45) });
  budget.share([...state.editsSince, ...state.edits, ...state.attempts], { atMost: part(0.3) });
  budget.share([...state.receipts, ...state.commitsSince], { downTo: OPENING, atMost: part(0.1) });
  budget.share([...state.tasks, ...state.background, ...state.skillsUsed], { upTo: OPENING, atMost: part(0.1) });
  budget.share(state.failures.toReversed(), { upTo: OPENING, atMost: part(0.08) });
  budget.share(itemsOf(talk.live), { upTo: OPENING, atMost: part(0.2) });
  budget.share(answeredBy(talk.live), { upTo: REPLY_END, downTo: OPENING, atMost: part(0.25) });
  budget.share(itemsOf(talk.earlier), { upTo: OPENING, atMost: part(0.45) });
  // "Yes" means nothing without its question.
  const shortestFirst = talk.earlier.toSorted((a, b) => a.text.length - b.text.length);
  budget.share(answeredBy(shortestFirst), { upTo: OPENING, atMost: part(0.06) });
}

/** The same in full, as far as its share goes. */
function showWhole({ ledger, state }: Material, talk: Talk, isFresh: boolean, budget: Budget): void {
  const part = (share: number): number => budget.bytes * share;
  const { task, next, constraints, awaiting, errors, done, ...others } = ledger;
  budget.share([...task, ...next, ...constraints, ...awaiting, ...errors], { downTo: 400, atMost: part(0.4) });
  budget.share(itemsOf(talk.live), { upTo: 2_000, downTo: OPENING, atMost: part(0.2) });
  // Whole items or none: half a decision can say the opposite.
  budget.share([...Object.values(others).flat(), ...done.toReversed()], { atMost: part(isFresh ? 0.6 : 0.2) });
  budget.share(itemsOf([...new Set([...talk.live, ...talk.first])]), { downTo: OPENING, atMost: part(0.2) });
  budget.share(itemsOf(talk.replies.slice(0, 1)), { downTo: REPLY_END, atMost: part(0.1) });
  const shortAnswers = [...talk.live, ...talk.earlier].filter(({ text }) => text.length < SHORT_ANSWER);
  budget.share(answeredBy(shortAnswers), { upTo: 2_000, downTo: REPLY_END, atMost: part(0.08) });
  budget.share(itemsOf(talk.earlier.filter(({ item }) => item.shown)), { downTo: OPENING, atMost: part(0.05) });
  budget.share(state.failures.slice(-LATEST), { upTo: 1_500, downTo: OPENING, atMost: part(0.04) });
  for (const list of [state.commits, state.uncommitted, state.earlierEdits])
    budget.share(list, { downTo: OPENING, atMost: part(0.04) });
}

function sortSteps(steps: Step[]): Talk {
  const newestFirst = steps.toReversed();
  const ofKind = (wanted: Step['kind'], before = false): Step[] =>
    newestFirst.filter(({ kind, earlier }) => kind === wanted && earlier === before);
  return {
    live: ofKind('prompt'),
    // Age says nothing here: a rule from the first round still holds.
    earlier: likelyRulesFirst(ofKind('prompt', true)),
    first: steps.filter(({ isFirstRequest }) => isFirstRequest),
    replies: ofKind('reply'),
    calls: ofKind('call'),
    marks: steps.filter(({ kind }) => kind === 'mark'),
  };
}

function itemsOf(steps: Step[]): Item[] {
  return steps.map(({ item }) => item);
}

function answeredBy(prompts: Step[]): Item[] {
  return prompts.flatMap(({ item, answers }) => (item.shown && answers?.item) || []);
}

/** The blocks that declare a wanted name. Then the ledger's `files` and those in the focus, whole or else in outline. */
function addKeptFiles(excerpts: Excerpt[], { files, focus, wanted }: Steering, budget: Budget): void {
  const inFocus = new Set(namesIn(focus));
  const isKept = (path: string): boolean =>
    inFocus.has(basename(path)) || files.some((file) => `/${path}`.endsWith(`/${file.path.replace(/^\.?\//, '')}`));
  const kept = withoutRepeats(excerpts.filter(({ source: { path } }) => path && isKept(path)));
  const floor = budget.floorAfter(budget.left * 0.6);
  const names = [
    ...files.flatMap(({ symbols = [] }) => symbols),
    ...namesIn(wanted).filter((name) => /.[_A-Z]/.test(name)),
  ];
  const named = names.length > 0 ? withoutRepeats(excerpts.filter(({ source }) => source.path)) : [];
  // A name that half the files use must not crowd out the files that were asked for.
  const namedFloor = budget.floorAfter(budget.left * 0.3);
  for (const excerpt of new Set([...kept, ...named])) {
    const uses = kept.includes(excerpt) ? excerpt.passages().filter((passage) => excerpt.holds(passage, names)) : [];
    for (const passage of [...excerpt.blocksOf(names), ...uses].slice(0, MAX_NAMED_PASSAGES))
      excerpt.add([passage], budget, namedFloor);
  }
  for (const excerpt of kept.toSorted((a, b) => a.source.text.length - b.source.text.length)) {
    if (!excerpt.add(excerpt.passages(), budget, floor)) excerpt.add(excerpt.declarations(), budget, floor);
  }
}

/** An edit is also part of the file as it was read. Of two that are the same, the later stays. */
function withoutRepeats(excerpts: Excerpt[]): Excerpt[] {
  const holds = ({ source, age }: Excerpt, { source: { path, text }, age: otherAge }: Excerpt): boolean =>
    source.path === path && source.text.includes(text) && (source.text !== text || age < otherAge);
  return excerpts.filter((excerpt) => !excerpts.some((other) => holds(other, excerpt)));
}
