import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { tmuxVersion } from '../pane/session.ts';
import { isAtLeast, OLDEST } from './versions.ts';

/** A program's version, and if it will not do, the cause and the fix on one line. */
export type Found = { version?: string; problem?: string };

export function claudeBinary(): string {
  return process.env.TIDEMARK_CLAUDE || 'claude';
}

export async function findClaude(): Promise<Found> {
  const binary = claudeBinary();
  try {
    const asked = promisify(execFile)(binary, ['--version'], { timeout: 20_000 });
    asked.child.stdin?.end();
    const version = /(\S+) \(Claude Code\)/.exec((await asked).stdout)?.[1];
    if (!version || isAtLeast(version, OLDEST.claude)) return { version };
    return {
      version,
      problem: `Claude Code ${version} is too old. Run \`claude update\` to get ${OLDEST.claude} or later.`,
    };
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    // A wrapper that started but does not know --version may still run Claude Code well.
    if (typeof code !== 'string') return {};
    const cause = code === 'ENOENT' ? 'was not found' : `cannot be run (${code})`;
    const place = process.env.TIDEMARK_CLAUDE ? `at ${binary}` : 'on PATH';
    const fix = 'Install it with `npm install -g @anthropic-ai/claude-code`, or set TIDEMARK_CLAUDE to its path.';
    return { problem: `Claude Code ${cause} ${place}. ${fix}` };
  }
}

export async function findTmux(): Promise<Found> {
  const version = await tmuxVersion();
  if (version !== undefined && isAtLeast(version, OLDEST.tmux)) return { version };
  const cause = version === undefined ? 'tmux was not found on PATH' : `tmux ${version} is too old`;
  const install = process.platform === 'darwin' ? 'brew install tmux' : 'apt install tmux';
  return {
    version,
    problem: `${cause}. Install ${OLDEST.tmux} or later (\`${install}\`).`,
  };
}
