import { mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { readText } from '../lib/files.ts';
import { run } from '../lib/process.ts';
import { isAtLeast, OLDEST } from '../lib/versions.ts';
import { asPaste, sendKeysIf, tmux } from '../submit/tmux.ts';
import { until } from './rehearsal/until.ts';

/** A program's version, and if it will not do, the cause and the fix on one line. */
export type Found = { version?: string; problem?: string };

export function claudeBinary(): string {
  return process.env.TIDEMARK_CLAUDE || 'claude';
}

export async function findClaude(): Promise<Found> {
  const binary = claudeBinary();
  const { code, stdout } = await run(binary, ['--version'], { stdin: 'ignore', timeout: 20_000 });
  if (code) {
    const cause = code === 'ENOENT' ? 'was not found' : `cannot be run (${code})`;
    const place = process.env.TIDEMARK_CLAUDE ? `at ${binary}` : 'on PATH';
    const fix = 'Install it with `npm install -g @anthropic-ai/claude-code`, or set TIDEMARK_CLAUDE to its path.';
    return { problem: `Claude Code ${cause} ${place}. ${fix}` };
  }
  // A wrapper that does not know --version may still run Claude Code well.
  const version = /(\S+) \(Claude Code\)/.exec(stdout)?.[1];
  if (!version || isAtLeast(version, OLDEST.claude)) return { version };
  const fix = `Run \`claude update\` to get ${OLDEST.claude} or later.`;
  return { version, problem: `Claude Code ${version} is too old. ${fix}` };
}

export async function findTmux(): Promise<Found> {
  const version = (await tmux(undefined, [['-V']]))?.replace(/^tmux /, '');
  if (version !== undefined && isAtLeast(version, OLDEST.tmux)) return { version };
  const cause = version === undefined ? 'tmux was not found on PATH' : `tmux ${version} is too old`;
  const install = process.platform === 'darwin' ? 'brew install tmux' : 'apt install tmux';
  return { version, problem: `${cause}. Install ${OLDEST.tmux} or later (\`${install}\`).` };
}

const KEYS = `${asPaste('/compact naïve')}\r`;
const TIMEOUT_MS = 10_000;

/** Pastes as a handoff does, on a private server of the tmux on PATH, and says what went wrong, if anything. */
export async function findPasteProblem(): Promise<string | undefined> {
  // Not the system's temporary folder: on macOS that path is too long for a socket.
  const folder = mkdtempSync('/tmp/tidemark-');
  const pane = { socket: join(folder, 'socket'), serverPid: 0, id: '%0' };
  const received = join(folder, 'received');
  const reader = ['/bin/sh', '-c', 'PATH=$PATH:/bin; stty raw -echo && exec cat >"$0"', received];
  try {
    const started = await tmux(pane, [['-f', '/dev/null', 'new-session', '-d', '--', ...reader]]);
    if (started === undefined) return 'It could not start a scratch server.';
    await until('the scratch pane to start', () => readText(received) !== undefined, TIMEOUT_MS);
    await sendKeysIf(pane, '1', KEYS);
    await until('the paste to arrive', () => readText(received)?.endsWith('\r'), TIMEOUT_MS);
    const arrived = readText(received);
    return arrived === KEYS ? undefined : `A test paste arrived changed, as ${JSON.stringify(arrived)}.`;
  } catch (error) {
    return `A test paste failed: ${(error as Error).message}`;
  } finally {
    await tmux(pane, [['kill-server']]);
    rmSync(folder, { recursive: true, force: true });
  }
}
