import type { HistoryEvent, Prompt, Task } from '../transcript/history-events.ts';
import { mainStep, stepsOf } from './shell.ts';

/** `earlier` is anything from before the latest compaction. */
type Dated = { atMs: number; earlier?: boolean };

export type KeptPrompt = Prompt & Dated & { withdrawn?: boolean };
export type Edit = Dated & { path: string; applied: boolean };
type Failure = Dated & { tool: string; subject: string; output: string };
export type Run = { atMs: number; command: string; exitCode?: number; output: string };

/** What the transcript shows, with no help from the agent. Lists are oldest first. */
export type Facts = {
  firstRequest?: KeptPrompt;
  prompts: KeptPrompt[];
  edits: Edit[];
  failures: Failure[];
  /** The last run of each command line. */
  runs: Run[];
  /** Open ones only. Inherited tasks were on a predecessor's list. */
  tasks: (Task & { inherited?: boolean })[];
  background: { id: string; description: string; command?: string; atMs: number }[];
  skills: string[];
  cwd?: string;
  branch?: string;
  compactedAtMs: number;
};

const MAX_FAILURES = 8;
const MAX_RUNS = 300;
/** Longer lines are scripts, not checks. */
const MAX_COMMAND_LENGTH = 1_000;

export function noFacts(): Facts {
  return { prompts: [], edits: [], failures: [], runs: [], tasks: [], background: [], skills: [], compactedAtMs: 0 };
}

/** Updates the facts in place. */
export function learn(facts: Facts, event: HistoryEvent): void {
  const { atMs } = event;
  switch (event.kind) {
    case 'prompt':
      learnPrompt(facts, { ...event.prompt, atMs });
      return;
    case 'edit':
      learnEdit(facts, { path: event.path, applied: event.applied, atMs });
      return;
    case 'call':
      learnCall(facts, event);
      return;
    case 'run':
      learnRun(facts, { command: event.command, exitCode: event.exitCode, output: event.output, atMs });
      return;
    case 'task':
      learnTask(facts, event.task);
      return;
    case 'task-list':
      facts.tasks = event.tasks.filter(isOpen);
      return;
    case 'skill':
      facts.skills = [...facts.skills.filter((name) => name !== event.name), event.name];
      return;
    case 'background-start':
      facts.background.push({ id: event.id, description: event.description, command: event.command, atMs });
      return;
    case 'background-end': {
      const ended = facts.background.find(({ id }) => id === event.id);
      facts.background = facts.background.filter((task) => task !== ended);
      // It saw the files as they were when it started.
      if (ended?.command)
        learnRun(facts, { command: ended.command, exitCode: event.exitCode, output: '', atMs: ended.atMs });
      return;
    }
    case 'place':
      facts.cwd ??= event.cwd;
      facts.branch = event.branch;
      return;
    case 'compaction':
      for (const item of [...facts.prompts, ...facts.edits, ...facts.failures]) item.earlier = true;
      facts.compactedAtMs = Math.max(facts.compactedAtMs, atMs);
  }
}

function learnPrompt(facts: Facts, prompt: KeptPrompt): void {
  if (facts.prompts.some(({ id }) => id === prompt.id)) return;
  const replaced = prompt.parent ? facts.prompts.findIndex(({ parent }) => parent === prompt.parent) : -1;
  for (const withdrawn of replaced === -1 ? [] : facts.prompts.slice(replaced)) {
    withdrawn.withdrawn = true;
    if (withdrawn.id === facts.firstRequest?.id) facts.firstRequest = undefined;
  }
  facts.prompts.push(prompt);
  if (isRequest(prompt)) facts.firstRequest ??= prompt;
}

export function isRequest({ form, text }: Prompt): boolean {
  return form === 'typed' || form === 'plan' || (form === 'setting' && /^\/(goal|plan) /.test(text));
}

function learnEdit(facts: Facts, edit: Edit): void {
  const known = facts.edits.find(({ path }) => path === edit.path);
  if (known?.applied && !edit.applied) known.earlier = undefined;
  else facts.edits = [...facts.edits.filter((other) => other !== known), edit];
}

function learnCall(facts: Facts, { call, subject, outcome, output, atMs }: HistoryEvent & { kind: 'call' }): void {
  // Whether a command succeeded is for its run to say.
  if (outcome === 'not-run' || (outcome === 'ok' && call.name === 'Bash')) return;
  const same = (failure: Failure): boolean =>
    failure.subject === subject && (subject !== '' || failure.tool === call.name);
  // Reading a file does not mend a failed edit of it.
  facts.failures = facts.failures.filter(
    (failure) => !same(failure) || (call.name === 'Read' && failure.tool !== 'Read'),
  );
  // A look-up that found nothing leaves nothing to resolve.
  if (outcome === 'failed' && !['Read', 'Grep', 'Glob'].includes(call.name)) {
    facts.failures = [...facts.failures, { tool: call.name, subject, output, atMs }].slice(-MAX_FAILURES);
  }
}

function learnRun(facts: Facts, run: Run): void {
  if (run.exitCode === 0 && facts.failures.length > 0) {
    const passed = stepsOf(run.command).flatMap(({ text, decides }) => (decides ? text : []));
    facts.failures = facts.failures.filter(
      ({ subject }) => subject !== run.command && !passed.includes(mainStep(subject)),
    );
  }
  if (run.command.length > MAX_COMMAND_LENGTH) return;
  facts.runs = [...facts.runs.filter(({ command }) => command !== run.command), run].slice(-MAX_RUNS);
}

function learnTask(facts: Facts, { id, subject, status }: Partial<Task> & { id: string }): void {
  const tasks = facts.tasks.filter(({ inherited }) => !inherited);
  const known = tasks.find((task) => task.id === id);
  const task = { id, subject: subject || known?.subject || `#${id}`, status: status || known?.status || 'completed' };
  const inherited = facts.tasks.filter((other) => other.inherited && other.subject !== task.subject);
  const own = known ? tasks.map((other) => (other === known ? task : other)) : [...tasks, task];
  facts.tasks = [...inherited, ...own.filter(isOpen)];
}

function isOpen({ status }: Task): boolean {
  return status === 'pending' || status === 'in_progress';
}
