import { printsOneAnswer } from '../../claude/arguments.ts';
import { type Effect, formatOutput, type HookInput, isHeadless } from '../../claude/hooks.ts';
import { modStateIn } from '../../claude/mod.ts';
import { fullToolName, lacksCommands } from '../../claude/permissions.ts';
import { clientArgs, isOn, readClientSetup } from '../../claude/settings.ts';
import { statusPath } from '../../claude/status-file.ts';
import { bookmarkAtEnd } from '../../claude/transcript/milestones.ts';
import type { Settings } from '../../core/handoff/state.ts';
import type { Conversation } from '../../core/ledger/fields.ts';
import { HOOK_LIMIT } from '../../core/parts.ts';
import { loadConfig, modMaySubmit } from '../../lib/config.ts';
import { logError, orLogSync } from '../../lib/log.ts';
import { terminalPath } from '../../lib/process.ts';
import { paneFromEnvironment } from '../../submit/tmux.ts';
import { ensureWatcher } from '../helpers.ts';
import type { ClientJournal } from '../journal.ts';
import { savePause, wasPaused } from '../steer.ts';
import type { Hook } from './hook-io.ts';
import { onCommand } from './on-command.ts';
import { onCompact } from './on-compact.ts';
import { onSessionStart } from './on-session-start.ts';
import { onBatch, onRead } from './on-tools.ts';
import { onPrompt, onSessionEnd, onStop, onStopFailure } from './on-turn.ts';

const HANDLERS: Record<string, (hook: Hook, predecessor?: Conversation) => Effect[] | Promise<Effect[]>> = {
  SessionStart: onSessionStart,
  UserPromptSubmit: onPrompt,
  UserPromptExpansion: onCommand,
  PreToolUse: onRead,
  PostToolBatch: onBatch,
  Stop: onStop,
  StopFailure: onStopFailure,
  SessionEnd: onSessionEnd,
  PreCompact: onCompact,
  PostCompact: onCompact,
};

/** As `tidemark run` adds them. */
const RUN_OPTIONS = new RegExp(`--plugin-dir=.* --allowedTools=${fullToolName('')}`);

export async function runHook(journal: ClientJournal, input: HookInput): Promise<string> {
  return formatOutput(input.hook_event_name, await handleHook(journal, input));
}

/** The one way from a hook event to its handler, for the command, the MCP server and the mod. */
export async function handleHook(journal: ClientJournal, input: HookInput, room = HOOK_LIMIT): Promise<Effect[]> {
  const handle = HANDLERS[input.hook_event_name];
  if (!handle || input.agent_id) return [];
  if (![input.session_id, input.transcript_path, input.cwd].every((field) => typeof field === 'string' && field)) {
    throw new Error(`The ${input.hook_event_name} hook was not told its conversation.`);
  }
  const project = process.env.CLAUDE_PROJECT_DIR || input.cwd;
  const conversation = { session: input.session_id, transcript: input.transcript_path, project };
  const hook = { input, journal, conversation, room, config: loadConfig(project) };

  let predecessor: Conversation | undefined;
  try {
    predecessor = checkIn(hook);
  } catch (error) {
    // A ledger can still be put back from a folder that cannot be written.
    await logError(input.hook_event_name, error);
  }
  // A hook that ends late must not act on the conversation that has taken its own one's place.
  if ((journal.read().conversation ?? conversation).session !== conversation.session && input.source !== 'compact')
    return [];
  return handle(hook, predecessor);
}

/** Any hook restores what was lost with a damaged state folder or a dead watcher. */
function checkIn(hook: Hook): Conversation | undefined {
  const { input, journal, conversation, config } = hook;
  const client = journal.read();
  const known = client.conversation;
  const starts = input.hook_event_name === 'SessionStart' && input.source !== 'compact';
  const predecessor = starts || !known ? attach(journal, conversation, input.source) : undefined;
  const window = input.context_window?.context_window_size ?? (input.model?.endsWith('[1m]') ? 1_000_000 : undefined);
  const rereads = starts || !known || input.hook_event_name === 'UserPromptSubmit';
  const settings = {
    mode: config.mode,
    via: config.via,
    summary: config.summary,
    mod: starts ? modAtStart(conversation) : undefined,
    ...((starts || !known) && describeLaunch(hook)),
    model: input.model,
    permissionMode: input.permission_mode,
    contextWindow: config.contextWindow ?? window,
    disabled: rereads ? orLogSync('reading Claude Code’s settings', () => disabledCommands(hook)) : undefined,
  };
  journal.dispatch({ type: 'configured', settings }, client);
  // The transcript moves when the agent enters a worktree.
  if (known?.session === conversation.session && known.transcript !== conversation.transcript) {
    journal.dispatch({ type: 'moved', conversation });
  }
  // The MCP server looks after the watcher every second, so its most frequent hook need not.
  if (!known || !input.resident || input.hook_event_name !== 'PostToolBatch') ensureWatcher(journal);
  return predecessor;
}

function describeLaunch({ journal, conversation }: Hook): Settings {
  if (!isHeadless()) return { terminal: terminalPath(journal.process.pid) };
  const args = clientArgs(journal.process.pid);

  // The variable alone proves nothing: a `claude -p` that the agent starts inherits it.
  const byRun = process.env.TIDEMARK_RUN && args.join(' ').match(RUN_OPTIONS);
  const hasMod = modAtStart(conversation) === 'loaded' && modMaySubmit();
  return { headless: byRun && hasMod && printsOneAnswer(args) ? 'hands-off' : 'left-alone' };
}

function modAtStart({ session }: Conversation): Settings['mod'] {
  return modStateIn(process.env.TIDEMARK_MOD, session) ? 'loaded' : 'absent';
}

function disabledCommands(hook: Hook): Settings['disabled'] {
  const setup = readClientSetup(hook.journal.process.pid, hook.conversation.project);
  if (lacksCommands(setup)) return 'commands';
  return isOn(setup, 'DISABLE_COMPACT') ? 'compact' : 'nothing';
}

/** Returns the conversation that this one continues after a handoff's /clear. */
function attach(journal: ClientJournal, conversation: Conversation, source?: string): Conversation | undefined {
  const arrival = journal.dispatch({
    type: 'attached',
    conversation,
    statusFile: statusPath(journal.process.pid),
    pane: isHeadless() ? undefined : paneFromEnvironment(),
    bookmark: bookmarkAtEnd(conversation.transcript),
    cleared: source === 'clear',
    resumed: source === 'resume',
  });
  const predecessor = arrival.find((effect) => effect.type === 'carry-ledgers')?.from;
  if (predecessor && wasPaused(predecessor.session)) savePause(conversation.session, true);
  else if (wasPaused(conversation.session)) journal.dispatch({ type: 'pause' });
  return predecessor;
}
