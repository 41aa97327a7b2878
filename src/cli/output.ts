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

/** An array with one item a line, written in batches: a long one never exists as a single string. */
export function printJsonList<T>(items: T[], toJson: (item: T) => unknown): void {
  const batch = 1_000;
  for (let start = 0; start < items.length; start += batch) {
    const lines = items.slice(start, start + batch).map((item) => JSON.stringify(toJson(item)));
    process.stdout.write(`${start === 0 ? '[' : ','}\n${lines.join(',\n')}`);
  }
  print(items.length === 0 ? '[]' : '\n]');
}
