import type { HistoryEvent, Prompt, Todo } from '../history.ts';
import { afterSuccess, type Failure } from './failures.ts';
import { isWithin } from './paths.ts';

/** `earlier` is anything from before the latest compaction. */
type Dated = { atMs: number; earlier?: boolean };

/** `replyEnd` is the end of the reply that it answers. */
export type KeptPrompt = Prompt & Dated & { withdrawn?: boolean; replyEnd?: string };
export type Edit = Dated & { path: string; applied: boolean };
/** `atMs` and `cwd` are when and where it started. */
export type Run = {
  atMs: number;
  endedAtMs?: number;
  cwd?: string;
  command: string;
  exitCode?: number;
  output: string;
};

/** What the transcript shows, with no help from the agent. Lists are oldest first. */
export type Facts = {
  firstRequest?: KeptPrompt;
  prompts: KeptPrompt[];
  /** The end of the reply that the next prompt will answer. */
  replyEnd?: string;
  /** Where the latest turns began that no prompt of the user's opened. */
  turns?: { parent: string; atMs: number }[];
  /** The stretches of time whose work was rewound. */
  rewinds?: { fromMs: number; toMs: number }[];
  edits: Edit[];
  failures: Failure[];
  /** The last run of each command line in each folder. */
  runs: Run[];
  /** Open ones only. Inherited ones were on a predecessor's list. */
  tasks: (Todo & { inherited?: boolean })[];
  /** Kept in case one is reopened, since an update does not repeat the subject. */
  closedTasks?: Todo[];
  background: { id: string; description: string; command?: string; cwd?: string; atMs: number }[];
  skills: string[];
  /** Where the conversation began. */
  cwd?: string;
  /** Where the shell is now. */
  shellCwd?: string;
  /** Where a worktree or `/cd` last took the session. */
  movedTo?: string;
  branch?: string;
  compactedAtMs: number;
};

const MAX_FAILURES = 8;
const MAX_CLOSED_TODOS = 200;
const MAX_TURNS = 100;
const MAX_RUNS = 300;
/** Longer lines are scripts, not checks. */
const MAX_COMMAND_LENGTH = 1_000;

export function noFacts(): Facts {
  return { prompts: [], edits: [], failures: [], runs: [], tasks: [], background: [], skills: [], compactedAtMs: 0 };
}

/** The folder that the session works in. A move that was inherited from another conversation may no longer hold. */
export function workingFolder({ movedTo, shellCwd = '' }: Facts, project: string): string {
  return movedTo && (isWithin(shellCwd, movedTo) || !isWithin(shellCwd, project)) ? movedTo : project;
}

/** Updates the facts in place. */
export function learn(facts: Facts, event: HistoryEvent): void {
  (LEARNERS[event.kind] as ((facts: Facts, event: HistoryEvent) => void) | undefined)?.(facts, event);
}

const LEARNERS: { [Kind in HistoryEvent['kind']]?: (facts: Facts, event: HistoryEvent & { kind: Kind }) => void } = {
  prompt(facts, { prompt, atMs }): void {
    if (!facts.prompts.some(({ id }) => id === prompt.id)) {
      if (prompt.parent) goOnFrom(facts, prompt.parent, atMs);
      const kept = { ...prompt, atMs, replyEnd: facts.replyEnd };
      facts.prompts.push(kept);
      if (isRequest(kept)) facts.firstRequest ??= kept;
    }
    facts.replyEnd = undefined;
  },
  turn(facts, { parent, atMs }): void {
    goOnFrom(facts, parent, atMs);
    facts.turns = [...(facts.turns ?? []), { parent, atMs }].slice(-MAX_TURNS);
  },
  reply(facts, { text }): void {
    facts.replyEnd = text.trim() || facts.replyEnd;
  },
  edit(facts, { path, applied, atMs }): void {
    // A subagent's edit comes with no call.
    if (applied) facts.failures = facts.failures.filter((failure) => failure.subject !== path || failure.atMs > atMs);
    const known = facts.edits.find((edit) => edit.path === path);
    if (known?.applied && !applied) known.earlier = undefined;
    else facts.edits = [...facts.edits.filter((other) => other !== known), { path, applied, atMs }];
  },
  call: learnCall,
  run(facts, { tool, command, exitCode, output, started, atMs }): void {
    // A sourced script or a function can move the shell with no `cd` in the line.
    const movedUnseen = started?.cwd !== facts.shellCwd && !/\b(?:cd|pushd|popd)\b/.test(command);
    const cwd = movedUnseen ? undefined : started?.cwd;
    learnRun(facts, tool, { command, exitCode, output, cwd, atMs: started?.atMs ?? atMs, endedAtMs: atMs });
  },
  todo: (facts, { todo }): void => learnTodo(facts, todo),
  'todo-list'(facts, { todos }): void {
    facts.tasks = todos.filter(isOpen);
    facts.closedTasks = todos.filter((todo) => !isOpen(todo)).slice(-MAX_CLOSED_TODOS);
  },
  skill(facts, { name }): void {
    facts.skills = [...facts.skills.filter((other) => other !== name), name];
  },
  'background-start'(facts, { id, description, command, started, atMs }): void {
    const others = facts.background.filter((work) => work.id !== id);
    facts.background = [...others, { id, description, command, atMs, ...started }];
  },
  'background-end'(facts, { id, tool, exitCode, atMs: endedAtMs }): void {
    const { command, cwd, atMs = 0 } = facts.background.find((work) => work.id === id) ?? {};
    facts.background = facts.background.filter((work) => work.id !== id);
    if (command) learnRun(facts, tool, { command, cwd, exitCode, output: '', atMs, endedAtMs });
  },
  place(facts, { cwd, branch }): void {
    Object.assign(facts, { cwd: facts.cwd ?? cwd, shellCwd: cwd, branch });
  },
  move(facts, { folder }): void {
    Object.assign(facts, { movedTo: folder, shellCwd: folder });
  },
  compaction(facts, { atMs }): void {
    for (const item of [...facts.prompts, ...facts.edits, ...facts.failures]) item.earlier = true;
    facts.compactedAtMs = Math.max(facts.compactedAtMs, atMs);
  },
};

