import { symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { until } from '../../src/rehearsal/until.ts';
import { pinnedClaude } from '../clients/index.mjs';
import { openShell, quoted } from '../support/shell.ts';
import { testStage } from '../support/stage.ts';

/** A stage with `tidemark` and `claude` on PATH, as after installing both. */
async function stageWithCommands() {
  const stage = await testStage();
  const bin = dirname(
    stage.write('bin/tidemark', `#!/bin/sh\nexec ${quoted(process.execPath, stage.cli)} "$@"`, 0o755),
  );
  symlinkSync(pinnedClaude(), join(bin, 'claude'));
  Object.assign(stage.env, { PATH: `${bin}:${stage.env.PATH}` });
  return stage;
}

const SHELLS = {
  bash: { command: ['bash', '--norc', '--noprofile'], setUp: 'eval "$(tidemark shell bash)"' },
  zsh: { command: ['zsh', '-f'], setUp: 'autoload compinit; compinit -u; eval "$(tidemark shell zsh)"' },
  fish: { command: ['fish', '--no-config'], setUp: 'tidemark shell fish | source' },
};

test.each(Object.keys(SHELLS))('%s completes, supervises a conversation, and passes the rest through', async (name) => {
  const stage = await stageWithCommands();
  const { command, setUp } = SHELLS[name];
  const shell = openShell(stage, { command });
  shell.type(`${setUp}; echo set''up\r`);
  await shell.sees(/setup/);

  shell.type('tidemark conf\t--js\t\r');
  await shell.sees(/"problems": \[\]/);
  shell.type("claude -p 'first question'; echo piped | claude -p; echo fini''shed\r");
  await shell.sees(/finished/);
  const toolsOffered = () =>
    stage.model.received('agent').map(({ body }) => JSON.stringify(body.tools).includes('tidemark__ready'));
  expect(toolsOffered()).toEqual([false, false]);

  shell.type('claude \'a "second" one\' --permission-mode manual\r');
  const request = await until('the conversation', () => stage.model.received('agent')[2]);
  expect(request.text).toContain('a "second" one');
  expect(toolsOffered()[2]).toBe(true);
  expect(await stage.tmux('list-sessions', '-F', '#S')).toMatch(/^tidemark-project-/);
});

test('completion knows commands, options and their choices, and leaves Claude Code’s arguments alone', async () => {
  const stage = await testStage();
  const offered = async (...words: string[]) =>
    (await stage.tidemark('--complete', ...words)).stdout.replace(/\t.*/g, '');
  expect(await offered('un')).toBe('uninstall');
  expect(await offered('run', '--d')).toBe('--detach');
  expect(await offered('run', '--mode', 'a')).toBe('ask\nauto');
  expect(await offered('shell', 'z')).toBe('zsh');
  expect(await offered('ledger', 'ex')).toBe('extract');
  expect(await offered('run', '--', '--')).toBe('');
});
