import { type CallToolResult, type Tool as Listing, Server } from '@modelcontextprotocol/server';
import { parseResidentInput, type ResidentFields } from '../../claude/hooks.ts';
import { GUIDE, hooksMissing } from '../../core/texts/handoff.ts';
import { noSuchTool } from '../../core/texts/refusals.ts';
import { orLog } from '../../lib/log.ts';
import { version } from '../../lib/paths.ts';
import { runHook } from '../../session/hooks/hook.ts';
import { numberedHooks } from '../../session/hooks/in-parts.ts';
import type { ClientJournal } from '../../session/journal.ts';
import { callTool, inputSchemaOf, type Tool } from '../../session/tool.ts';
import { loadTools } from '../tools.ts';

/** Not listed, so the model cannot call it. hooks/hooks.json does. */
const HOOK_TOOL = 'hook';

export function createServer(journal: ClientJournal, onListed: () => void): Server {
  const server = new Server({ name: 'tidemark', version }, { capabilities: { tools: {} }, instructions: GUIDE });
  /** A call does not say who made it. The PreToolUse hook just before it does. */
  const callers = new Map<unknown, 'agent' | 'subagent'>();

  const answerNumbered = numberedHooks(journal);
  const loaded = loadTools();

  async function answerHook({ part, ...fields }: ResidentFields): Promise<string> {
    if (part) return answerNumbered(parseResidentInput(fields), Number(part));
    if (!fields.tool_use_id) return runHook(journal, parseResidentInput(fields));
    callers.set(fields.tool_use_id, fields.agent_id ? 'subagent' : 'agent');
    return '';
  }

  async function answerTool(name: string, input: unknown, toolUseId: unknown): Promise<string> {
    const tool = (await loaded).find((candidate) => candidate.name === name);
    const caller = callers.get(toolUseId);
    callers.delete(toolUseId);
    if (!tool) throw new Error(noSuchTool(name));
    if (!caller) throw new Error(hooksMissing);
    return callTool(tool, input, { journal, caller, toolUseId: String(toolUseId) });
  }

  server.setRequestHandler('tools/list', async () => {
    const project = process.env.CLAUDE_PROJECT_DIR || process.cwd();
    const tools = await loaded;
    onListed();
    return { tools: tools.filter(({ isListed }) => isListed?.(project) ?? true).map(listingOf) };
  });
  server.setRequestHandler('tools/call', async ({ params: { name, arguments: input = {}, _meta } }) => {
    if (name === HOOK_TOOL) return resultOf((await orLog('a hook', () => answerHook(input as ResidentFields))) ?? '');
    const answer = answerTool(name, input, _meta?.['claudecode/toolUseId']);
    return answer.then(resultOf, (error: Error) => ({ ...resultOf(error.message), isError: true }));
  });
  return server;
}

function resultOf(text: string): CallToolResult {
  return { content: [{ type: 'text', text }] };
}

export function listingOf(tool: Tool): Listing {
  const { name, description, isReadOnly, isAlwaysLoaded } = tool;
  const inputSchema = inputSchemaOf(tool);
  if (!isAlwaysLoaded)
    return { name, description, inputSchema, ...(isReadOnly && { annotations: { readOnlyHint: true } }) };
  // Every token here is paid in every request. So a list's items go unsaid, and `checkpoint` refers to `ready`'s fields.
  for (const [field, shape] of Object.entries(inputSchema.properties)) {
    const kind = shape.enum ? { enum: shape.enum } : { type: shape.type };
    inputSchema.properties[field] = name === 'checkpoint' ? kind : { ...kind, description: shape.description };
  }
  return { name, description, inputSchema, _meta: { 'anthropic/alwaysLoad': true } };
}
