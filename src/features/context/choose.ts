import { existsSync, realpathSync } from 'node:fs';
import { resolve, sep } from 'node:path';
import { readLiveHistory } from '../../claude/transcript/history.ts';
import type { Conversation } from '../../core/ledger/fields.ts';
import { inProject } from '../../core/ledger/paths.ts';
import { redactAll } from '../../lib/redact.ts';
import type { WantedHandoff } from '../../session/feature.ts';
import {
  asSkillChoice,
  type Choices,
  clearHandoffChoices,
  combineChoices,
  countChoices,
  keyOf,
  NO_CHOICES,
  saveChoices,
  skillIn,
  standingChoices,
} from './choices.ts';
import { locate, type Resolved, resolveFiles } from './paths.ts';
import { choicesNote, resolutions } from './texts.ts';

const MAX_CHOICES = 200;

/** Adds to the person's standing lists, or starts them afresh. Returns what to tell them. */
export async function choose(conversation: Conversation, typed: Choices, reset = false): Promise<string> {
  const { session, project } = conversation;
  const { added, remarks } = await resolveChoices(conversation, typed);
  const choices = withinLimit(combineChoices(reset ? NO_CHOICES : standingChoices(session), added, project));
  saveChoices(session, choices, 'standing');
  if (reset) clearHandoffChoices(session);
  return [...remarks, ...choicesNote(choices)].join('\n') || 'The keep and discard lists are empty.';
}

/** Takes the lists out of what the person typed with a handoff. They hold for that handoff only. */
export async function chooseOnce(
  conversation: Conversation,
  typed: string,
): Promise<WantedHandoff | { answer: string }> {
  const { session, project } = conversation;
  const { choices, focus } = splitListsFromFocus(typed, (path) => locate(path, project).tokens !== undefined);
  if (countChoices(choices) === 0) return { focus, remarks: [], onRequested: () => clearHandoffChoices(session) };
  try {
    const { added, remarks } = await resolveChoices(conversation, choices);
    remarks.push(...choicesNote(withinLimit(added)));
    return { focus, remarks, onRequested: () => saveChoices(session, added, 'one-handoff') };
  } catch (error) {
    return { answer: (error as Error).message };
  }
}

async function resolveChoices(
  conversation: Conversation,
  typed: Choices,
): Promise<{ added: Choices; remarks: string[] }> {
  const { project, transcript } = conversation;
  const paths = [...typed.keep, ...typed.discard].filter((item) => !skillIn(item));
  const fromProject = paths.map((path) => fromHere(path, project));
  const found = resolveFiles(fromProject, project);
  const resolved = found.map((file) => (file.candidates?.length === 0 ? orSkill(file, transcript) : file));
  const ambiguous = resolved.filter(({ candidates = [] }) => candidates.length > 1);
  if (ambiguous.length > 0) throw new Error(`${resolutions(ambiguous).join(' ')} Give more of the path.`);
  const settled = (item: string): string => resolved[paths.indexOf(item)]?.path ?? item;
  const added = { keep: typed.keep.map(settled), discard: typed.discard.map(settled) };
  const both = added.keep.find((item) => added.discard.some((other) => keyOf(other, project) === keyOf(item, project)));
  if (both) throw new Error(`${both} cannot be both kept and discarded. Name it once.`);
  return { added: await redactAll(added), remarks: resolutions(resolved) };
}

/** A name that is no file may be that of a skill in the context. */
function orSkill(missing: Resolved, transcript: string): Resolved {
  const name = missing.given.replace(/^\//, '');
  for (const event of /^[\w:-]+$/.test(name) ? readLiveHistory(transcript) : []) {
    if (event.kind === 'inserted' && event.what === 'skill' && (event.name === name || event.name.endsWith(`:${name}`)))
      return { given: missing.given, path: asSkillChoice(event.name), tokens: 0 };
  }
  return missing;
}

function withinLimit(choices: Choices): Choices {
  if (countChoices(choices) <= MAX_CHOICES) return choices;
  throw new Error(`The lists hold at most ${MAX_CHOICES} entries together. Name a folder instead of its files.`);
}

/** A shell completes paths from its own folder, which may lie below the project's. */
function fromHere(path: string, project: string): string {
  const here = realpathSync('.');
  return here.startsWith(project + sep) && existsSync(path) ? inProject(resolve(path), project) : path;
}

const WORD = /@?["“]([^"”]+)["”]|(?:keep|discard):|,|[^\s,]+/gi;
const LIST_LABEL = /^(keep|discard)(:?)$/i;
const LOOKS_LIKE_ITEM = /^[@"“]|^skill:|\/|\.\w/;

/**
 * `keep: a.ts, "my notes.md" discard old next: port the moon tables`. A list runs for as long as its words follow a colon
 * or a comma, look like paths, or exist. All else is the focus, as "keep the API in mind" is.
 */
export function splitListsFromFocus(
  text: string,
  exists: (path: string) => boolean,
): { choices: Choices; focus: string } {
  const choices: Choices = { keep: [], discard: [] };
  const words = [...text.matchAll(WORD)];
  const isItem = (word = ''): boolean => LOOKS_LIKE_ITEM.test(word) || (word !== '' && exists(bare(word)));
  let list: string[] | undefined;
  let focus = '';
  for (const [at, { 0: word, 1: quoted, index }] of words.entries()) {
    const [before, after] = [words[at - 1]?.[0] ?? '', words[at + 1]?.[0]];
    const [, name, colon] = LIST_LABEL.exec(word) ?? [];
    const joins = word === ',' || (word === 'and' && (isItem(after) || LIST_LABEL.test(after ?? '')));
    if (name && (colon || isItem(after))) list = choices[name.toLowerCase() as keyof Choices];
    else if (list && joins) continue;
    else if (list && (isItem(word) || (/[:,]$/.test(before) && !/^then$|:$/.test(word))))
      list.push(quoted ?? bare(word));
    else {
      list = undefined;
      focus += text.slice(index, words[at + 1]?.index);
    }
  }
  return { choices, focus: focus.replace(/^focus:|[\s,;]+$/gi, '').trim() };
}

/** Without the mark of a mention, or the end of its sentence. */
function bare(word: string): string {
  return word.replace(/^@|(?<=\w)[.;]$/g, '');
}
