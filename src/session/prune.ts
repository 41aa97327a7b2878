import { lstatSync, rmdirSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { setImmediate as nextTick } from 'node:timers/promises';
import { explainConfig } from '../lib/config.ts';
import { isStoredFile, isVacant, listDir, unlessMissing, writePrivate } from '../lib/files.ts';
import { clientsDir, stateDir } from '../lib/paths.ts';
import { DAY_MS } from '../lib/text.ts';
import { attachedFeatures, type StoredKind } from './feature.ts';
import { runningClients, runningOwners } from './journal.ts';
import { loadPredecessors } from './ledger/store.ts';

/** At most once a day. It yields between entries, so the process that runs it stays responsive. */
export async function pruneIfDue(): Promise<void> {
  const stamp = join(stateDir(), 'pruned');
  const last = lstatSync(stamp, { throwIfNoEntry: false });
  if (last && Math.abs(Date.now() - last.mtimeMs) < DAY_MS) return;
  if (isVacant(stamp)) writePrivate(stamp, '', { durable: false });

  const { config, problems } = explainConfig(stateDir());
  // The mistake may hide a longer `retentionDays`, which no project may set.
  if (problems.some(({ inProject }) => !inProject)) return;
  const cutoffMs = Date.now() - config.retentionDays * DAY_MS;
  const running = runningClients().flatMap((client) => client.read().conversation?.session ?? []);
  // Not contained: without a feature's word on what it needs, nothing may be deleted.
  const stored = await Promise.all(attachedFeatures().flatMap(({ on }) => on.pruning?.(running) ?? []));
  const sessions = [...running, ...stored.flatMap((one) => one.sessions)];
  const earlier = sessions.flatMap(loadPredecessors).map(({ session }) => session);
  const needed = new Set([...sessions, ...earlier, ...stored.flatMap((one) => one.entries)]);
  for (const { folder, name: pattern, isOwn } of [...kinds(), ...stored.flatMap((one) => one.kinds)]) {
    for (const name of entriesOf(folder).filter((name) => pattern.test(name))) {
      await nextTick();
      if (needed.has(name) || (folder === clientsDir() && runningOwners([name]).length > 0)) continue;
      const path = join(folder, name);
      if (lastChangeMs(path) < cutoffMs) removeOwn(path, isOwn);
    }
  }
}

/** Both the name and the content must be of Tidemark's making. */
function kinds(): StoredKind[] {
  const uuid = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;
  return [
    { folder: clientsDir(), name: /^\d+-\w+$/, isOwn: isStoredFile },
    { folder: join(stateDir(), 'conversations'), name: uuid, isOwn: isConversationFile },
  ];
}

/** ledger.md has no format of its own: it is written from the two ledgers beside it. */
function isConversationFile(file: string): boolean {
  const sources = basename(file) === 'ledger.md' ? ['ledger.json', 'mechanical.json'] : [basename(file)];
  return sources.some((name) => isStoredFile(join(dirname(file), name)));
}

function removeOwn(path: string, isOwn: StoredKind['isOwn']): void {
  const inside = entriesOf(path).map((name) => join(path, name));
  const own = [path, ...inside].filter(isOwn);
  for (const file of own) rmSync(file, { force: true });
  if (inside.length > 0 && own.length === inside.length) unlessMissing(() => rmdirSync(path));
}

/** A link may lead out of the state folder, so it counts as empty. */
function entriesOf(folder: string): string[] {
  return lstatSync(folder, { throwIfNoEntry: false })?.isDirectory() ? listDir(folder) : [];
}

function lastChangeMs(path: string): number {
  const own = lstatSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Infinity;
  return entriesOf(path).reduce((latest, name) => Math.max(latest, lastChangeMs(join(path, name))), own);
}
