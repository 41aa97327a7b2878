import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import { warn } from '../lib/output.ts';
import { entryPath } from '../lib/paths.ts';
import { inspectProcess } from '../lib/process.ts';
import { Channel, type PaneEnding } from './channel.ts';
import { type Ending, FORWARDED_SIGNALS, suspendSelf } from './foreground.ts';
import { type LaunchPlan, startClaude } from './plan.ts';
import * as tmux from './tmux-session.ts';

/** With no outcome, Claude Code is still running in that session. */
type SessionState = { session: string; outcome?: PaneEnding };

const CONNECT_TIMEOUT_MS = 60_000;
const WATCH_START_MS = 3_000;
const NO_START = 'The tmux session ended before Claude Code started. `tidemark doctor` may say why.';
const HUNG_UP: PaneEnding = { code: null, signal: 'SIGHUP', screen: '' };

/** Returns once the person has left the session, whether by ending Claude Code or by detaching. */
export async function runAttached(plan: LaunchPlan): Promise<SessionState> {
  const { path, connected } = await Channel.listen();
  const state: SessionState = { session: tmux.sessionNameFor(plan.cwd) };
  const client = tmux.openSession(state.session, paneCommand(path));
  const clientGone = once(client, 'exit').then(() => undefined);
  const pane = await Promise.race([connected, clientGone]);
  if (!pane) throw new Error(NO_START);

  const ended = recordEnding(pane, state);
  for (const signal of FORWARDED_SIGNALS) process.on(signal, () => pane.send('signal', signal));
  relaySuspension(state.session, client, pane);
  // In tmux, Claude Code keeps to 256 colours unless it is told that more will get through.
  if (tmux.hasTrueColour(plan.env)) plan.env.CLAUDE_CODE_TMUX_TRUECOLOR ??= '1';
  await pane.send('plan', plan);
  await clientGone;
  if (!(await tmux.hasSession(state.session))) await ended;
  return state;
}

/** Stays until Claude Code shows itself, so that a mistyped option is reported here and not found in the morning. */
export async function runDetached(plan: LaunchPlan): Promise<SessionState> {
  const { path, connected } = await Channel.listen();
  const state: SessionState = { session: tmux.sessionNameFor(plan.cwd) };
  const paneId = await tmux.createSession(state.session, paneCommand(path));
  const pane = await Promise.race([connected, delay(CONNECT_TIMEOUT_MS)]);
  if (!pane) throw new Error(NO_START);

  void recordEnding(pane, state);
  await pane.send('plan', plan);
  const deadline = performance.now() + WATCH_START_MS;
  while (!state.outcome && performance.now() < deadline && !(await tmux.showsInterface(paneId))) await delay(50);
  return state;
}

async function recordEnding(pane: Channel, state: SessionState): Promise<void> {
  state.outcome = (await pane.next('ended')) ?? HUNG_UP;
  await pane.send('acknowledged', true);
}

function paneCommand(channelPath: string): string[] {
  return [process.execPath, entryPath('cli'), 'run', '--for-launcher', channelPath];
}

function relaySuspension(session: string, client: ChildProcess, pane: Channel): void {
  let giveUp: NodeJS.Timeout | undefined;
  const resume = (): void => {
    clearTimeout(giveUp);
    client.kill('SIGCONT');
    void pane.send('resume');
  };
  pane.on('suspended', async () => {
    // Where no shell is above this process, the kernel ignores the client's request to stop.
    giveUp = setTimeout(resume, 2_000);
    if (!(await tmux.suspendClient(session, client.pid))) resume();
  });
  // The client stops only itself, and the shell takes over only when the whole job has.
  process.on('SIGCHLD', () => {
    if (!client.pid || !inspectProcess(client.pid)?.suspended) return;
    suspendSelf(0);
    resume();
  });
}

/** The half of `tidemark run` that tmux starts. It has the server's environment, so it fetches the person's. */
export async function runForLauncher(channelPath: string): Promise<Ending> {
  const launcher = Channel.connect(channelPath);
  const plan = await launcher.next('plan');
  if (!plan) throw new Error('The command that created this session has gone. Run `tidemark run` again.');
  for (const name of tmux.PANE_VARIABLES) plan.env[name] = process.env[name];
  plan.notices.forEach(warn);

  const { child, ended } = startClaude(plan, (claude) => suspendWithLauncher(claude, launcher));
  launcher.on('signal', (signal) => child.kill(signal));
  const ending = await ended.catch((error: Error) => {
    warn(error.message);
    return { code: 1, signal: null };
  });
  void launcher.send('ended', { ...ending, screen: await tmux.paneText() });
  const acknowledged = await launcher.next('acknowledged');
  await tmux.keepPaneAfterExit(ending.code !== 0 && !acknowledged);
  return ending;
}

/** Ctrl+Z gives the person back the shell they came from. With none, Claude Code goes on at once. */
async function suspendWithLauncher(claude: ChildProcess, launcher: Channel): Promise<void> {
  claude.kill('SIGSTOP');
  await Promise.all([launcher.next('resume'), launcher.send('suspended')]);
}
