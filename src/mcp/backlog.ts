import type { ClientJournal } from '../handoff/client.ts';
import { ACTIONS } from '../handover/backlog/request.ts';
import { hooksMissing } from '../prose/handoff.ts';
import { BACKLOG_DESCRIPTION, BACKLOG_HINTS, LIST_LABEL } from '../prose/handover.ts';
import { loadConfig } from '../store/config.ts';
import { findRepository } from '../store/config-repository.ts';
import { clip } from '../text/clip.ts';
import { awaitOpenCall } from '../transcript/tail.ts';
import type { Tool } from './tool.ts';

const DEFAULT_LIMIT = 30;
const MAX_ANSWER_LENGTH = 30_000;
const SHAPES: Record<string, object> = {
  action: { enum: Object.keys(ACTIONS) },
  origin: { enum: ['user', 'found'] },
  all: { type: 'boolean' },
  limit: { type: 'integer' },
  rank: { type: 'integer' },
};

const properties = Object.entries(BACKLOG_HINTS).map(([name, description]) => [
  name,
  { ...(SHAPES[name] ?? { type: 'string' }), description },
]);

export const backlogTool: Tool = {
  name: 'backlog',
  description: BACKLOG_DESCRIPTION,
  inputSchema: { type: 'object', properties: Object.fromEntries(properties), required: ['action'] },

  /** Even the name of a tool that loads on demand costs tokens. */
  async isListed(project: string): Promise<boolean> {
    return !!findRepository(project, await loadConfig(project));
  },

  async call(journal: ClientJournal, input: unknown, toolUseId: string): Promise<string> {
    const { conversation } = journal.read();
    if (!conversation) throw new Error(hooksMissing);
    // The user's words are looked up in the transcript, which is written a moment late.
    await awaitOpenCall(conversation.transcript, ({ id }) => id === toolUseId);
    const given = input as { action?: unknown };
    const lists = /^\s*list\s*$/i.test(`${given.action ?? 'list'}`);
    const { runBacklog } = await import('../handover/backlog/run.ts');
    const request = lists ? { limit: DEFAULT_LIMIT, ...given } : given;
    const { lines, warnings = [] } = await runBacklog(conversation.project, request, conversation);
    return clip([...(lists ? [LIST_LABEL] : []), ...lines, ...warnings].join('\n'), MAX_ANSWER_LENGTH);
  },
};
