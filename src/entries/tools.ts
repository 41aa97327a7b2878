import { checkpointTool, readyTool } from '../session/signal.ts';
import type { Tool } from '../session/tool.ts';
import { loadCommandSets } from './features.ts';

export async function loadTools(): Promise<Tool[]> {
  return [checkpointTool, readyTool, ...(await loadCommandSets()).flatMap(({ tools }) => tools)];
}

/** For the permission rules. */
export async function loadToolNames(): Promise<string[]> {
  return (await loadTools()).map(({ name }) => name);
}
