import { spawn } from 'node:child_process';
import { type Command, Option } from 'commander';
import { stagePlugin } from '../../launch/stage-plugin.ts';
import { TOOL_NAMES, TOOL_RULES } from '../../launch/tools.ts';
import { MODES, VIAS } from '../../store/config-values.ts';
import { warn } from '../output.ts';

export function define(command: Command): void {
  command
    .argument('[claude-args...]', 'passed to Claude Code as they are; put them after --')
    .addOption(new Option('--mode <mode>', 'how much Tidemark does by itself').choices(MODES))
    .option('--at <amount>', 'where to hand off: tokens such as 250k, or a share of the window such as 60%')
    .addOption(new Option('--via <command>', 'what a handoff types').choices(VIAS))
    .action((args: string[], { mode, at, via }) => {
      const flags = Object.entries({ TIDEMARK_RUN: '1', TIDEMARK_MODE: mode, TIDEMARK_AT: at, TIDEMARK_VIA: via });
      const env = { ...process.env, ...Object.fromEntries(flags.filter(([, value]) => value)) };
      warn(`pre-approved for this launch only: Tidemark's tools ${TOOL_NAMES}.`);
      const own = [`--plugin-dir=${stagePlugin()}`, `--allowedTools=${TOOL_RULES.join(',')}`];
      spawn(process.env.TIDEMARK_CLAUDE || 'claude', [...own, ...args], { stdio: 'inherit', env }).on('exit', (code) =>
        process.exit(code ?? 1),
      );
    });
}
