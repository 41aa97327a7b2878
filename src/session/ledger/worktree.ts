import { existsSync, lstatSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import type { Facts } from '../../core/ledger/facts.ts';
import type { Commit, Worktree } from '../../core/ledger/fields.ts';
import { isWithin } from '../../core/ledger/paths.ts';
import type { ChangesSince, FileChange } from '../../core/ledger/receipts.ts';
import { gitDirOf, readText, repositoryRoot, walkFolder } from '../../lib/files.ts';
import { logError } from '../../lib/log.ts';
import { claudeConfigDir } from '../../lib/paths.ts';

/** A slow repository must not hold up a compaction. */
const GIT_TIMEOUT_MS = 2_000;
const MAX_FILES_CHECKED = 50_000;
const MAX_COMMITS = 30;
const MAX_FILES_PER_COMMIT = 200;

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

/** The branch's own commits since a time, newest first. They show what was changed through the shell, too. */
export function readCommits(project: string, sinceMs: number): Commit[] {
  const range = ['--first-parent', `--since=${new Date(sinceMs).toISOString()}`, `--max-count=${MAX_COMMITS}`];
  const form = ['--no-show-signature', '--no-renames', '--name-only', '--format=%x01%h %ct %s', '-z'];
  const commits: Commit[] = [];
  for (const field of git(project, 'log', ...range, ...form) ?? []) {
    const [hash = '', seconds, ...words] = field.slice(1).split(' ');
    const files = commits.at(-1)?.files ?? [];
    if (field.startsWith('\x01'))
      commits.push({ hash, subject: words.join(' '), files: [], atMs: Number(seconds) * 1_000 });
    else if (files.length < MAX_FILES_PER_COMMIT) files.push(field.trim());
  }
  return commits;
}

type Checkout = { repository: string; branch?: string };

/** The repository around a folder, and its branch now. It reads git's files, since `status --watch` asks twice a second. */
export function readCheckout(folder: string): Checkout | undefined {
  const root = repositoryRoot(folder);
  if (!root) return undefined;
  const gitDir = gitDirOf(root);
  // A worktree goes by the name of the repository that it belongs to.
  const main = /([^/]+?)\/?\.git\/worktrees\/[^/]+$/.exec(gitDir)?.[1];
  const head = readText(join(gitDir, 'HEAD'))?.trim();
  const named = head?.match(/^ref: refs\/heads\/(.*)/)?.[1];
  // A repository that keeps its refs in a table has only a placeholder in that file.
  const branch = named === '.invalid' ? git(root, 'branch', '--show-current')?.[0]?.trim() : named;
  return { repository: main ?? basename(root), branch: branch || (head && !named ? head.slice(0, 7) : undefined) };
}

/**
 * What changed after the given time, by any hand, in the whole repository around a folder, less what git ignores.
 * Where git does not cover the folder, what changed under it. Undefined if there is no telling.
 */
export function changesSince(folder: string, sinceMs: number): FileChange[] | undefined {
  if (!existsSync(folder)) return undefined;
  const repository = repositoryRoot(folder);
  const isCovered = repository && (repository === folder || !git(folder, 'check-ignore', '-q', '.'));
  const root = isCovered ? repository : folder;
  const files = isCovered ? repositoryFiles(root, sinceMs) : filesUnder(root);
  if (!files || files.length > MAX_FILES_CHECKED) return undefined;

  const folders = new Set([root]);
  for (const file of files) for (let up = dirname(file); !folders.has(up); up = dirname(up)) folders.add(up);
  return [
    ...[...new Set(files)].map((path) => ({ path, atMs: changedAtMs(path) })),
    ...[...folders].map((path) => ({ path, atMs: changedAtMs(path), isFolder: true })),
  ].filter(({ atMs }) => atMs > sinceMs);
}

/** With those deleted lately, and those of submodules and nested repositories. */
function repositoryFiles(root: string, sinceMs: number): string[] | undefined {
  const present = listFiles(root);
  if (!present || present.length > MAX_FILES_CHECKED) return undefined;
  const since = `--since=${new Date(sinceMs).toISOString()}`;
  const deleted = git(root, 'log', since, '--diff-filter=D', '--name-only', '--format=', '-z') ?? [];
  const staged = git(root, 'diff', '--cached', '--diff-filter=D', '--name-only', '-z') ?? [];
  const lists = [...present, ...deleted, ...staged].map((name) => {
    const path = resolve(root, name);
    const isNested = existsSync(join(path, '.git')) && !lstatSync(path).isSymbolicLink();
    return isNested ? repositoryFiles(path, sinceMs) : [path];
  });
  return lists.every((list) => list !== undefined) ? lists.flat() : undefined;
}

function filesUnder(root: string): string[] | undefined {
  const { files, isWhole } = walkFolder(root, MAX_FILES_CHECKED);
  return isWhole ? files.map((file) => join(root, file)) : undefined;
}

/** What git does not ignore, relative to the project. Undefined outside a repository. */
export function listFiles(project: string): string[] | undefined {
  return git(project, 'ls-files', '--cached', '--others', '--exclude-standard', '-z');
}

/** A missing file went no later than its folder last changed. */
function changedAtMs(path: string): number {
  try {
    const own = lstatSync(path);
    const target = own.isSymbolicLink() ? statSync(path, { throwIfNoEntry: false }) : undefined;
    return Math.floor(Math.max(own.ctimeMs, target?.isFile() ? target.ctimeMs : 0));
  } catch {
    return changedAtMs(dirname(path));
  }
}

export function git(project: string, ...args: string[]): string[] | undefined {
  // Take no lock that the agent's own git could trip over, and start no program that the repository names.
  const inert = ['--no-optional-locks', '-c', 'core.fsmonitor=false'];
  // Not execa: hooks run git, and loading it would double their time.
  const { execFileSync } = process.getBuiltinModule('node:child_process');
  try {
    const output = execFileSync('git', [...inert, ...args], {
      cwd: project,
      stdio: ['ignore', 'pipe', 'ignore'],
      timeout: GIT_TIMEOUT_MS,
      maxBuffer: 64 * 1024 * 1024,
    });
    return `${output}`.split('\0').filter(Boolean);
  } catch (error) {
    // An exit status is git's answer, such as "not a repository". A missing git or folder is no fault either.
    const { code = 'ENOENT' } = error as NodeJS.ErrnoException;
    if (code !== 'ENOENT') void logError('running git', error);
    return undefined;
  }
}

/** Writing a file by renaming changes it and its folder within this time. */
const SAME_WRITE_MS = 20;

/**
 * Tells what changed around a folder since a time: on disk, and by the transcript's edits, which include files that git
 * ignores. Changes to `ignored` do not count.
 */
export function watchChanges({ edits }: Facts, ignored: string[]): ChangesSince {
  const read = new Map<string, { sinceMs: number; changes?: FileChange[] }>();
  return (folder, sinceMs) => {
    if (sinceMs < (read.get(folder)?.sinceMs ?? Infinity))
      read.set(folder, { sinceMs, changes: changesSince(folder, sinceMs) });
    const onDisk = read.get(folder)?.changes;
    if (!onDisk) return undefined;
    const written = onDisk.filter(({ path }) => ignored.includes(path));
    const isIgnored = ({ path, atMs }: FileChange): boolean =>
      written.some(
        (file) => file.path === path || (dirname(file.path) === path && Math.abs(atMs - file.atMs) < SAME_WRITE_MS),
      );
    // A plan or a scratch file outside the repository outdates nothing. With no repository, only a plan is known not to.
    const root = repositoryRoot(folder);
    const counts = (path: string): boolean => (root ? isWithin(path, root) : !isWithin(path, claudeConfigDir()));
    return [
      ...edits.filter(({ path, applied }) => applied && counts(path)),
      ...onDisk.filter((change) => !isIgnored(change)),
    ];
  };
}
