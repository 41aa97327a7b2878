import { setTimeout as delay } from 'node:timers/promises';
import { test } from 'vitest';
import { bash, call, LEDGER, ready, supervise } from '../test/support/supervised.ts';
import { command, hook, show, timeProcesses, usageOf } from './measure.ts';

const ROUNDS = Number(process.env.ROUNDS ?? 40);
const HANDOFFS = Number(process.env.HANDOFFS ?? 200);
const IDLE_MS = Number(process.env.IDLE_MS ?? 30_000);

test('hooks and quick commands, against a live conversation', async () => {
  const { stage, model, say, draft, request, idle, transcript: findTranscript, session, claudePid } = await supervise();
  await stage.exec('git', ['init']);
  model.script('agent', bash('echo work'), { tools: [call('checkpoint', LEDGER)] });
  await say('Go');
  await request('agent', 3);
  await idle();
  // The draft holds each `now` back until `cancel` has taken it away.
  await draft('x');
  const transcript = findTranscript();
  const input = { session_id: session, transcript_path: transcript, cwd: stage.project };
  Object.assign(stage.env, { TIDEMARK_RUN: '1', CLAUDE_PID: `${claudePid}` });
  const client = { input, pid: claudePid };
  await timeProcesses(stage, 'Hooks and quick commands', ROUNDS, {
    'Stop hook': hook(client, 'Stop'),
    'PreCompact hook': hook(client, 'PreCompact', { trigger: 'auto' }),
    'SessionStart hook, restoring': hook(client, 'SessionStart', { source: 'compact' }),
    'SessionStart hook, starting': hook(client, 'SessionStart', { source: 'startup' }),
    statusline: { ...command(stage, ['statusline']), input },
    status: command(stage, ['status']),
    now: command(stage, ['now', 'the tide tables']),
    cancel: command(stage, ['cancel']),
  });
});

test.runIf(process.platform === 'linux')('the resident processes at rest', async () => {
  const { model, say, ends, serverPid, status, request } = await supervise();
  const pids = { Watcher: (await status()).watcherPid, 'MCP server': await serverPid() };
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
