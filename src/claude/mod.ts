// The little of Claude Code's mod API that Tidemark uses, and what the mod and Tidemark's processes tell each other.
// The mod runs inside Claude Code, without Node, so this file imports nothing.

export type Engine = {
  plugin: { root: string };
  session: {
    id(): Promise<string>;
    usage(args: { breakdown: 'summary' }): Promise<{
      context: { window: number; tokens?: number; breakdown?: { autoCompactThreshold?: number } };
    }>;
  };
  env: { get(name: string): Promise<string | undefined>; set(name: string, value: string): Promise<unknown> };
  fs: { read(path: string): Promise<string> };
  process: {
    run(argv: string[], init: { stdin: string; env: Record<string, string> }): Promise<{ stdout: string }>;
    spawn(request: { argv: string[]; env: Record<string, string>; input?: string }): AsyncIterable<Output>;
  };
  command: { run(input: { command: string; args?: string }): Promise<unknown> };
  prompt: { submit(input: { text: string }): Promise<{ drop?: string }> };
  ui: {
    log(text: string): unknown;
    invalidate(event: 'ui.render'): void;
    resolve(event: Band): { Text(props: { dimColor: boolean; wrap: 'truncate-end'; children: string }): unknown };
  };
};

/** The place above the prompt. `view` names a subagent while its transcript is on screen. */
type Band = { props: { hasSurvey: boolean; view?: { agentId?: string } } };

export type HookEvent = { session_id: string; agent_id?: string; prompt?: string };

type Output = { stream: 'stdout' | 'stderr'; text: string };

export type ToolUse = { tool: string; input?: { command?: unknown }; isError?: boolean };
/** `handle` is the uuid of its row in the transcript. */
type Message = { role: string; text: string; toolUses: ToolUse[]; handle?: string };
/** `precompute` prepares a summary ahead of time, and replaces nothing. */
type Trigger = 'manual' | 'auto' | 'plugin' | 'precompute';

type Handler<Input, Result> = ($: Engine, event: Input, next: (event: Input) => Promise<Result>) => Promise<Result>;

type Compaction = { trigger: Trigger; agentId?: string; instructions?: string; messages: Message[] };
type HookName = 'UserPromptSubmit' | 'UserPromptExpansion' | 'PostToolBatch' | 'Stop' | 'PreCompact';
type Start = HookEvent & { source: string };

export type On = {
  (event: 'session.compact', handler: Handler<Compaction, { messages: Message[] } | { skip: string }>): void;
  (event: 'classic.SessionStart', handler: Handler<Start, { additionalContext?: string[] }>): void;
  (event: `classic.${HookName}`, handler: Handler<HookEvent, unknown>): void;
  (event: 'ui.render', matcher: { component: 'AbovePrompt' }, handler: Handler<Band, unknown>): void;
  (event: 'session.start', handler: Handler<{ isInteractive: boolean }, unknown>): void;
  (event: 'command.run', only: { command: string }, handler: Handler<{ args: string }, unknown>): void;
  (
    event: 'prompt.submit' | 'turn.start' | 'turn.complete',
    handler: Handler<{ agentId?: string; text?: string }, unknown>,
  ): void;
};

/** The transcript lags behind, so the mod says how the conversation ends. */
export type CompactionQuestion = {
  session: string;
  trigger: Trigger;
  focus?: string;
  lastCall?: ToolUse;
  lastRow?: string;
};

/** `note` takes the conversation's place and is printed. `context` is for the agent alone, `notice` for the person. */
export type Replacement = { note: string; context: string[]; notice?: string };

/** With none of these, Claude Code goes on as if there were no mod. */
export type CompactionAnswer = { replacement?: Replacement; instructions?: string; skip?: string };

export type SubagentQuestion = { agentId: string; lastRow?: string };

/** `text` opens the subagent's new context. With none, Claude Code goes on as if there were no mod. */
export type SubagentAnswer = { text?: string; skipsSummary?: boolean };

/** Where the client says that it will compact. No `tokens` if it never does by itself. */
export type ClientCeiling = { contextWindow: number; tokens?: number };

/** On the listener's pipe, this begins the text for the line above the prompt. Any other line wakes the mod. */
export const SHOW = 'show ';

/**
 * `delivering` and `instructing`: the mod does the work of the SessionStart or PreCompact hook that is running.
 * `subagent`: that hook is for a subagent's compaction, though it is not told so.
 */
export type ModState = 'loaded' | 'delivering' | 'instructing' | 'subagent';

/** The value of TIDEMARK_MOD. It names the conversation, since a Claude Code started from this one inherits it. */
export function modVariable(session: string, state: ModState): string {
  return `${session} ${state}`;
}

export function modStateIn(variable: string | undefined, session: string): ModState | undefined {
  const [owner, state] = variable?.split(' ') ?? [];
  return owner === session ? (state as ModState) : undefined;
}

/** Claude Code sets these for hooks only. Any that it has itself are an outer client's. */
export const ENTRY_ENV = { CLAUDE_PID: '', CLAUDE_PROJECT_DIR: '', TIDEMARK_PIPES: '' };

/** What the mod can ask of the hook entry. */
export type ModRequest = 'mod' | 'command' | 'subagent' | 'ceiling' | 'listen' | 'take' | 'decline';

/** The Node and the entry that the manifest names, which a staged copy has pinned. They need no MCP server. */
export async function entryCommand($: Engine, request: ModRequest): Promise<string[]> {
  const { command, args } = JSON.parse(await $.fs.read(`${$.plugin.root}/hooks/hooks.json`)).hooks.SessionStart[0]
    .hooks[0];
  return [command, args[0].replace(/^\$\{CLAUDE_PLUGIN_ROOT\}/, () => $.plugin.root), request];
}

/** Runs the hook entry. It answers in JSON, or with nothing if it failed. */
export async function ask<Answer>($: Engine, request: ModRequest, question: object): Promise<Answer> {
  const init = { stdin: JSON.stringify(question), env: ENTRY_ENV };
  return JSON.parse((await $.process.run(await entryCommand($, request), init)).stdout || '{}');
}

/** From Esc until the person's next input, Claude Code takes nothing from a plugin, and says so. */
export function refusedAfterEsc(refusal = ''): boolean {
  return refusal.includes('the session was stopped');
}
