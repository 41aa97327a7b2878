import { existsSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, join, normalize, resolve } from 'node:path';
import { CHARACTERS_PER_TOKEN } from '../../claude/transcript/usage.ts';
import { walkFolder } from '../../lib/files.ts';
import { listFiles } from '../../session/ledger/worktree.ts';

const LINES = /(?::\d+(?:[-:]\d+)?|#L\d+(?:-L?\d+)?)$/;

/** Where a path points as it is written. No tokens means that nothing is there. */
export function locate(path: string, project: string): { absolute: string; tokens?: number } {
  for (const absolute of [resolve(project, path), resolve(project, bare(path))]) {
    // Unlike `statSync`, this does not throw for what is no path at all: too long, or through a file.
    const stats = existsSync(absolute) && statSync(absolute, { throwIfNoEntry: false });
    if (stats) return { absolute, tokens: stats.isFile() ? Math.ceil(stats.size / CHARACTERS_PER_TOKEN) : 0 };
  }
  return { absolute: resolve(project, bare(path)) };
}

/** Without the marks that people and models put on a path: @, ~ and line numbers. */
function bare(path: string): string {
  const unmarked = path.trim().replace(LINES, '').replace(/^@/, '');
  return unmarked.replace(/^~\//, () => `${homedir()}/`);
}

/** `candidates` is set when the path names no one file: empty if it is missing, several if it is ambiguous. */
export type Resolved = { given: string; path: string; tokens: number; candidates?: string[] };

/** Files and folders, outside a repository. The project may be a whole home. */
const MAX_SEARCHED = 50_000;

/** A path that is not there as given may be the end of one in the project. Only then is the project searched. */
export function resolveFiles(paths: string[], project: string): Resolved[] {
  let everyFile: string[] | undefined;
  return paths.map((given) => {
    const exact = locate(given, project);
    if (exact.tokens !== undefined) return { given, path: given, tokens: exact.tokens };
    const ending = `/${normalize(bare(given))}`;
    if (!isAbsolute(bare(given)))
      everyFile ??= listFiles(project) ?? walkFolder(project, MAX_SEARCHED, /^(\.|node_modules$)/).files;
    const endings = new Set(everyFile?.filter((path) => path.endsWith(ending)));
    const candidates = [...endings].filter((path) => existsSync(join(project, path)));
    const [only, second] = candidates;
    if (!only || second) return { given, path: given, tokens: 0, candidates };
    return { given, path: only + (LINES.exec(given.trim())?.[0] ?? ''), tokens: locate(only, project).tokens ?? 0 };
  });
}
