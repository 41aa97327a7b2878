// What a request for a handoff needs to know: whether its command can be submitted, and would work.
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { hasActiveGoal } from '../claude/transcript/latest.ts';
import type { Obstacle, Request } from '../core/handoff/events.ts';
import type { Client } from '../core/handoff/state.ts';
import { describeObstacle } from '../core/texts/handoff.ts';
import type { Via } from '../lib/config-schema.ts';
import { foldersUpFrom } from '../lib/files.ts';
import { claudeConfigDir } from '../lib/paths.ts';
import { isRunning } from '../lib/process.ts';

const PERMANENT: (Obstacle | undefined)[] = ['no-pane', 'other-pane', 'pane-gone', 'no-submit-key'];

export function describeRequest(
  client: Client,
  working: boolean,
  wanted: Via = client.settings.via ?? 'compact',
): Request {
  // A /clear would silently end a goal or a schedule, and change the session id that a headless run reports.
  const keepsId = client.scheduled || client.settings.headless;
  const clears = wanted === 'clear' && !keepsId && !hasActiveGoal(client.conversation?.transcript ?? '');
  const via = clears ? 'clear' : 'compact';
  const id = Math.random().toString(36).slice(2, 10);
  const offer = client.settings.mode === 'ask';
  return { id, via, offer, working, cannotSubmit: whyNeverSubmits(client), commandFails: whyCommandFails(client, via) };
}

/** With these the person is deciding something or is looking elsewhere, or the client cannot act. */
const HOLD_UP_MOD: (Obstacle | undefined)[] = ['dialog', 'rewind', 'backgrounded', 'suspended', 'subagent'];

/** Whether the mod can submit for this client, with that in the way of typing. */
export function modCanSubmit(client: Client, obstacle?: Obstacle, isAlive: typeof isRunning = isRunning): boolean {
  const { settings, helpers, modRefused } = client;
  if (modRefused || settings.headless === 'left-alone' || HOLD_UP_MOD.includes(obstacle)) return false;
  // In `ask` mode the person sends the command from the input box, so it needs a pane.
  return (settings.mode === 'auto' || (settings.mode === 'ask' && !!client.pane)) && isAlive(helpers.listener);
}

/** Why no route can submit a command for this client. */
export function whyNeverSubmits(client: Client, obstacle?: Obstacle): string | undefined {
  const noTyping = whyNeverTypes(client, obstacle);
  if (!noTyping || client.settings.mode !== 'auto' || client.watcherStarts?.failing) return noTyping;
  return modCanSubmit(client) ? undefined : (client.modRefused ?? noTyping);
}

export function whyNeverTypes(
  { settings: { mode }, pane, watcherStarts }: Client,
  obstacle?: Obstacle,
): string | undefined {
  if (mode !== 'auto' && mode !== 'ask') return `Tidemark is in ${mode} mode, where it never types`;
  if (!pane) return describeObstacle('no-pane');
  if (watcherStarts?.failing) return 'Tidemark’s watcher keeps crashing at start-up';
  return obstacle && PERMANENT.includes(obstacle) ? describeObstacle(obstacle) : undefined;
}

/** Claude Code's own names for /clear, in order of preference. /compact has no second name. */
const CLEAR_COMMANDS = ['/clear', '/reset', '/new'];

/** Undefined if the person has a command of their own under each name. */
export function clearCommand(client: Client): string | undefined {
  return CLEAR_COMMANDS.find((command) => !findOwnCommand(client, command));
}

/** Why typing the command would not run Claude Code's own, whoever types it. */
export function whyCommandFails(client: Client, via: 'compact' | 'clear'): string | undefined {
  if (client.settings.disabled === 'commands') return 'Claude Code was started with --disable-slash-commands';
  if (via === 'clear' && clearCommand(client)) return undefined;
  if (via === 'compact' && client.settings.disabled === 'compact') return 'DISABLE_COMPACT switches /compact off';
  const own = findOwnCommand(client, `/${via}`);
  return own && `${own} takes the place of Claude Code’s /${via}, and has to be renamed first`;
}

/** A command or skill wins over the built-in of its name. Only its file's or folder's name counts. */
function findOwnCommand({ conversation, statusFile }: Client, command: string): string | undefined {
  const user = statusFile ? dirname(dirname(statusFile)) : claudeConfigDir();
  const projects = conversation ? foldersUpFrom(conversation.project) : [];
  return [...projects.map((folder) => join(folder, '.claude')), user]
    .flatMap((folder) => [join(folder, 'commands', `${command}.md`), join(folder, 'skills', command, 'SKILL.md')])
    .find(existsSync);
}
