import { execFileSync } from 'node:child_process';
import { mkdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { makeReceipts } from '../../src/ledger/receipts.ts';
import { rehydrate } from '../../src/ledger/rehydrate.ts';
import { saveLedger } from '../../src/ledger/store.ts';
import { changesSince, readWorktree } from '../../src/ledger/worktree.ts';
import { FakeConversation, scratchHome } from './conversation.ts';

test.each([
  ['npm test', 'npm  test 2>&1', 0, 'passed'],
  ['npm test', 'cd app && npm test && npm run lint', 0, 'passed'],
  ['npm test', 'npm run build; npm test > out.log', 0, 'passed'],
  ['npm test', 'set -o pipefail; npm test | tail -5', 0, 'passed'],
  ['`npm test` is green', 'npm test', 0, 'passed'],
  ['npm test (42 pass)', 'npm test', 0, 'passed'],
  ['make && make check', 'make && make check', 0, 'passed'],
  ['curl -s localhost | grep ok', 'curl -s localhost | grep ok', 0, 'passed'],
  ['npm test', 'cd app && npm test', 1, 'failed'],
  ['npm test', 'npm test 2>&1 | tail -5', 0, 'unclear'],
  ['npm test', 'npm test || true', 0, 'unclear'],
  ['npm test', 'true || npm test', 0, 'unclear'],
  ['npm test', 'npm test; echo done', 0, 'unclear'],
  ['npm test', 'npm test &', 0, 'unclear'],
  ['npm test', 'npm run lint && npm test', 1, 'unclear'],
  ['npm test', 'npm test', undefined, 'unclear'],
  ['npm test', 'npm test -- one.test.ts', 0, 'never-ran'],
  ['npm test', 'echo "a && npm test"', 0, 'never-ran'],
  ['npm test', 'cat > ci.sh <<EOF\nnpm test\nEOF', 0, 'never-ran'],
  ['make && make check', 'make', 0, 'never-ran'],
])('%j, run as %j with exit code %j: %s', (verify, command, exitCode, result) => {
  const runs = [{ command, exitCode, output: '', atMs: 1 }];
  const [receipt] = makeReceipts([verify], { runs, edits: [] }, () => []);
  expect(receipt).toMatchObject({ result, stands: result === 'passed' });
});

test('tells the agent which checks stand and which to rerun, whatever it remembers', async () => {
  const talk = new FakeConversation(scratchHome());
  talk.bash('npm run lint');
  talk.bash('npm test');
  talk.call('Bash', { command: 'make slow' }, { toolUseResult: { backgroundTaskId: 'b1' } });
  talk.edit('src/a.ts');
  talk.user('<task-notification><task-id>b1</task-id><status>completed</status><summary>x (exit code 0)</summary>');
  talk.bash('npm test', 1, 'first line\n2 failed');
  talk.bash('tsc');
  const verify = ['npm run lint', 'npm test', 'tsc', 'make slow', 'npm run e2e'];
  await saveLedger(talk, { task: 't', next: 'n', verify, done: ['All checks pass'] });

  const text = (await rehydrate(talk))?.text;
  expect(text).toMatch(/npm run lint: RERUN\. Passed .* 1 file changed since \(src\/a\.ts\)/);
  expect(text).toMatch(/npm test: RERUN\. Failed with exit code 1 .* "2 failed"/);
  expect(text).toMatch(/tsc: STANDS\. Passed/);
  expect(text).toMatch(/make slow: RERUN\. Passed .* 1 file changed since/);
  expect(text).toMatch(/npm run e2e: RUN IT\. It never ran/);
});

test('sees changes made by any hand, committed or not, but not in ignored files', () => {
  const { project } = new FakeConversation(scratchHome());
  const git = (...args: string[]) =>
    execFileSync('git', ['-c', 'user.name=t', '-c', 'user.email=t@example.com', ...args], { cwd: project });
  const write = (name: string, text = 'x') => writeFileSync(join(project, name), text);
  const changedAt = (name: string) => Math.floor(statSync(join(project, name)).ctimeMs);
  expect([readWorktree(project), changesSince(project, 0)]).toEqual([undefined, undefined]);
  git('init', '-qb', 'topic');
  mkdirSync(join(project, 'old'));
  for (const name of ['same', 'edited', 'old/gone']) write(name);
  write('.gitignore', 'out');
  git('add', '.');
  git('commit', '-qm', 'one');
  const sinceMs = changedAt('.gitignore');
  do write('out');
  while (changedAt('out') <= sinceMs);

  write('edited', 'y');
  rmSync(join(project, 'old'), { recursive: true });
  git('commit', '-qam', 'two');
  write('new é');
  const changed = changesSince(project, sinceMs)?.map(({ path }) => path.slice(project.length + 1));
  expect(changed?.sort()).toEqual(['edited', 'new é', 'old/gone']);
  expect(readWorktree(project)).toEqual({ branch: 'topic', uncommitted: ['?? new é'] });
});
