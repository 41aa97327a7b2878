// Times what Tidemark adds to a tool call on the real client, and its Stop hook and status line against a bare Node.
// Usage: npm run setup && node bench/watermark.mjs [calls]
import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { pinnedClaude } from '../test/clients/index.mjs';
import { Stage, until } from './rehearsal.mjs';

const CALLS = Number(process.argv[2] ?? 40);
/** Rows are written ten times a second, and no real model answers faster than that. */
const THINKING_MS = 150;
const repository = join(import.meta.dirname, '..');
const cli = join(repository, 'dist/cli/main.js');
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
const report = (what, ms, note = '') => console.log(`${what.padEnd(36)}${ms.toFixed(1).padStart(7)} ms  ${note}`);

const emptyHook = { hooks: { PostToolBatch: [{ hooks: [{ type: 'command', command: 'node', args: ['-e', '0'] }] }] } };
const clients = await Promise.all([open({}), open({ settings: emptyHook }), open({ supervised: true })]);
try {
  // In turns, so that a change in the machine's load falls on all three.
  for (let round = 0; round < 4; round++) for (const client of clients) await timeCalls(client, CALLS / 4);
  const [bare, command, supervised] = clients.map(({ gapsMs }) => median(gapsMs));
  report('A tool call, bare client', bare);
  report('Added by a `node -e 0` hook', command - bare);
  report('Added by Tidemark', supervised - bare, `${((supervised - bare) / (command - bare)).toFixed(2)}x`);
  await timeCommands(clients[2].stage);
} finally {
  await Promise.all(clients.map(({ stage }) => stage.close()));
}

async function open({ settings, supervised }) {
  const stage = await Stage.create({ claude: pinnedClaude(), cli, settings });
  const allowed = '--allowedTools=Bash(echo *)';
  const pane = await (supervised
    ? stage.launch({ claude: [allowed] })
    : stage.openPane([pinnedClaude(), '--permission-mode', 'manual', allowed]));
  await until('the input box', async () => (await stage.screen(pane)).includes('❯\u00a0'));
  return { stage, pane, gapsMs: [] };
}

/** From the model's answer to its next request. */
async function timeCalls({ stage, pane, gapsMs }, count) {
  let answeredAtMs;
  let done = false;
  const step = (isLast) => async (request) => {
    if (answeredAtMs) gapsMs.push(request.receivedAtMs - answeredAtMs);
    await new Promise((resolve) => setTimeout(resolve, THINKING_MS));
    answeredAtMs = performance.now();
    done = isLast;
    const call = { name: 'Bash', input: { command: `echo ${gapsMs.length}` } };
    return { tokens: 150_000 + 100 * gapsMs.length, ...(isLast ? { text: 'Done.' } : { tools: [call] }) };
  };
  stage.model.script('agent', ...Array.from({ length: count }, () => step(false)), step(true));
  await stage.tmux('send-keys', '-t', pane, 'Go');
  await until('the prompt', async () => (await stage.screen(pane)).includes('❯\u00a0Go'));
  await stage.tmux('send-keys', '-t', pane, 'Enter');
  await until('the turn to end', async () => done && !(await stage.screen(pane)).includes('esc to interrupt'));
}

async function timeCommands(stage) {
  const [{ session, claudePid }] = JSON.parse((await stage.tidemark('status', '--json')).stdout);
  const projects = join(stage.home, '.claude/projects');
  const input = JSON.stringify({
    hook_event_name: 'Stop',
    session_id: session,
    transcript_path: join(projects, readdirSync(projects)[0], `${session}.jsonl`),
    cwd: stage.project,
    context_window: { context_window_size: 1_000_000 },
  });
  const env = { ...stage.env, TIDEMARK_RUN: '1', CLAUDE_PID: `${claudePid}` };
  const commands = [
    ['node -e 0', ['-e', '0']],
    ['tidemark statusline', [cli, 'statusline']],
    ['The Stop hook', [join(repository, 'dist/hooks/main.js')]],
  ].map(([name, args]) => ({ name, args, timesMs: [] }));
  for (let round = 0; round < 25; round++) {
    for (const { args, timesMs } of commands) {
      const startMs = performance.now();
      spawnSync(process.execPath, args, { env, input });
      timesMs.push(performance.now() - startMs);
    }
  }
  const floorMs = median(commands[0].timesMs);
  for (const { name, timesMs } of commands) report(name, median(timesMs), `${(median(timesMs) / floorMs).toFixed(2)}x`);
}
