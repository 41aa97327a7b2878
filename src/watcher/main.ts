import { openClient } from '../handoff/client.ts';
import { logError } from '../store/log.ts';
import { identify } from '../store/process.ts';
import { Watcher } from './watcher.ts';

async function main(): Promise<void> {
  const [clientPid, replacedPid] = process.argv.slice(2).map(Number);
  const journal = openClient(clientPid ?? 0);
  const self = identify(process.pid);
  if (!self) return;
  // Whoever started this process makes the same claim for it, but may not have got that far yet.
  const { watcher } = journal.read();
  if ((watcher?.pid ?? 0) === replacedPid)
    journal.dispatch({ type: 'watcher-started', process: self, replaces: watcher });
  await new Watcher(journal).run();
}

process.title = 'tidemark watcher';
main()
  .catch((error) => logError('the watcher', error))
  .finally(() => process.exit(0));
