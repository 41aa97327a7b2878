import { spawnSync } from 'node:child_process';
import { setTimeout as delay } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { entryPath } from '../src/store/package.ts';
import { bash, call, LEDGER, ready, supervise } from '../test/support/supervised.ts';
import { median, ms, show, times, usageOf } from './measure.ts';

const ROUNDS = Number(process.env.ROUNDS ?? 40);
const HANDOFFS = Number(process.env.HANDOFFS ?? 200);
const IDLE_MS = Number(process.env.IDLE_MS ?? 30_000);

test('hooks and quick commands, against a live conversation', async () => {
  const { stage, model, say, draft, request, idle, events, session, claudePid } = await supervise();
  await stage.exec('git', ['init']);
  model.script('agent', bash('echo work'), { tools: [call('checkpoint', LEDGER)] });
  await say('Go');
  await request('agent', 3);
  await idle();
  // The draft holds each `now` back until `cancel` has taken it away.
  await draft('x');
  const { transcript } = events('attached')[0].conversation;
  const input = { session_id: session, transcript_path: transcript, cwd: stage.project };
  const hook = (hook_event_name: string, fields = {}, variant = hook_event_name) => ({
    args: [entryPath('hooks'), variant],
    input: { ...input, hook_event_name, ...fields },
  });
  const cases = {
    'node -e 0': { args: ['-e', '0'] },
    'Stop hook': hook('Stop'),
    'PreCompact hook': hook('PreCompact', { trigger: 'auto' }),
    'SessionStart hook, restoring': hook('SessionStart', { source: 'compact' }, 'Rehydrate'),
    'SessionStart hook, starting': hook('SessionStart', { source: 'startup' }),
    statusline: { args: [stage.cli, 'statusline'], input },
    status: { args: [stage.cli, 'status'] },
    now: { args: [stage.cli, 'now', 'the tide tables'] },
    cancel: { args: [stage.cli, 'cancel'] },
  };
  const samples = Object.fromEntries(Object.keys(cases).map((name) => [name, []]));
  const env = { ...stage.env, TIDEMARK_RUN: '1', CLAUDE_PID: `${claudePid}` };
  for (let round = 0; round < ROUNDS; round++) {
    for (const [name, { args, input }] of Object.entries(cases)) {
      await delay(20);
      const startMs = performance.now();
      const { status } = spawnSync(process.execPath, args, { env, cwd: stage.project, input: JSON.stringify(input) });
      samples[name].push(performance.now() - startMs);
      expect(status, name).toBe(0);
    }
  }
  const baseline = median(samples['node -e 0']);
  show(
    `Whole process, median of ${ROUNDS}`,
    Object.entries(samples).map(([name, all]) => [name, ms(median(all)), times(median(all), baseline)]),
  );
});

test.runIf(process.platform === 'linux')('the resident processes at rest', async () => {
  const { model, say, ends, events, status, request } = await supervise();
  const pids = { Watcher: (await status()).watcherPid, 'MCP server': events('server-started')[0].process.pid };
  const rest = async (title: string) => {
    await delay(IDLE_MS / 2);
    const before = Object.values(pids).map(usageOf);
    await delay(IDLE_MS / 2);
    const rows = Object.entries(pids).map(([name, pid], index) => {
      const { resident, own, cpuMs } = usageOf(pid);
      return [
        name,
        `${resident.toFixed(0)} MB`,
        `${own.toFixed(0)} MB`,
        `${((200 * (cpuMs - before[index].cpuMs)) / IDLE_MS).toFixed(2)}%`,
      ];
    });
    show(title, [['', 'resident', 'own', 'of one core'], ...rows]);
  };
  await rest('At rest, before any handoff');
  let total = 0;
  for (const upTo of [1, HANDOFFS / 2, HANDOFFS]) {
    for (; total < upTo; total++) model.script('agent', bash('echo work', 30_000), ready({ focus: 'tides' }, 80_000));
    await say('Go');
    await request('compaction', total, 600_000);
    await ends('resumed');
    await rest(`At rest, after handoff ${total}`);
  }
});
