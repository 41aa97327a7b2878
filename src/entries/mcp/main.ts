import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { logError } from '../../lib/log.ts';
import { identify, readCommandLine } from '../../lib/process.ts';
import { ensureWatcher } from '../../session/helpers.ts';
import { openClient } from '../../session/journal.ts';
import { noteSavedWindows } from '../../session/watermark.ts';
import { wakeMod } from '../../submit/mod.ts';
import { createServer } from './server.ts';

const CHECK_EVERY_MS = 1_000;
const FIRST_CHECK_MS = 5_000;
const RETRY_AFTER_ERROR_MS = 10_000;

// plugin.json names the variables that Tidemark reads, since CLAUDE_CODE_MCP_ALLOWLIST_ENV passes on no others.
// Those that are not set arrive empty.
for (const [name, value] of Object.entries(process.env)) if (value === '') delete process.env[name];

const journal = openClient(findClient());
const self = identify(process.pid);
let nextCheck = setTimeout(keepWatch, FIRST_CHECK_MS).unref();

/** Claude Code gives its servers no CLAUDE_PID, and one that is set belongs to some outer client. */
function findClient(pid = process.ppid): number {
  if (!process.env.CLAUDE_CODE_SHELL_PREFIX) return pid;
  // A prefix that does not exec stays in between, with this server's command among its arguments.
  const { args, parent } = readCommandLine(pid);
  const isWrapper = args.some((arg) => arg.includes('dist/mcp/main.js'));
  return isWrapper ? findClient(parent) : pid;
}

function keepWatch(): void {
  clearTimeout(nextCheck);
  let pauseMs = CHECK_EVERY_MS;
  try {
    if (self) journal.dispatch({ type: 'started', helper: 'server', process: self });
    ensureWatcher(journal);
    noteSavedWindows(journal);
  } catch (error) {
    pauseMs = RETRY_AFTER_ERROR_MS;
    void logError('the MCP server', error);
  }
  nextCheck = setTimeout(keepWatch, pauseMs).unref();
}

// Claude Code does not restart a server that dies.
process.on('uncaughtException', (error) => void logError('the MCP server', error));
process.stdin.on('close', () => {
  // With no watcher, nothing else would end the listener of a client that was killed.
  wakeMod(journal.folder);
  process.exit(0);
});
// The server counts as running once Claude Code has its tools: a prompt before that would be answered without them.
serveStdio(() => createServer(journal, () => setImmediate(keepWatch)));
