import type { Command } from 'commander';

type Entry = [name: string, summary: string, load: () => Promise<{ define(command: Command): void }>];

// biome-ignore-start lint/nursery/useExplicitReturnType: the table's type says it once
/** In the order of `--help`. A command is loaded only when it is run, so each pays for its own imports alone. */
export const COMMANDS: Entry[] = [
  // Supervising
  ['run', 'Start Claude Code supervised', () => import('./commands/run.ts')],

  // Looking back
  ['log', 'List compactions, and how each went', () => import('./commands/log.ts')],
  ['report', 'Show where compactions land, the ceiling and the cost', () => import('./commands/report.ts')],
  ['import', 'Record the compactions in existing transcripts', () => import('./commands/import.ts')],

  // The agent's tools, for when MCP is unavailable

  // Set-up and diagnosis
];
// biome-ignore-end lint/nursery/useExplicitReturnType: end of the table
