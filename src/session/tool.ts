import { type Command, Option } from 'commander';
import * as z from 'zod';
import { subagentTranscripts } from '../claude/transcript/files.ts';
import { awaitOpenCall, lastAnswer } from '../claude/transcript/latest.ts';
import type { Call } from '../core/history.ts';
import type { Conversation } from '../core/ledger/fields.ts';
import { parseInput } from '../core/ledger/schema.ts';
import { hooksMissing, subagentRefused } from '../core/texts/handoff.ts';
import { subagentCannotUse } from '../core/texts/refusals.ts';
import type { ClientJournal } from './journal.ts';
import { isCalledBy } from './target.ts';

/** Defined once, for the MCP server and for the command of the same name. What `run` throws is the answer too. */
export type Tool<Schema extends z.ZodType = z.ZodType> = {
  name: string;
  /** For the model. */
  description: string;
  schema: Schema;
  isReadOnly?: boolean;
  /** Otherwise Claude Code loads it when the agent asks for it. */
  isAlwaysLoaded?: boolean;
  savesLedger?: boolean;
  /** Even the name of a tool that loads on demand costs tokens. */
  isListed?(project: string): boolean;
  run(input: z.output<Schema>, call: ToolCall & { conversation: Conversation }): string | Promise<string>;
};

export type ToolCall = { journal: ClientJournal; caller: Caller; toolUseId?: string };

/** `unknown` is a shell of Claude Code's with no open call: the person's `!`, or a command left in the background. */
type Caller = 'agent' | 'subagent' | 'person' | 'unknown';

type InputSchema = {
  type: 'object';
  properties: Record<string, { type?: string; enum?: string[]; description?: string }>;
  required?: string[];
};

/** Gives `run` the type of its input. */
export function defineTool<Schema extends z.ZodType>(tool: Tool<Schema>): Tool<Schema> {
  return tool;
}

export async function callTool(tool: Tool, input: unknown, call: ToolCall): Promise<string> {
  refuseSubagent(tool, call.caller);
  const parsed = parseInput(tool.schema, input);
  const { conversation } = call.journal.read();
  if (!conversation) throw new Error(hooksMissing);
  // All that came before this call is in the transcript once the call itself is. Saving a ledger does not wait for that.
  if (call.toolUseId && !tool.savesLedger)
    await awaitOpenCall(conversation.transcript, ({ id }) => id === call.toolUseId);
  return tool.run(parsed, { ...call, conversation });
}

export function refuseSubagent({ name, savesLedger }: Tool, caller: Caller): void {
  if (caller === 'subagent' || (caller === 'unknown' && savesLedger)) {
    throw new Error(savesLedger ? subagentRefused : subagentCannotUse(name));
  }
}

/** Who ran this command. A subagent's shell has the same environment as the agent's: only the transcripts differ. */
export async function commandCaller(journal: ClientJournal): Promise<Caller> {
  if (!isCalledBy(journal)) return 'person';
  const transcript = journal.read().conversation?.transcript ?? '';
  const isShell = ({ kind }: Call): boolean => kind === 'shell';
  if (await awaitOpenCall(transcript, isShell)) return 'agent';
  const isSubagents = subagentTranscripts(transcript).some((path) => lastAnswer(path).openCalls.some(isShell));
  return isSubagents ? 'subagent' : 'unknown';
}

export function inputSchemaOf({ schema }: Tool): InputSchema {
  const { properties, required } = z.toJSONSchema(schema, { io: 'input' });
  return { type: 'object', properties, required } as InputSchema;
}

/** An option for each field of a tool, or only for those in `placeholders`, such as `{ limit: '<count>' }`. */
export function addFieldOptions(command: Command, tool: Tool, placeholders?: Record<string, string>): Command {
  for (const [name, { type, description = '' }] of Object.entries(inputSchemaOf(tool).properties)) {
    const placeholder = placeholders ? placeholders[name] : '<text>';
    if (placeholder === undefined) continue;
    // A tool with actions starts a field's description with the action that takes it.
    const help = description.replace(`${command.name()}: `, '');
    const option = new Option(`--${name.replace(/[A-Z]/g, '-$&').toLowerCase()} ${placeholder}`.trim(), help);
    if (type === 'array' && !option.variadic) {
      option.description = `${help || 'One item'} (repeatable)`;
      option.argParser((value, earlier: string[] = []) => [...earlier, value]);
    }
    command.addOption(option);
  }
  return command;
}
