import type { Tool as Listing } from '@modelcontextprotocol/server';
import type { ClientJournal } from '../handoff/client.ts';
import { type LedgerTool, toolInputSchema } from '../ledger/schema.ts';
import { signal } from '../plugin/signal.ts';
import { TOOL_DESCRIPTIONS } from '../prose/handoff.ts';
import { backlogTool } from './backlog.ts';
import { ON_DEMAND_TOOLS } from './on-demand.ts';

/** What `call` throws is the answer too, marked as an error. */
export type Tool = Listing & {
  call(journal: ClientJournal, input: unknown, toolUseId: string): Promise<string>;
  isListed?(project: string): Promise<boolean>;
};

export const TOOLS: Tool[] = [ledgerTool('checkpoint'), ledgerTool('ready'), ...ON_DEMAND_TOOLS, backlogTool];

function ledgerTool(name: LedgerTool): Tool {
  return {
    name,
    description: TOOL_DESCRIPTIONS[name],
    inputSchema: toolInputSchema(name) as Listing['inputSchema'],
    _meta: { 'anthropic/alwaysLoad': true },
    call: (journal, input, toolUseId): Promise<string> => signal(journal, name, input, { isAgent: true, toolUseId }),
  };
}
