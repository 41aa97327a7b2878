import { Command, CommanderError } from 'commander';
import { warn } from '../lib/output.ts';
import { stateDir } from '../lib/paths.ts';
import type { Tool } from './tool.ts';

/** What a feature adds to the MCP server and to the command line. */
export type CommandSet = {
  tools: Tool[];
  commands: Command[];
  statusList?: StatusList;
  /** For `ledger show`. */
  addToLedger?(session: string): { lines: string[]; json: object };
};

/** What `status --FLAG` shows in place of the conversations. */
export type StatusList = { flag: string; description: string; text(): string; json(): unknown };

/** `examples` maps a command line to what it does. */
export function newCommand(name: string, summary: string, examples: Record<string, string>): Command {
  const lines = Object.entries(examples).map(([line, purpose]) => `  # ${purpose}\n  ${line}`);
  return new Command(name)
    .summary(summary)
    .description(summary)
    .enablePositionalOptions()
    .exitOverride()
    .configureOutput({ outputError: (text, write) => write(text.replace(/^error:/, 'tidemark:')) })
    .addHelpText('after', `\nExamples:\n${lines.join('\n')}`);
}

export function addTargetOptions(command: Command): Command {
  return command
    .option('--session <id>', 'the conversation, by its id or the start of it')
    .option('--pane <id>', 'the conversation in this tmux pane, such as %3');
}

const USAGE_ERROR = 2;

/** Runs a command, and turns what it throws into a message and an exit status. */
export async function execute(command: () => unknown): Promise<void> {
  // A reader such as `head` may leave early; that is no failure.
  for (const stream of [process.stdout, process.stderr]) {
    stream.on('error', (error: NodeJS.ErrnoException) => (error.code === 'EPIPE' ? process.exit() : process.exit(1)));
  }
  try {
    await command();
  } catch (error) {
    if (!(error instanceof CommanderError)) warn(explain(error as Error));
    process.exitCode = error instanceof CommanderError ? error.exitCode && USAGE_ERROR : 1;
  }
}

/** The system's own words name the cause and no next step. */
function explain({ message, syscall, path }: NodeJS.ErrnoException): string {
  if (!syscall || !path) return message;
  const next = path.startsWith(stateDir())
    ? 'Mend the state folder, or set TIDEMARK_HOME to another.'
    : 'Check that path and its permissions.';
  return `${message}. ${next}`;
}