/** If something else has gone on from this row before, the user went back to it. */
function goOnFrom(facts: Facts, parent: string, atMs: number): void {
  const index = facts.prompts.findIndex((prompt) => prompt.parent === parent);
  const turn = facts.turns?.find((one) => one.parent === parent);
  const fromMs = Math.min(facts.prompts[index]?.atMs ?? Infinity, turn?.atMs ?? Infinity);
  if (fromMs <= atMs) learnRewind(facts, fromMs, atMs);
}

export function learnRewind(facts: Facts, fromMs: number, toMs: number): void {
  const withdrawn = facts.prompts.filter(({ atMs }) => atMs >= fromMs);
  // The next prompt takes the place of the first that was taken back, and so answers what that one did.
  facts.replyEnd = withdrawn[0]?.atMs === fromMs ? withdrawn[0].replyEnd : undefined;
  for (const prompt of withdrawn) {
    prompt.withdrawn = true;
    if (prompt.id === facts.firstRequest?.id) facts.firstRequest = undefined;
  }
  facts.rewinds = [...(facts.rewinds ?? []), { fromMs, toMs }].slice(-MAX_TURNS);
}

/** Whether the work done at this moment was taken back. Where no stretch is stored, it goes with its prompt. */
export function wasRewoundAt({ prompts, rewinds = [] }: Facts, atMs: number): boolean {
  const isWithinOne = (ms: number): boolean => rewinds.some(({ fromMs, toMs }) => fromMs <= ms && ms < toMs);
  const answered = prompts.findLast((prompt) => prompt.atMs <= atMs);
  return isWithinOne(atMs) || (answered?.withdrawn === true && !isWithinOne(answered.atMs));
}

export function isRequest({ form, text }: Prompt): boolean {
  return form === 'typed' || form === 'plan' || (form === 'setting' && /^\/(goal|plan) /.test(text));
}

function learnCall(facts: Facts, { call, outcome, output, atMs }: HistoryEvent & { kind: 'call' }): void {
  const { tool, kind, subject } = call;
  // A look-up mends nothing and leaves nothing to resolve. Whether a command succeeded is for its run to say.
  if (outcome === 'not-run' || kind === 'look-up' || (outcome === 'ok' && kind === 'shell')) return;
  const cwd = kind === 'shell' ? call.started?.cwd : undefined;
  const others = facts.failures.filter(
    (failure) => failure.subject !== subject || failure.cwd !== cwd || (subject === '' && failure.tool !== tool),
  );
  facts.failures = outcome === 'ok' ? others : [...others, { tool, subject, cwd, output, atMs }].slice(-MAX_FAILURES);
}

function learnRun(facts: Facts, tool: string | undefined, run: Run): void {
  if (run.exitCode === 0) facts.failures = afterSuccess(facts.failures, { ...run, tool });
  if (run.command.length > MAX_COMMAND_LENGTH) return;
  const others = facts.runs.filter(({ command, cwd }) => command !== run.command || cwd !== run.cwd);
  facts.runs = [...others, run].slice(-MAX_RUNS);
}

function learnTodo(facts: Facts, { id, subject, status }: Partial<Todo> & { id: string }): void {
  const tasks = facts.tasks.filter(({ inherited }) => !inherited);
  const closed = facts.closedTasks ?? [];
  // A to-do list can outlive a conversation, so an update with no subject may be of an inherited todo.
  const known = [...tasks, ...closed, ...(subject ? [] : facts.tasks)].find((work) => work.id === id);
  const todo = { id, subject: subject || known?.subject || '', status: status || known?.status || 'completed' };
  const inherited = facts.tasks.filter((other) => other.inherited && other.subject !== todo.subject);
  const own = tasks.some((other) => other === known)
    ? tasks.map((other) => (other === known ? todo : other))
    : [...tasks, todo];
  facts.tasks = [...inherited, ...own.filter(isOpen)];
  const closedNow = [...closed.filter((other) => other.id !== id), ...(isOpen(todo) ? [] : [todo])];
  facts.closedTasks = closedNow.slice(-MAX_CLOSED_TODOS);
}

function isOpen({ status }: Todo): boolean {
  return status === 'pending' || status === 'in_progress';
}
