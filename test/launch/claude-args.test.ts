import { expect, test } from 'vitest';
import { readIntent } from '../../src/launch/claude-args.ts';

test.each([
  [[], 'interactive', false],
  [['fix it'], 'interactive', true],
  [['--model', 'opus', 'fix it'], 'interactive', true],
  [['--resume', 'a-name'], 'interactive', false],
  [['-c', 'fix it'], 'interactive', true],
  [['--allowedTools', 'Read', 'Edit'], 'interactive', false],
  [['--allowedTools=Read', 'fix it'], 'interactive', true],
  [['--add-dir', 'a', 'b', '--', '-p'], 'interactive', true],
  [['--name', 'mcp'], 'interactive', false],
  [['update the docs'], 'interactive', true],
  [['--some-new-option', 'value'], 'interactive', false],
  [['-p', 'question'], 'headless', true],
  [['-cp'], 'headless', false],
  [['--verbose', 'mcp', 'list'], 'other', false],
  [['--version'], 'other', false],
])('%j is %s, with a first prompt: %s', (args, kind, hasPrompt) => {
  expect(readIntent(args)).toMatchObject({ kind, hasPrompt });
});
