import { readdirSync, type Stats, statSync } from 'node:fs';
import { isAbsolute, join, normalize, resolve } from 'node:path';
import { listFiles } from '../ledger/worktree.ts';
import { CHARACTERS_PER_TOKEN } from '../transcript/usage.ts';

/** `candidates` is set when the path names no one file: empty if it is missing, several if it is ambiguous. */
export type Resolved = { given: string; path: string; tokens: number; candidates?: string[] };

const MAX_FOLDERS_SEARCHED = 2_000;

/** A path that is not there as given may be the end of one in the project. Only then is the project searched. */
export function resolveFiles(paths: string[], project: string): Resolved[] {
  let everyFile: string[] | undefined;
  return paths.map((given) => {
    const exact = locate(given, project);
    if (exact.tokens !== undefined) return { given, path: given, tokens: exact.tokens };
    const ending = `/${normalize(bare(given))}`;
    if (!isAbsolute(bare(given))) everyFile ??= listFiles(project) ?? walk(project);
    const candidates = [...new Set(everyFile?.filter((path) => path.endsWith(ending)))].filter((path) =>
      inspect(join(project, path)),
    );
    const [only, second] = candidates;
    if (!only || second) return { given, path: given, tokens: 0, candidates };
    return { given, path: only + (LINES.exec(given.trim())?.[0] ?? ''), tokens: locate(only, project).tokens ?? 0 };
  });
}

/** Where a path points as it is written. No tokens means that nothing is there. */
export function locate(path: string, project: string): { absolute: string; tokens?: number } {
  for (const absolute of [resolve(project, path), resolve(project, bare(path))]) {
    const stats = inspect(absolute);
    if (stats) return { absolute, tokens: stats.isFile() ? Math.ceil(stats.size / CHARACTERS_PER_TOKEN) : 0 };
  }
  return { absolute: resolve(project, bare(path)) };
}

const LINES = /(?::\d+(?:[-:]\d+)?|#L\d+(?:-L?\d+)?)$/;

/** Without the marks that people and models put on a path: @, ~ and line numbers. */
function bare(path: string): string {
  const home = (): string => `${process.getBuiltinModule('node:os').homedir()}/`;
  return path.trim().replace(LINES, '').replace(/^@/, '').replace(/^~\//, home);
}

function inspect(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** Outside a repository. Nearest folders first, since the project may be a whole home. */
function walk(project: string): string[] {
  const files: string[] = [];
  const folders = [''];
  for (const folder of folders) {
    try {
      for (const entry of readdirSync(join(project, folder), { withFileTypes: true })) {
        const path = join(folder, entry.name);
        if (!entry.isDirectory()) files.push(path);
        else if (folders.length < MAX_FOLDERS_SEARCHED && !/^(\.|node_modules$)/.test(entry.name)) folders.push(path);
      }
    } catch {
      // A folder that cannot be read holds nothing that the agent could open.
    }
  }
  return files;
}
