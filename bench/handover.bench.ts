import { expect, test } from 'vitest';
import { testStage } from '../test/support/stage.ts';
import { command, hook, serverlessClient, timeProcesses } from './measure.ts';

const ROUNDS = Number(process.env.ROUNDS ?? 9);
const ITEMS = (process.env.ITEMS ?? '20,10000').split(',').map(Number);

test.each(ITEMS)('a repository with a handover and %d open items', async (count) => {
  const stage = await testStage();
  const client = await serverlessClient(stage, `${stage.root}/transcript.jsonl`);
  expect((await stage.tidemark('handover', 'on')).stderr).toBe('');
  const item = (_, at: number) =>
    `- [ ] (2026-01-05) [${at * 10 + 10}] FOUND: survey harbour ${at} | size: ${count - at} gauges | next: sail there\n`;
  stage.write('project/OPEN-WORK.md', Array.from({ length: count }, item).join(''));
  const start = hook(client, 'SessionStart', { source: 'startup' });
  await stage.exec(process.execPath, start.args, { env: start.env, input: JSON.stringify(start.input) });
  let serial = 0;
  const withNewText = (...args: string[]) => ({
    get args() {
      return [stage.cli, ...args, `Request ${serial++}`];
    },
  });
  await timeProcesses(stage, `Handover on, ${count} items`, ROUNDS, {
    ready: withNewText('ready', '--then', 'end', '--next', 'Begin', '--task'),
    'SessionStart, marking it stale': start,
    SessionStart: start,
    'backlog list': command(stage, ['backlog', 'list', '--limit', '30'], /survey harbour/),
    'backlog add': withNewText('backlog', 'add'),
    'backlog check': command(stage, ['backlog', 'check']),
  });
});
