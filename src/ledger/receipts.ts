import type { Run } from './facts.ts';
import { stepsOf } from './shell.ts';
import type { FileChange } from './worktree.ts';

/** What the transcript shows of one `verify` command. */
export type Receipt = {
  command: string;
  /** `unclear`: it ran, but was stopped, or its exit status was hidden by the rest of the line. */
  result: 'passed' | 'failed' | 'unclear' | 'never-ran';
  run?: Run;
  changedSince?: { count: number; examples: string[] };
  /** The files themselves were checked, not only the edits in the transcript. */
  checkedOnDisk?: boolean;
  /** It passed and nothing has changed since: there is no need to run it again. */
  stands: boolean;
};

/** `changesOnDisk` is asked only if some command passed. */
export function makeReceipts(
  verify: string[],
  { runs, edits }: { runs: Run[]; edits: FileChange[] },
  changesOnDisk: (sinceMs: number) => FileChange[] | undefined,
): Receipt[] {
  const receipts = verify.map((command) => lastResult(command, runs));
  const passedAtMs = receipts.flatMap(({ result, run }) => (result === 'passed' && run ? run.atMs : []));
  const onDisk = passedAtMs.length > 0 ? changesOnDisk(Math.min(...passedAtMs)) : undefined;
  return receipts.map((receipt) => {
    const { run, result } = receipt;
    if (!run) return receipt;
    const paths = new Set([...edits, ...(onDisk ?? [])].flatMap(({ path, atMs }) => (atMs > run.atMs ? path : [])));
    const changedSince = { count: paths.size, examples: [...paths].slice(0, 8) };
    return { ...receipt, changedSince, checkedOnDisk: !!onDisk, stands: result === 'passed' && paths.size === 0 };
  });
}

function lastResult(command: string, runs: Run[]): Receipt {
  // Agents also write "`npm test` passes" and "npm test (42 pass)".
  const spellings = [command, /`([^`]+)`/.exec(command)?.[1], command.split(/ (?:[(#→—]|-> )/)[0]];
  const candidates = [...new Set(spellings)].flatMap((text) => (text ? [stepsOf(text)] : []));
  for (const run of runs.toReversed()) {
    const steps = stepsOf(run.command);
    for (const wanted of candidates) {
      const start = steps.findIndex((_, at) => wanted.every(({ text }, index) => steps[at + index]?.text === text));
      if (start === -1) continue;
      const matched = steps.slice(start, start + wanted.length);
      const alone = steps.every((step) => matched.includes(step) || /^(cd|set|export) /.test(step.text));
      const passed = run.exitCode === 0 && (matched.at(-1)?.decides || run.command === command);
      return { command, run, result: passed ? 'passed' : run.exitCode && alone ? 'failed' : 'unclear', stands: false };
    }
  }
  return { command, result: 'never-ran', stands: false };
}
