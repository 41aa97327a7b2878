import * as fs from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { logError, orLogSync } from './log.ts';

export function makePrivateDir(path: string): void {
  fs.mkdirSync(path, { recursive: true, mode: 0o700 });
}

/** Writes one of Tidemark's own files. One that can be rebuilt need not wait for the disk. */
export function writePrivate(path: string, content: string, { durable = true } = {}): void {
  makePrivateDir(dirname(path));
  writeAtomically(path, content, { mode: 0o600, flush: durable });
}

/** Writes one of the person's files. Its permissions, its owner and a link to it stay as they are. */
export function replaceFile(path: string, content: string | Buffer, modeIfNew?: number): void {
  const target = realPath(path);
  writeAtomically(target, content, { mode: modeIfNew, flush: true }, fs.statSync(target, { throwIfNoEntry: false }));
}

/** Not write-file-atomic or atomically: when the disk fills, both put half a file in place and report success. */
function writeAtomically(path: string, content: string | Buffer, options: fs.WriteFileOptions, like?: fs.Stats): void {
  const draft = `${path}.${process.pid}.tmp`;
  try {
    fs.writeFileSync(draft, content, options);
    if (like) fs.chmodSync(draft, like.mode);
    if (like && process.getuid?.() === 0) fs.chownSync(draft, like.uid, like.gid);
    fs.renameSync(draft, path);
  } catch (error) {
    fs.rmSync(draft, { force: true });
    throw error;
  }
}

/** The file's text without a byte-order mark, or undefined if there is no such file. */
export function readText(path: string): string | undefined {
  return unlessMissing(() => new TextDecoder().decode(fs.readFileSync(path)));
}

export function listDir(path: string): string[] {
  return unlessMissing(() => fs.readdirSync(path)) ?? [];
}

/** The files below a folder, relative to it and nearest first. `isWhole` unless some were left out. */
export function walkFolder(root: string, limit: number, skips?: RegExp): { files: string[]; isWhole: boolean } {
  const [files, folders]: [string[], string[]] = [[], ['']];
  let isWhole = true;
  for (const folder of folders) {
    if (files.length + folders.length > limit) return { files, isWhole: false };
    const entries = orLogSync('listing files', () =>
      unlessMissing(() => fs.readdirSync(join(root, folder), { withFileTypes: true })),
    );
    isWhole &&= entries !== undefined;
    for (const entry of entries ?? []) {
      if (!entry.isDirectory()) files.push(join(folder, entry.name));
      else if (!skips?.test(entry.name)) folders.push(join(folder, entry.name));
    }
  }
  return { files, isWhole };
}

/** The folder and those above it, nearest first, as far as the top of its repository or else of the disk. */
export function foldersUpFrom(folder: string): string[] {
  const isTop = fs.existsSync(join(folder, '.git')) || dirname(folder) === folder;
  return isTop ? [folder] : [folder, ...foldersUpFrom(dirname(folder))];
}

export function repositoryRoot(folder: string): string | undefined {
  return foldersUpFrom(folder).find((one) => fs.existsSync(join(one, '.git')));
}

/** Where git keeps this checkout's own files. In a worktree or a submodule, `.git` only names that folder. */
export function gitDirOf(root: string): string {
  const dotGit = join(root, '.git');
  const link = fs.statSync(dotGit).isFile() ? /^gitdir: (.*)/.exec(readText(dotGit) ?? '')?.[1] : undefined;
  return link ? resolve(root, link) : dotGit;
}

/** With links resolved. A path that leads nowhere stays as it is. */
export function realPath(path: string): string {
  return (path && unlessMissing(() => fs.realpathSync(path))) || path;
}

export function unlessMissing<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (['ENOENT', 'ENOTDIR'].includes((error as NodeJS.ErrnoException).code ?? '')) return undefined;
    throw error;
  }
}

/** For files that are caches or another program's: missing and damaged both mean "not known". */
export function peekJson<T>(path: string): T | undefined {
  try {
    return JSON.parse(readText(path) ?? '') ?? undefined;
  } catch (error) {
    if (!(error instanceof SyntaxError)) void logError(`reading ${path}`, error);
    return undefined;
  }
}

export const FORMAT = 1;

/** A damaged file counts as missing, so that the next one can replace it. One from a newer Tidemark is an error. */
export function readVersioned<Content>(path: string): Content | undefined {
  const text = readText(path);
  let stored: (Content & { format: number }) | undefined;
  try {
    stored = JSON.parse(text ?? 'null');
  } catch (error) {
    void logError(`reading ${path}`, error);
  }
  if (stored && stored.format > FORMAT) {
    throw new Error(`${path} has format ${stored.format}, from a newer Tidemark. Upgrade Tidemark to use it.`);
  }
  return stored?.format === FORMAT ? stored : undefined;
}

/** The content must be redacted already. */
export function writeVersioned(path: string, content: object, options?: { durable: boolean }): void {
  // Only for its refusal of a newer format.
  readVersioned(path);
  writePrivate(path, `${JSON.stringify({ format: FORMAT, ...content })}\n`, options);
}

// TIDEMARK_HOME may name a folder that holds other things, so where a file lies does not prove whose it is.

const HEAD_BYTES = 512;

/** Tidemark's JSON files and journals all begin with their format, and have no spaces there. */
export function isStoredFile(path: string): boolean {
  return beginsWith(path, /^\n?\{"format":\d+,"/);
}

/** False for a link, a folder and whatever cannot be read. Each character stands for one byte. */
export function beginsWith(path: string, pattern: RegExp): boolean {
  let fd: number | undefined;
  try {
    if (!fs.lstatSync(path).isFile()) return false;
    fd = fs.openSync(path, 'r');
    const head = Buffer.alloc(HEAD_BYTES);
    return pattern.test(head.toString('latin1', 0, fs.readSync(fd, head)));
  } catch {
    return false;
  } finally {
    if (fd !== undefined) fs.closeSync(fd);
  }
}

/** Saves what can be rebuilt, unless somebody else's file has that name. */
export function writeCache(path: string, content: { format: number; [key: string]: unknown }): void {
  if (isVacant(path) || isStoredFile(path)) writePrivate(path, JSON.stringify(content), { durable: false });
}

/** Nothing would be lost by replacing it. */
export function isVacant(path: string): boolean {
  return !fs.lstatSync(path, { throwIfNoEntry: false }) || beginsWith(path, /^$/);
}

/** In hex. Node's crypto module is loaded here, which keeps it off a hook's start. */
export function sha256(content: string | Uint8Array): string {
  return process.getBuiltinModule('node:crypto').createHash('sha256').update(content).digest('hex');
}
