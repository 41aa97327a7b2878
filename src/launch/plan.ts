import { accessSync, constants } from 'node:fs';
import { packageRoot } from '../store/package.ts';
import { stateDir } from '../store/paths.ts';
import { claudeBinary } from './requirements.ts';
import { stagePlugin } from './stage-plugin.ts';
import { TOOL_NAMES, TOOL_RULES } from './tools.ts';

/** Everything needed to start Claude Code, in this process or in one that tmux starts. */
export type Plan = {
  binary: string;
  args: string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
  plugin: string;
  /** For the person, before Claude Code takes the screen. */
  notices: string[];
};

export function planLaunch(claudeArgs: string[], env: NodeJS.ProcessEnv, onTrouble: (warning: string) => void): Plan {
  const notices = [
    `For this launch only, Tidemark's own tools are pre-approved: ${TOOL_NAMES}. So is reading the ledger.`,
  ];
  let plugin = packageRoot;
  try {
    plugin = stagePlugin();
    accessSync(stateDir(), constants.W_OK);
  } catch (error) {
    onTrouble(`No ledger can be saved (${(error as Error).message}). Set TIDEMARK_HOME to a writable folder.`);
  }
  // Joined by "=", these cannot swallow a first prompt that follows them.
  const args = [`--plugin-dir=${plugin}`, `--allowedTools=${TOOL_RULES.join(',')}`, ...claudeArgs];
  return { binary: claudeBinary(), args, cwd: process.cwd(), env, plugin, notices };
}
