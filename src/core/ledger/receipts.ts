import type { Run } from './facts.ts';
import { doesWork, type ShellStep, stepsOf } from './shell.ts';

/** What the transcript shows of one `verify` command. */
export type Receipt = {
  command: string;
  /**
   * `unclear`: it ran, but was stopped, or its exit status was hidden by the rest of the line.
   * `elsewhere`: it ran in another folder, or in one that is not known.
   */
  result: 'passed' | 'failed' | 'unclear' | 'elsewhere' | 'never-ran';
  run?: Run;
  changedSince?: { count: number; examples: string[] };
  /** The files on disk could be checked for changes. */
  checkedOnDisk?: boolean;
  /** It passed and nothing has changed since: there is no need to run it again. */
  stands: boolean;
};

/** A folder changes when an entry is added to it or removed. */
export type FileChange = { path: string; atMs: number; isFolder?: boolean };

/** One run of a check. `alone` if the line did no other work. */
type Match = { result: Receipt['result']; run: Run; steps: ShellStep[]; alone: boolean };

/** What changed in the repository around a folder. Undefined if there is no telling. */
export type ChangesSince = (folder: string, sinceMs: number) => FileChange[] | undefined;

/** `folder` is where the session works, and so where a `verify` command is meant to start. Only a pass is checked for changes. */
export function makeReceipts(
  verify: string[],
  { runs, folder }: { runs: Run[]; folder: string },
  changesSince: ChangesSince,
): Receipt[] {
  if (verify.length === 0) return [];
  const newestFirst = runs.toReversed().map((run) => ({ run, steps: stepsOf(run.command, run.cwd) }));
  return verify.map((command) => {
    const match = lastMatch(command, folder, newestFirst);
    if (!match) return { command, result: 'never-ran', stands: false };
    const { run, result, steps, alone } = match;
    if (result !== 'passed') return { command, run, result, stands: false };

    const folders = new Set([folder, ...steps.flatMap((step) => step.folder ?? [])]);
    const found = [...folders].map((one) => changesSince(one, run.atMs));
    const changes = found.flatMap((some) => some ?? []);
    const files = changes.filter(({ isFolder, atMs }) => !isFolder && atMs > run.atMs);
    // A folder's time is the only trace of a deleted untracked file. The check's own temporary files move it too.
    const settledAtMs = (alone && run.endedAtMs) || run.atMs;
    const changed = files.length > 0 ? files : changes.filter(({ atMs }) => atMs > settledAtMs);
    const paths = [...new Set(changed.map(({ path }) => path))];
    const checkedOnDisk = found.every(Boolean);
    const changedSince = { count: paths.length, examples: paths.slice(0, 8) };
    return { command, run, result, changedSince, checkedOnDisk, stands: checkedOnDisk && paths.length === 0 };
  });
}

function lastMatch(command: string, folder: string, lines: { run: Run; steps: ShellStep[] }[]): Match | undefined {
  // Agents also write "`npm test` passes" and "npm test (42 pass)".
  const isSubstitution = /^(?:test|\[+) |[="]`/.test(command);
  const quoted = isSubstitution ? '' : [...command.matchAll(/`([^`]+)`/g)].map(([, text]) => text).join(' && ');
  const spellings = new Set([command, quoted, command.replace(/(?<![&|;\s]) +(?:\([^()]*\)$|(?:[→—]|->) .*)/, '')]);
  const checks = [...spellings]
    .map((text) => stepsOf(text, folder).filter(doesWork))
    .filter(({ length }) => length > 0);

  let elsewhere: Match | undefined;
  for (const { run, steps } of lines) {
    for (const check of checks) {
      for (const match of matchesOf(check, run, steps.filter(doesWork)).reverse()) {
        if (match.steps.every((step, at) => step.folder && step.folder === check[at]?.folder)) return match;
        const away: Match = { ...match, result: 'elsewhere' };
        if (match.result !== 'passed' && match.steps.some((step) => !step.folder)) return away;
        // A command that names no folder may mean the one in which it has just failed.
        if (match.result === 'failed' && check.every((step) => step.folder === folder)) return away;
        elsewhere ??= away;
      }
    }
  }
  return elsewhere;
}

function matchesOf(check: ShellStep[], run: Run, line: ShellStep[]): Match[] {
  const alone = line.length === check.length;
  return line.flatMap((_, start) => {
    if (!check.every(({ text }, at) => line[start + at]?.text === text)) return [];
    const steps = line.slice(start, start + check.length);
    const isOwn = run.exitCode !== undefined && steps.every(({ decides }) => decides);
    const result = isOwn && run.exitCode === 0 ? 'passed' : isOwn && alone ? 'failed' : 'unclear';
    return { result, run, steps, alone };
  });
}
