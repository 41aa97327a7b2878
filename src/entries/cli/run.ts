import { type Command, InvalidArgumentError, Option } from 'commander';
import { AT_FORM, MODES, parseAt, SUMMARIES, VIAS } from '../../lib/config-schema.ts';
import { newCommand } from '../../session/command.ts';
import { exitLike } from '../../setup/foreground.ts';
import { launch, type RunOptions } from '../../setup/launch.ts';
import { runForLauncher } from '../../setup/new-session.ts';
import { loadToolNames } from '../tools.ts';

export const runCommand: Command = newCommand('run', 'Start Claude Code supervised', {
  'tidemark run --continue --model opus': "Claude Code's own arguments work as they do there",
  'tidemark run --detach "Port the parser to Rust"': 'Leave a task running overnight',
  'tidemark run --mode ask --at 200k': 'Hand off near 200k tokens, and press Enter yourself',
})
  .description('Start Claude Code supervised: in this tmux pane, in a new tmux session or, with no tmux, right here.')
  .usage('[options] [--] [claude-args...]')
  .argument('[claude-args...]', 'passed to Claude Code; after --, even those that look like options below')
  .addOption(new Option('--mode <mode>', 'how much Tidemark does by itself (default: auto)').choices(MODES))
  .option('--at <amount>', 'where to hand off: tokens such as 250k, or a share of the window such as 25%', checkAt)
  .addOption(new Option('--via <command>', 'what a handoff submits (default: compact)').choices(VIAS))
  .addOption(new Option('--summary <when>', 'when a compaction asks for a summary (default: auto)').choices(SUMMARIES))
  .option('--detach', 'start in a new tmux session in the background, and print how to attach')
  .addOption(new Option('--no-tmux', 'start no tmux session: the mod hands off in this terminal').conflicts('detach'))
  .option('--interactive-only', 'leave Claude Code alone unless this is an interactive conversation')
  .addOption(new Option('--for-launcher <socket>').hideHelp())
  .action(async (claudeArgs: string[], { forLauncher, ...options }: RunOptions & { forLauncher?: string }) => {
    if (forLauncher) exitLike(await runForLauncher(forLauncher));
    exitLike(await launch(claudeArgs, await loadToolNames(), options));
  });

function checkAt(text: string): string {
  if (!parseAt(text)) throw new InvalidArgumentError(`It must be ${AT_FORM}.`);
  return text;
}
