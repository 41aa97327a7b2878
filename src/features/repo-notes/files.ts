import { isUtf8 } from 'node:buffer';
import { lstatSync, mkdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { loadConfig } from '../../lib/config.ts';
import { findRepository, type Repository } from '../../lib/config-repository.ts';
import { makePrivateDir, readVersioned, replaceFile, sha256, writePrivate, writeVersioned } from '../../lib/files.ts';
import { stateDir } from '../../lib/paths.ts';
import { type Backlog, parseBacklog } from './backlog/format.ts';

const MAX_FILE_BYTES = 5_000_000;

/** Undefined where repo notes are off. */
export function repositoryAt(folder: string): Repository | undefined {
  return findRepository(folder, loadConfig(folder));
}

/** The text with its byte-order mark, so that writing it back gives the same bytes. */
export function readInside(root: string, name: string): string | undefined {
  const path = checkedPath(root, name);
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (!stats) return undefined;
  if (!stats.isFile()) throw new Error(`${path} is not a plain file. Move it out of the way.`);
  if (stats.size > MAX_FILE_BYTES) throw new Error(`${path} is over the limit of 5 MB. Move its old lines elsewhere.`);
  const bytes = readFileSync(path);
  if (!isUtf8(bytes)) throw new Error(`${path} is not UTF-8 text. Save it as UTF-8.`);
  if (bytes.includes(0)) throw new Error(`${path} has a NUL byte in it. Remove that, and save the file as UTF-8.`);
  return bytes.toString();
}

/** Replaces the file whole or not at all. It keeps its permissions. */
export function writeInside(root: string, name: string, text: string): void {
  const path = checkedPath(root, name);
  mkdirSync(dirname(path), { recursive: true });
  replaceFile(path, text);
}

/** A cloned repository chooses its own links, and could aim one at any file of the person's. */
export function checkedPath(root: string, name: string): string {
  return name.split('/').reduce((folder, part) => {
    const path = join(folder, part);
    if (lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink())
      throw new Error(`${path} is a symbolic link, which Tidemark does not follow. Put the real thing in its place.`);
    return path;
  }, root);
}

export function loadBacklog({ root, backlog }: Repository): Backlog {
  return parseBacklog(readInside(root, backlog) ?? '');
}

/** The caller holds the repository's lock. */
export function editBacklog<Result extends { text: string }>(
  { root, backlog }: Repository,
  edit: (text: string) => Result,
): Result & { changed: boolean } {
  const before = readInside(root, backlog) ?? '# Open work\n\n';
  const result = edit(before);
  const changed = result.text !== before;
  if (changed) writeInside(root, backlog, result.text);
  return { ...result, changed };
}

/** What Tidemark last put in the handover file. It is kept outside the repository, where a clone cannot forge it. */
type Written = {
  digest: string;
  /** The conversation whose ledger it is. Absent for somebody else's file that was only marked stale. */
  session?: string;
  /** What the writer was told, for a successor that never sees that answer. */
  notices?: string[];
};

function repositoryDir({ root }: Repository): string {
  return join(stateDir(), 'repositories', digestOf(root));
}

/** Undefined if the text is not what Tidemark last wrote. */
export function lastWritten(repository: Repository, text: string): Written | undefined {
  const written = readVersioned<Written>(writtenPath(repository));
  return written?.digest === digestOf(text) ? written : undefined;
}

export function rememberWritten(repository: Repository, text: string, about: Omit<Written, 'digest'>): void {
  // If this is lost, the file is merely saved once more than it need be.
  writeVersioned(writtenPath(repository), { digest: digestOf(text), ...about } satisfies Written, { durable: false });
}

/** Keeps an exact copy of a text that Tidemark did not write, and returns where. */
export function saveCopy(repository: Repository, text: string): string {
  const path = join(savedDir(repository), `${new Date().toISOString().slice(0, 10)}-${digestOf(text)}.md`);
  writePrivate(path, text);
  return path;
}

export function savedDir(repository: Repository): string {
  return join(repositoryDir(repository), 'saved');
}

function writtenPath(repository: Repository): string {
  return join(repositoryDir(repository), 'handover.json');
}

function digestOf(text: string): string {
  return sha256(text).slice(0, 16);
}

const STALE_MS = 10_000;
/** Long enough to outlast the lock of a writer that was killed. */
const RETRIES = { retries: 300, minTimeout: 5, maxTimeout: 50 };

/** One writer at a time for both files. */
export async function withLock<T>(repository: Repository, work: () => T | Promise<T>): Promise<T> {
  const folder = repositoryDir(repository);
  makePrivateDir(folder);
  const options = { lockfilePath: join(folder, 'lock'), stale: STALE_MS, retries: RETRIES, realpath: false };
  const { lock } = await import('proper-lockfile');
  const release = await lock(folder, options).catch((error: NodeJS.ErrnoException) => {
    throw error.code === 'ELOCKED' ? new Error(`Another Tidemark is writing in ${repository.root}. Try again.`) : error;
  });
  return Promise.resolve().then(work).finally(release);
}
