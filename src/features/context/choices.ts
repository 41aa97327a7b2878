import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Conversation, KeptFile, LedgerFields } from '../../core/ledger/fields.ts';
import { inProject, isWithin } from '../../core/ledger/paths.ts';
import { readVersioned, writeVersioned } from '../../lib/files.ts';
import { present, sum } from '../../lib/lists.ts';
import { conversationDir } from '../../lib/paths.ts';
import type { Revised } from '../../session/feature.ts';
import { loadPredecessors } from '../../session/ledger/store.ts';
import type { FileCost } from './breakdown.ts';
import { locate, resolveFiles } from './paths.ts';
import * as prose from './texts.ts';

/** The person's own lists, as they typed them: paths, and skills as `skill:NAME`. */
export type Choices = { keep: string[]; discard: string[] };

export const NO_CHOICES: Choices = { keep: [], discard: [] };
const SKILL = /^skill:\/?/;

/** `standing` lists hold along a line of work until the person changes them. The others came with one handoff. */
type Span = 'standing' | 'one-handoff';

/** What applies to a ledger that is saved now. */
export function choicesOf({ session, project }: Pick<Conversation, 'session' | 'project'>): Choices {
  const once = readVersioned<Choices>(choicesPath(session, 'one-handoff')) ?? NO_CHOICES;
  return combineChoices(standingChoices(session), once, project);
}

export function standingChoices(session: string): Choices {
  const line = [...loadPredecessors(session).map((earlier) => earlier.session), session];
  for (const candidate of line.reverse()) {
    const stored = readVersioned<Choices>(choicesPath(candidate, 'standing'));
    if (stored) return stored;
  }
  return NO_CHOICES;
}

/** The choices must be redacted already. */
export function saveChoices(session: string, choices: Choices, span: Span): void {
  writeVersioned(choicesPath(session, span), choices);
}

/** The handoff that they came with is over. */
export function clearHandoffChoices(session: string): void {
  rmSync(choicesPath(session, 'one-handoff'), { force: true });
}

/** Of two choices about one thing, the later stands. */
export function combineChoices(before: Choices, added: Choices, project: string): Choices {
  const chosenAgain = new Set([...added.keep, ...added.discard].map((item) => keyOf(item, project)));
  const list = (name: keyof Choices): string[] => [
    ...new Set([...before[name].filter((item) => !chosenAgain.has(keyOf(item, project))), ...added[name]]),
  ];
  return { keep: list('keep'), discard: list('discard') };
}

/** What the ledger would have to gain and lose. */
export function unmetChoices({ keep, discard }: Choices, fields: LedgerFields | undefined, project: string): Choices {
  if (keep.length + discard.length === 0) return NO_CHOICES;
  const key = (item: string): string => keyOf(item, project);
  const held = [...(fields?.files ?? []).map(({ path }) => path), ...(fields?.skills ?? []).map(asSkillChoice)];
  const [heldKeys, isDiscarded] = [held.map(key), discardedBy({ keep, discard }, project)];
  return {
    keep: keep.filter((item) => !heldKeys.includes(key(item))),
    discard: held.filter((item) => isDiscarded(key(item))),
  };
}

/** To discard a folder is to discard all in it that is not kept by name. */
export function discardedBy({ keep, discard }: Choices, project: string): (key: string) => boolean {
  const key = (item: string): string => keyOf(item, project);
  const [kept, discarded] = [keep.map(key), discard.map(key)];
  return (one) => !kept.includes(one) && discarded.some((other) => isWithin(one, other));
}

export function countChoices({ keep, discard }: Choices): number {
  return keep.length + discard.length;
}

export function asSkillChoice(name: string): string {
  return `skill:${name}`;
}

/** Undefined for a path. */
export function skillIn(choice: string): string | undefined {
  return SKILL.test(choice) ? choice.replace(SKILL, '') : undefined;
}

export function keyOf(choice: string, project: string): string {
  const skill = skillIn(choice);
  return skill === undefined ? locate(choice, project).absolute : asSkillChoice(skill);
}

function choicesPath(session: string, span: Span): string {
  return join(conversationDir(session), span === 'standing' ? 'choices.json' : 'handoff-choices.json');
}

/** A project's standing context belongs to no one task, and Claude Code reloads most of it by itself. */
const STANDING = /(?:^|\/)(?:CLAUDE(?:\.local)?|CONTEXT)\.md$|\/projects\/[^/]+\/memory\/[^/]+\.md$/;

/** The ledger with its files resolved and the person's lists applied, and what the agent should know of that. */
export function applyChoices({ session, project }: Conversation, given: LedgerFields): Revised {
  const choices = choicesOf({ session, project });
  if (!given.files && countChoices(choices) === 0) return { fields: given, remarks: [] };
  const { files: named = [], skills: namedSkills = [], ...rest } = given;
  const paths = named.map(({ path }) => path);
  const resolved = resolveFiles(paths, project);
  const located = named.map((file, index) => ({ ...file, path: resolved[index]?.path ?? file.path }));
  const { keep, discard } = unmetChoices(choices, { ...given, files: located }, project);

  const chosen = choices.keep.map((choice) => keyOf(choice, project));
  const isStanding = (path: string): boolean => STANDING.test(path) && !chosen.includes(keyOf(path, project));
  const standing = located.map(({ path }) => path).filter(isStanding);
  const files: KeptFile[] = [
    ...keep.filter((choice) => !skillIn(choice)).map((path) => ({ path, why: 'the user asked to keep it' })),
    ...located.filter(({ path }) => !discard.includes(path) && !standing.includes(path)),
  ];
  const skills = [
    ...keep.flatMap((choice) => skillIn(choice) ?? []),
    ...namedSkills.filter((name) => !discard.includes(asSkillChoice(name))),
  ];
  const remarks = [
    ...(files.length > 0 ? describeKept(files, project) : []),
    ...prose.resolutions(resolved.filter(({ path }) => files.some((file) => file.path === path))),
    ...prose.adjustments(keep, discard, standing),
  ];
  return { fields: { ...rest, ...(skills.length > 0 && { skills }), ...(files.length > 0 && { files }) }, remarks };
}

/** Sentences on what the kept files weigh. */
export function describeKept(files: KeptFile[], project: string): string[] {
  const byPlace = new Map(files.map(({ path }) => locate(path, project)).map((file) => [file.absolute, file]));
  const kept = [...byPlace.values()].map(({ absolute, tokens }) => ({ path: inProject(absolute, project), tokens }));
  const total = sum(kept.map(({ tokens = 0 }) => tokens));
  const largest = kept.find(({ tokens = 0 }) => tokens > total / 2 && tokens < total);
  const dominant = largest && prose.dominates(largest.path, (largest.tokens ?? 0) / total);
  return present([prose.keptTotal(kept, total), dominant]);
}

/** The files that the work leaned on, and that the next context is not told to open. */
export function leftOut(
  files: KeptFile[],
  project: string,
  used: Pick<FileCost, 'path' | 'edits' | 'rereads'>[],
): prose.NotKept {
  const kept = new Set(files.map(({ path }) => locate(path, project).absolute));
  const others = used.filter(({ path }) => !kept.has(path));
  const having = (count: 'edits' | 'rereads'): string[] => [
    ...new Set(others.flatMap((file) => (file[count] > 0 ? inProject(file.path, project) : []))),
  ];
  const edited = having('edits');
  return { edited, reread: having('rereads').filter((path) => !edited.includes(path)) };
}
