import { execute, newCommand } from '../../session/command.ts';
import { segmentCommand, statusCommand } from './status.ts';
import { controlCommands, nowCommand } from './steer.ts';

/** Runs one of these without the time that it takes to load the other commands, the features and zod. */
export function runQuickCommand(): Promise<void> {
  const program = newCommand('tidemark', '', {});
  for (const command of [statusCommand([]), segmentCommand, nowCommand, ...controlCommands])
    program.addCommand(command);
  return execute(() => program.parseAsync());
}
