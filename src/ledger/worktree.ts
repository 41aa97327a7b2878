import { execFileSync } from 'node:child_process';
import { lstatSync } from 'node:fs';
import { dirname, join } from 'node:path';

export type Worktree = { branch: string; uncommitted: string[] };
export type FileChange = { path: string; atMs: number };

/** A slow repository must not hold up a compaction. */
const GIT_TIMEOUT_MS = 2_000;
const MAX_FILES_CHECKED = 50_000;

/** Undefined outside a repository, without git, or when git is too slow. */
export function readWorktree(project: string): Worktree | undefined {
  const [head, ...uncommitted] =
    git(project, 'status', '--porcelain', '--branch', '--no-renames', '--no-ahead-behind', '-z') ?? [];
  if (!head) return undefined;
  return {
    branch: head.replace(/^## (No commits yet on )?|\.\.\..*/g, ''),
    uncommitted: uncommitted.map((line) => line.trim()),
  };
}

/** Files that git does not ignore and that changed after the given time, by any hand. Undefined if there is no telling. */
export function changesSince(project: string, sinceMs: number): FileChange[] | undefined {
  const present = listFiles(project);
  if (!present || present.length > MAX_FILES_CHECKED) return undefined;
  const since = `--since=${new Date(sinceMs).toISOString()}`;
  const deleted = git(project, 'log', since, '--diff-filter=D', '--relative', '--name-only', '--format=', '-z') ?? [];
  const staged = git(project, 'diff', '--cached', '--diff-filter=D', '--relative', '--name-only', '-z') ?? [];
  return [...new Set([...present, ...deleted, ...staged])]
    .map((name) => join(project, name))
    .map((path) => ({ path, atMs: changedAtMs(path) }))
    .filter(({ atMs }) => atMs > sinceMs);
}

/** What git does not ignore, relative to the project. Undefined outside a repository. */
export function listFiles(project: string): string[] | undefined {
  return git(project, 'ls-files', '--cached', '--others', '--exclude-standard', '-z');
}

/** A missing file went no later than its folder last changed. */
function changedAtMs(path: string): number {
  try {
    return Math.floor(lstatSync(path).ctimeMs);
  } catch {
    return changedAtMs(dirname(path));
  }
}

export function git(project: string, ...args: string[]): string[] | undefined {
  // Take no lock that the agent's own git could trip over, and start no program that the repository names.
  const inert = ['--no-optional-locks', '-c', 'core.fsmonitor=false'];
  try {
    return execFileSync('git', [...inert, ...args], {
      cwd: project,
      encoding: 'utf8',
      stdio: ['ignore', 'pipe', 'ignore'],
      timeout: GIT_TIMEOUT_MS,
      maxBuffer: 64 * 1024 * 1024,
    })
      .split('\0')
      .filter(Boolean);
  } catch {
    return undefined;
  }
}
