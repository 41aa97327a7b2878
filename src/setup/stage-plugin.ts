import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { listDir, makePrivateDir, peekJson, unlessMissing } from '../lib/files.ts';
import { orLogSync } from '../lib/log.ts';
import { packageRoot, stateDir } from '../lib/paths.ts';
import { DAY_MS } from '../lib/text.ts';

/** A copy that holds this file is linked from Claude Code's own folder, and is never pruned. */
export const INSTALLED_MARK = '.installed';

/** Not .claude-plugin: Claude Code writes the types of its mod API there, in every folder that it loads. */
const FOLDERS = ['hooks', 'skills', 'dist'];
const MANIFESTS = ['.claude-plugin/plugin.json', 'hooks/hooks.json'];
const KEEP_UNUSED_MS = 30 * DAY_MS;

/**
 * Returns a copy of the plugin that never changes and names this very Node, so that neither an upgrade nor a
 * project's own Node on PATH can break a live conversation.
 */
export function stagePlugin(source = packageRoot): string {
  const { files, staged } = describePlugin(source);
  if (fs.existsSync(staged)) {
    markInUse(staged);
    return staged;
  }

  makePrivateDir(dirname(staged));
  const draft = fs.mkdtempSync(`${staged}.`);
  try {
    for (const file of files) {
      const [from, to] = [join(source, file), join(draft, file)];
      makePrivateDir(dirname(to));
      if (MANIFESTS.includes(file)) fs.writeFileSync(to, pinned(from, staged));
      else fs.copyFileSync(from, to);
    }
    fs.renameSync(draft, staged);
  } catch (error) {
    fs.rmSync(draft, { recursive: true, force: true });
    // Another launch may have won the race, with the same content.
    if (!fs.existsSync(staged)) throw error;
  }
  removeUnused(dirname(staged));
  return staged;
}

/** The plugin's files, and where their copy belongs. */
export function describePlugin(source = packageRoot): { files: string[]; staged: string } {
  const filesIn = (folder: string): string[] =>
    (unlessMissing(() => fs.readdirSync(join(source, folder), { recursive: true, withFileTypes: true })) ?? []).flatMap(
      (entry) => (entry.isDirectory() ? [] : relative(source, join(entry.parentPath, entry.name))),
    );
  const files = ['package.json', '.claude-plugin/plugin.json', ...FOLDERS.flatMap(filesIn)].sort();
  return { files, staged: join(stateDir(), 'plugins', fingerprint(source, files)) };
}

export function markInUse(staged: string): void {
  orLogSync('marking the plugin as in use', () => unlessMissing(() => fs.utimesSync(staged, new Date(), new Date())));
}

function fingerprint(source: string, files: string[]): string {
  const hash = createHash('sha256').update(process.execPath);
  for (const file of files) hash.update(`\0${file}\0`).update(fs.readFileSync(join(source, file)));
  return hash.digest('hex').slice(0, 16);
}

/** With no path left to resolve, a conversation stays on this copy even when it was loaded through a link. */
function pinned(manifest: string, staged: string): string {
  const pin = (_key: string, value: unknown): unknown => {
    if (value === 'node') return lastingPath(process.execPath);
    return typeof value === 'string' ? value.replace(/^\$\{CLAUDE_PLUGIN_ROOT\}/, () => staged) : value;
  };
  return JSON.stringify(JSON.parse(fs.readFileSync(manifest, 'utf8')), pin, 2);
}

/** Homebrew deletes a version's own folder when it upgrades, and keeps a link that always works. */
function lastingPath(node: string): string {
  const link = node.replace(/\/Cellar\/([^/]+)\/[^/]+/, '/opt/$1');
  return fs.existsSync(link) ? link : node;
}

/** A copy, or the draft of one. The folder may hold other programs' plugins too. */
function isStagedCopy(path: string): boolean {
  return (
    /^[\da-f]{16}(\.\w{6})?$/.test(basename(path)) &&
    peekJson<{ name?: string }>(join(path, '.claude-plugin/plugin.json'))?.name === 'tidemark'
  );
}

function removeUnused(plugins: string): void {
  const paths = listDir(plugins).map((name) => join(plugins, name));
  for (const path of paths.filter(isStagedCopy)) {
    const usedAtMs = fs.statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
    const unused = Date.now() - usedAtMs > KEEP_UNUSED_MS && !fs.existsSync(join(path, INSTALLED_MARK));
    if (unused) fs.rmSync(path, { recursive: true, force: true });
  }
}
