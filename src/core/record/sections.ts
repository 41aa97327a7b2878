import { present } from '../../lib/lists.ts';
import { clip, oneLine } from '../../lib/text.ts';
import { type Edit, workingFolder } from '../ledger/facts.ts';
import { type Commit, describeFile, type LedgerFields, LIST_FIELDS, type MechanicalLedger } from '../ledger/fields.ts';
import { inProject, pathLines } from '../ledger/paths.ts';
import { describeReceipt } from '../texts/ledger.ts';
import * as prose from '../texts/record.ts';
import { type Item, shownLines, textItem } from './budget.ts';
import { ERROR, shortener } from './shorten.ts';

export type LedgerSections = Record<keyof LedgerFields, Item[]>;
export type StateSections = Record<keyof typeof prose.STATE_HEADINGS, Item[]>;

const FILES_PER_COMMIT = 40;

export function ledgerSections(fields: LedgerFields | undefined, isFresh: boolean): LedgerSections {
  const line = (lead: string, text?: string): Item[] => (text ? [textItem(prose.asData(text), undefined, lead)] : []);
  const lists = LIST_FIELDS.map((name) => [name, list(prose.HEADINGS[name] ?? `${name}:`, fields?.[name] ?? [])]);
  return {
    task: line('task: ', fields?.task),
    next: line(`${isFresh ? 'next:' : prose.HEADINGS.formerNext} `, fields?.next),
    ...Object.fromEntries(lists),
    files: list('files:', fields?.files?.map(describeFile) ?? []),
  };
}

/** `root` is the folder that paths are written from. Edited paths are folded if they would take more than `pathBytes`. */
type View = { commits: Commit[]; ledgerAtMs: number; root: string; pathBytes: number };

/** What is true now. */
export function stateSections(mechanical: MechanicalLedger, view: View): StateSections {
  const { facts, worktree, receipts } = mechanical;
  const { commits, ledgerAtMs, root, pathBytes } = view;
  const project = workingFolder(facts, mechanical.project);
  const show = (path: string): string => (path === root ? '.' : oneLine(inProject(path, root)));
  const paths = (heading: string, wanted: (edit: Edit) => unknown): Item[] => {
    const newestFirst = facts.edits.flatMap((edit) => (wanted(edit) ? show(edit.path) : [])).reverse();
    return list(heading, pathLines(newestFirst, newestFirst.join('\n').length - pathBytes), '');
  };
  const isSince = ({ atMs }: { atMs: number }): boolean => atMs > ledgerAtMs;
  const failuresHeading = textItem(prose.STATE_HEADINGS.failures);
  const place = prose.describePlace(project, worktree?.branch ?? facts.branch, root);
  const checks = receipts.map((receipt) => describeReceipt(receipt, project, show));
  const running = facts.background.map(({ id, description, command }) =>
    present([id, description, command]).join(': '),
  );
  return {
    now: list(prose.STATE_HEADINGS.now, present([place]), ''),
    receipts: list(prose.STATE_HEADINGS.receipts, checks),
    tasks: list(prose.STATE_HEADINGS.tasks, facts.tasks.map(prose.describeTodo)),
    background: list(prose.STATE_HEADINGS.background, running),
    skillsUsed: list(prose.STATE_HEADINGS.skillsUsed, present([facts.skills.toReversed().join(', ')]), ''),
    commitsSince: list(prose.STATE_HEADINGS.commitsSince, commits.filter(isSince).map(describeCommit)),
    commits: list(prose.STATE_HEADINGS.commits, commits.filter((commit) => !isSince(commit)).map(describeCommit)),
    editsSince: paths(prose.STATE_HEADINGS.editsSince, (edit) => edit.applied && isSince(edit)),
    edits: paths(prose.STATE_HEADINGS.edits, (edit) => edit.applied && !edit.earlier && !isSince(edit)),
    attempts: paths(prose.STATE_HEADINGS.attempts, ({ applied, earlier }) => !applied && !earlier),
    earlierEdits: paths(prose.STATE_HEADINGS.earlierEdits, (edit) => edit.applied && edit.earlier && !isSince(edit)),
    uncommitted: list(prose.STATE_HEADINGS.uncommitted, (worktree?.uncommitted ?? []).map(oneLine), ''),
    failures: facts.failures.map(({ tool, subject, cwd, retriedAs, output }) => {
      const lead = prose.describeFailure(
        [tool, clip(show(subject), 160)],
        cwd !== root ? cwd && show(cwd) : undefined,
        retriedAs,
      );
      const text = prose.asData(output);
      const shorten = shortener(text, ERROR);
      const render = (length: number): string => `- ${lead}\n${prose.quoted(shorten(length))}`;
      return { render, length: text.length, under: failuresHeading };
    }),
  };
}

export function sectionLines(sections: Record<string, Item[]>): string[] {
  return Object.values(sections).flatMap((items) => {
    const [lines, heading] = [shownLines(items), items[0]?.under?.shown];
    return heading && lines.length > 0 ? [heading, ...lines] : lines;
  });
}

export function list(heading: string, texts: string[], lead = '- '): Item[] {
  const under = textItem(heading);
  return texts.map((text) => textItem(prose.asData(text), under, lead));
}

function describeCommit({ hash, subject, files }: Commit): string {
  const more = files.length > FILES_PER_COMMIT ? [`and ${files.length - FILES_PER_COMMIT} more`] : [];
  const named = [...files.slice(0, FILES_PER_COMMIT), ...more].join(', ');
  return oneLine(`${hash} ${clip(subject, 160)}${named ? ` (${named})` : ''}`);
}
