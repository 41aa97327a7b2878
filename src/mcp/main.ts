import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { openClient } from '../handoff/client.ts';
import { ensureWatcher } from '../handoff/revive.ts';
import { logError } from '../store/log.ts';
import { identify } from '../store/process.ts';
import { createServer } from './server.ts';

const CHECK_EVERY_MS = 1_000;
const RETRY_AFTER_ERROR_MS = 10_000;

// Claude Code gives its servers no CLAUDE_PID, and one that is set belongs to some outer client.
const journal = openClient(process.ppid);
const self = identify(process.pid);

function keepWatch(): void {
  let pauseMs = CHECK_EVERY_MS;
  try {
    if (self) journal.dispatch({ type: 'server-started', process: self });
    ensureWatcher(journal);
  } catch (error) {
    pauseMs = RETRY_AFTER_ERROR_MS;
    void logError('the MCP server', error);
  }
  setTimeout(keepWatch, pauseMs).unref();
}

// Claude Code does not restart a server that dies.
process.on('uncaughtException', (error) => void logError('the MCP server', error));
process.stdin.on('close', () => process.exit(0));
serveStdio(() => createServer(journal));
keepWatch();
