import type { Command } from 'commander';
import { print } from '../../lib/output.ts';
import { version } from '../../lib/paths.ts';
import { execute, newCommand } from '../../session/command.ts';
import { checkpointTool, readyTool } from '../../session/signal.ts';
import { loadCommandSets } from '../features.ts';
import { ledgerCommand, saveCommand } from './ledger.ts';
import { importCommand, logCommand, reportCommand, reviewCommand } from './recorder.ts';
import { runCommand } from './run.ts';
import { passOnOtherArguments } from './run-arguments.ts';
import * as setup from './setup.ts';
import { segmentCommand, statusCommand } from './status.ts';
import { controlCommands, nowCommand } from './steer.ts';

export function runProgram([first, ...rest]: string[]): Promise<void> {
  return execute(async () => {
    const program = await createProgram();
    // Asked by the scripts in shell/, which therefore never fall behind the commands.
    if (first === '--complete') complete(program, rest.slice(0, -1), rest.at(-1) ?? '').forEach(print);
    else if (first === undefined) program.help();
    else await program.parseAsync();
  });
}

export async function createProgram(): Promise<Command> {
  const sets = await loadCommandSets();
  const groups: Record<string, Command[]> = {
    'Start here:': [
      passOnOtherArguments(runCommand),
      statusCommand(sets.flatMap(({ statusList }) => statusList ?? [])),
      reviewCommand,
      nowCommand,
      setup.doctorCommand,
    ],
    'Steer a conversation:': controlCommands,
    'Look back:': [reportCommand, logCommand, ledgerCommand, importCommand],
    'Save and carry work:': [
      saveCommand(checkpointTool, 'Save a ledger'),
      saveCommand(readyTool, 'Save a ledger and request a handoff'),
      ...sets.flatMap(({ commands }) => commands),
    ],
    'Set up:': [...setup.setupCommands, segmentCommand, setup.shellCommand],
  };

  const program = newCommand('tidemark', 'A compaction supervisor for Claude Code.', {
    'tidemark demo': 'Watch a handoff, with no account',
    'tidemark run': 'Start Claude Code supervised',
    'tidemark review': 'In the morning: what happened, and what needs you',
    'tidemark now "the API design"': 'Hand off at the next safe moment',
    'tidemark help run': 'Options and examples of one command',
  }).version(version);
  for (const [heading, commands] of Object.entries(groups)) {
    program.commandsGroup(heading);
    for (const command of commands) program.addCommand(command);
  }
  return program.helpCommand(true);
}

/** What can follow the words typed so far, each as `word<TAB>description`. With none, a shell offers files. */
function complete(program: Command, before: string[], current: string): string[] {
  if (before.includes('--')) return [];
  let command = program;
  let operands = 0;
  for (const word of before) {
    const subcommand = command.commands.find((candidate) => candidate.name() === word);
    if (subcommand) command = subcommand;
    else if (!word.startsWith('-')) operands++;
  }
  const candidates = candidatesIn(before[0] === 'help' ? program : command, before.at(-1), current, operands);
  return candidates.filter(([word]) => word?.startsWith(current)).map((pair) => pair.join('\t'));
}

function candidatesIn(command: Command, previous: string | undefined, current: string, operands: number): string[][] {
  const help = command.createHelp();
  const awaiting = command.options.find(({ long, required }) => required && long === previous);
  if (awaiting) return (awaiting.argChoices ?? []).map((choice) => [choice]);
  if (current.startsWith('-'))
    return help.visibleOptions(command).map(({ long = '', description }) => [long, description]);
  return [
    ...help.visibleCommands(command).map((subcommand) => [subcommand.name(), help.subcommandDescription(subcommand)]),
    ...(command.registeredArguments[operands]?.argChoices ?? []).map((choice) => [choice]),
  ];
}
