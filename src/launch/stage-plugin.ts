import { createHash } from 'node:crypto';
import {
  copyFileSync,
  existsSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { listDir, makePrivateDir, unlessMissing } from '../store/files.ts';
import { packageRoot } from '../store/package.ts';
import { stateDir } from '../store/paths.ts';
import { DAY_MS } from '../text/format.ts';

const FOLDERS = ['.claude-plugin', 'hooks', 'skills', 'dist'];
const MANIFESTS = ['.claude-plugin/plugin.json', 'hooks/hooks.json'];
const KEEP_UNUSED_MS = 30 * DAY_MS;

/**
 * Returns a copy of the plugin that never changes and names this very Node, so that neither an upgrade nor a
 * project's own Node on PATH can break a live conversation.
 */
export function stagePlugin(source = packageRoot): string {
  const files = ['package.json', ...FOLDERS.flatMap((folder) => filesUnder(source, folder))].sort();
  const staged = join(stateDir(), 'plugins', fingerprint(source, files));
  if (existsSync(staged)) {
    markInUse(staged);
    return staged;
  }

  makePrivateDir(dirname(staged));
  const draft = mkdtempSync(`${staged}.`);
  try {
    for (const file of files) copy(source, draft, file);
    renameSync(draft, staged);
  } catch (error) {
    rmSync(draft, { recursive: true, force: true });
    // Another launch may have won the race, with the same content.
    if (!existsSync(staged)) throw error;
  }
  removeUnused(dirname(staged));
  return staged;
}

export function markInUse(staged: string): void {
  try {
    utimesSync(staged, new Date(), new Date());
  } catch {
    // Where the time cannot be set, the copy cannot be removed either.
  }
}

function filesUnder(source: string, folder: string): string[] {
  const entries =
    unlessMissing(() => readdirSync(join(source, folder), { recursive: true, withFileTypes: true })) ?? [];
  return entries
    .filter((entry) => !entry.isDirectory())
    .map((entry) => relative(source, join(entry.parentPath, entry.name)));
}

function fingerprint(source: string, files: string[]): string {
  const hash = createHash('sha256').update(process.execPath);
  for (const file of files) {
    hash.update(`\0${file}\0`);
    // A chunk's name already holds the hash of its content.
    if (!file.startsWith('dist/chunks/')) hash.update(readFileSync(join(source, file)));
  }
  return hash.digest('hex').slice(0, 16);
}

function copy(source: string, draft: string, file: string): void {
  const [from, to] = [join(source, file), join(draft, file)];
  makePrivateDir(dirname(to));
  if (MANIFESTS.includes(file)) writeFileSync(to, JSON.stringify(JSON.parse(readFileSync(from, 'utf8')), pinNode, 2));
  else copyFileSync(from, to);
}

function pinNode(key: string, value: unknown): unknown {
  return key === 'command' && value === 'node' ? process.execPath : value;
}

function removeUnused(plugins: string): void {
  for (const path of listDir(plugins).map((name) => join(plugins, name))) {
    const usedAtMs = statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
    if (Date.now() - usedAtMs > KEEP_UNUSED_MS) rmSync(path, { recursive: true, force: true });
  }
}
