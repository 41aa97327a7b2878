import { existsSync, realpathSync } from 'node:fs';
import { resolve, sep } from 'node:path';
import type { Conversation } from '../ledger/fields.ts';
import { inProject } from '../ledger/paths.ts';
import { redactAll } from '../ledger/redact.ts';
import { choicesNote, noChoices, resolutions } from '../prose/context.ts';
import { type Choices, choicesOf, combineChoices, keyOf, NO_CHOICES, saveChoices, skillIn } from './choices.ts';
import { resolveFiles } from './resolve.ts';

const MAX_CHOICES = 200;

/** Adds to the person's lists, or starts them afresh. Returns what to tell them. */
export async function choose({ session, project }: Conversation, typed: Choices, reset = false): Promise<string> {
  const paths = [...typed.keep, ...typed.discard].filter((item) => !skillIn(item));
  const resolved = resolveFiles(
    paths.map((path) => fromHere(path, project)),
    project,
  );
  const ambiguous = resolved.filter(({ candidates = [] }) => candidates.length > 1);
  if (ambiguous.length > 0) throw new Error(`${resolutions(ambiguous).join(' ')} Give more of the path.`);
  const settled = (item: string): string => resolved[paths.indexOf(item)]?.path ?? item;
  const added = { keep: typed.keep.map(settled), discard: typed.discard.map(settled) };
  const both = added.keep.find((item) => added.discard.some((other) => keyOf(other, project) === keyOf(item, project)));
  if (both) throw new Error(`${both} cannot be both kept and discarded. Name it once.`);

  const choices = combineChoices(reset ? NO_CHOICES : choicesOf(session), await redactAll(added), project);
  if (choices.keep.length + choices.discard.length > MAX_CHOICES) {
    throw new Error(`The lists hold at most ${MAX_CHOICES} entries together. Name a folder instead of its files.`);
  }
  saveChoices(session, choices);
  return [...resolutions(resolved), ...choicesNote(choices)].join('\n') || noChoices;
}

/** `keep: a.ts, "my notes.md" discard old`, as typed after a slash command. */
export function parseChoices(text: string): Choices {
  const choices: Choices = { keep: [], discard: [] };
  let list = choices.keep;
  for (const [word, quoted] of text.matchAll(/@?["“]([^"”]+)["”]|(?:keep|discard):|[^\s,]+/gi)) {
    const name = /^(keep|discard):?$/.exec(word.toLowerCase())?.[1] as keyof Choices | undefined;
    if (name) list = choices[name];
    else list.push(quoted ?? word.replace(/^@/, ''));
  }
  return choices;
}

/** A shell completes paths from its own folder, which may lie below the project's. */
function fromHere(path: string, project: string): string {
  const here = realpathSync('.');
  return here.startsWith(project + sep) && existsSync(path) ? inProject(resolve(path), project) : path;
}
