import type { core } from 'zod';
import { clip, formatCount } from '../../lib/text.ts';

export function noSuchTool(name: string): string {
  return `Tidemark has no tool named ${name}.`;
}

export function subagentCannotUse(tool: string): string {
  return `Nothing was done: \`${tool}\` serves the main conversation only, and a subagent cannot use it. Say in your report what you need.`;
}

export function invalidInput(problems: string[]): string {
  return `${problems.slice(0, 5).join(' ')} Nothing was changed. Correct it and call again.`;
}

/** In place of zod's own message, which names neither the field nor the value. */
export function describeIssue(issue: core.$ZodRawIssue): string {
  const path = (issue.path ?? []).map((key) => (typeof key === 'number' ? `[${key}]` : `.${String(key)}`));
  const name = path.length > 0 ? `\`${clip(path.join('').slice(1), 60)}\`` : 'The input';
  if (issue.code === 'unrecognized_keys') return `The tool does not take \`${clip(issue.keys.join('`, `'), 60)}\`.`;
  if (issue.input === undefined || issue.input === '') return `${name} is missing.`;
  if (issue.code === 'invalid_value')
    return mustBe(name, issue.values.join(', ').replace(/, (\w+)$/, ' or $1'), issue.input);
  if (issue.code === 'too_big' && issue.origin === 'string')
    return `${name} is over ${issue.maximum} characters. Shorten it.`;
  const expected = issue.code === 'invalid_type' && issue.expected;
  const accepted = expected ? `${/^[aeiou]/.test(expected) ? 'an' : 'a'} ${expected}` : 'within its limits';
  return mustBe(name, accepted, issue.input);
}

export const ledgerRefused = {
  oversized: (excessBytes: number, largest: { name: string; bytes: number }): string =>
    `The ledger is ${formatCount(excessBytes)} bytes over its limit of 64 KB. ` +
    `Shorten \`${largest.name}\` (${formatCount(largest.bytes)} bytes) and call again.`,
  longFocus: (length: number, limit: number): string =>
    `\`focus\` has ${length} characters, and may have ${limit}. Shorten it, and put the details in the ledger.`,
};

export function mustBe(name: string, accepted: string, value: unknown): string {
  return `${name} must be ${accepted}, not ${clip(JSON.stringify(value), 60)}.`;
}
