import { CommanderError } from 'commander';
import { warn } from './output.ts';
import { createProgram } from './program.ts';

const USAGE_ERROR = 2;

// A reader such as `head` may leave early; that is no failure.
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error: NodeJS.ErrnoException) => (error.code === 'EPIPE' ? process.exit() : process.exit(1)));
}

const [first, second] = process.argv.slice(2);
createProgram((name) => name === (first === 'help' ? second : first))
  .then((program) => (first === undefined ? program.help() : program.parseAsync()))
  .catch((error: Error) => {
    if (error instanceof CommanderError) {
      process.exitCode = error.exitCode && USAGE_ERROR;
    } else {
      warn(error.message);
      process.exitCode = 1;
    }
  });
