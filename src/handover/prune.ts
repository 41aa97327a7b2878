import { lstatSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as nextTick } from 'node:timers/promises';
import { runningClients, runningOwner } from '../handoff/client.ts';
import { loadPredecessors } from '../ledger/store.ts';
import { loadConfig } from '../store/config.ts';
import { listDir, writePrivate } from '../store/files.ts';
import { clientsDir, compiledDir, stateDir } from '../store/paths.ts';
import { DAY_MS } from '../text/format.ts';
import { TaskJournal, tasksDir } from './task-journal.ts';
import { membershipOf } from './tasks.ts';
import { handoffsDir } from './tokens.ts';

/** At most once a day. It yields between entries, so the process that runs it stays responsive. */
export async function pruneIfDue(): Promise<void> {
  const stamp = join(stateDir(), 'pruned');
  const last = lstatSync(stamp, { throwIfNoEntry: false });
  if (last && Math.abs(Date.now() - last.mtimeMs) < DAY_MS) return;
  rmSync(stamp, { force: true });
  writePrivate(stamp, '', { durable: false });

  // No project may set it.
  const { retentionDays } = await loadConfig(stateDir());
  const cutoffMs = Date.now() - retentionDays * DAY_MS;
  const needed = await stillNeeded();
  for (const folder of [clientsDir(), join(stateDir(), 'conversations'), handoffsDir(), tasksDir(), compiledDir()]) {
    for (const name of ownEntries(folder)) {
      await nextTick();
      if (needed.has(name) || (folder === clientsDir() && runningOwner(name))) continue;
      const path = join(folder, name);
      // rmSync removes a link, never what it points to.
      if (lastChangeMs(path) < cutoffMs) rmSync(path, { recursive: true, force: true });
    }
  }
}

/** Names of entries: what running conversations and unfinished tasks draw on, back along their lines of work. */
async function stillNeeded(): Promise<Set<string>> {
  const names = new Set<string>();
  const keep = (session: string, task = '', token = ''): void => {
    const earlier = loadPredecessors(session).map((predecessor) => predecessor.session);
    for (const name of [session, task, `${token}.json`, ...earlier]) names.add(name);
  };
  for (const client of runningClients()) {
    const session = client.read().conversation?.session;
    if (!session) continue;
    const { task, token } = membershipOf(session) ?? {};
    keep(session, task, token);
  }
  for (const id of listDir(tasksDir())) {
    await nextTick();
    const { finished, session, token } = new TaskJournal(id).read();
    if (session && !finished) keep(session, id, token);
  }
  return names;
}

/** A link may lead out of the state folder, so it counts as empty. */
function ownEntries(folder: string): string[] {
  return lstatSync(folder, { throwIfNoEntry: false })?.isDirectory() ? listDir(folder) : [];
}

function lastChangeMs(path: string): number {
  const own = lstatSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Infinity;
  return ownEntries(path).reduce((latest, name) => Math.max(latest, lastChangeMs(join(path, name))), own);
}
