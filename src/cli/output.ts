import { printable } from '../text/safe.ts';

export function print(text: string): void {
  process.stdout.write(`${text}\n`);
}

export function printJson(value: unknown): void {
  print(JSON.stringify(value, null, 2));
}

/** For whatever is not the command's result. The message may quote a file or an argument, so it is made inert. */
export function warn(message: string): void {
  process.stderr.write(`tidemark: ${printable(message)}\n`);
}

/** For `addHelpText('after', …)`: each command line with what it does. */
export function examples(purposes: Record<string, string>): string {
  const lines = Object.entries(purposes).map(([line, purpose]) => `  # ${purpose}\n  ${line}`);
  return `\nExamples:\n${lines.join('\n')}`;
}
