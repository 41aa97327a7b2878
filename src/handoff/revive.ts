import { logError } from '../store/log.ts';
import { entryPath } from '../store/package.ts';
import { identify, isRunning } from '../store/process.ts';
import type { ClientJournal } from './client.ts';

/** Starts this client's watcher unless it is running. Every hook, the server and the commands call this. */
export function ensureWatcher(journal: ClientJournal): void {
  const { watcher, conversation, mode } = journal.read();
  if (!conversation || mode === 'off' || isRunning(watcher)) return;
  // Not execa: loading it would double a hook's time.
  const { spawn } = process.getBuiltinModule('node:child_process');
  const args = [entryPath('watcher'), `${journal.process.pid}`, `${watcher?.pid ?? ''}`];
  const child = spawn(process.execPath, args, { cwd: '/', detached: true, stdio: 'ignore' });
  child.on('error', (error) => void logError('starting the watcher', error)).unref();
  const started = child.pid && identify(child.pid);
  if (started) journal.dispatch({ type: 'watcher-started', process: started, replaces: watcher });
}
