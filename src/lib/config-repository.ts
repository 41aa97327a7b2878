import { foldersUpFrom, realPath, repositoryRoot } from './files.ts';

/** A checkout with repo notes on. The two files are relative to its root, a real path. */
export type Repository = { root: string; handover: string; backlog: string };

type Enabled = Record<string, string>;

export const BACKLOG_FILE = 'OPEN-WORK.md';
export const HANDOVER_FILE = 'handover.md';

/** Undefined unless the person switched it on here. A checkout inside another one does not inherit it. */
export function findRepository(folder: string, { handover: enabled }: { handover?: Enabled }): Repository | undefined {
  if (!enabled) return undefined;
  const root = checkoutRoot(folder, enabled);
  const handover = enabled[root];
  return handover ? { root, handover, backlog: BACKLOG_FILE } : undefined;
}

/** The top of the checkout, or an enabled folder below it. Outside any, the folder itself. */
export function checkoutRoot(folder: string, enabled: Enabled = {}): string {
  const start = realPath(folder);
  return foldersUpFrom(start).find((at) => enabled[at]) ?? repositoryRoot(start) ?? start;
}

export const HANDOVER_PATH_FORM = 'a .md path inside the repository, such as docs/handover.md';

/** Files that Claude Code loads as instructions are no place for the agent's own notes. */
export function isHandoverPath(path: string): boolean {
  const parts = path.toLowerCase().split('/');
  const reserved = /^(?:|\.|\.\.|\.git|open-work\.md|agents\.md|claude(?:\.local)?\.md)$/;
  return /^\P{Cc}{1,200}\.md$/iu.test(path) && !parts.some((part) => reserved.test(part));
}
