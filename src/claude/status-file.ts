import { join } from 'node:path';
import { peekJson } from '../lib/files.ts';
import { claudeConfigDir } from '../lib/paths.ts';

/** Claude Code's own, undocumented, account of itself. */
type StatusFile = {
  status?: string;
  waitingFor?: string;
  parkedJobId?: string;
  name?: string;
  statusUpdatedAt?: number;
};

export function statusPath(pid: number): string {
  return join(claudeConfigDir(), 'sessions', `${pid}.json`);
}

export function readStatusFile(path: string | undefined): StatusFile {
  return (path && peekJson<StatusFile>(path)) || {};
}
