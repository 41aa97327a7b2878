import { homedir } from 'node:os';
import { isAbsolute, join, resolve } from 'node:path';
import manifest from '../../package.json' with { type: 'json' };

/** Ledgers, the flight log and the state of running clients. */
export function stateDir(): string {
  return ownFolder('XDG_STATE_HOME', '.local/state');
}

export function userConfigPath(): string {
  return join(ownFolder('XDG_CONFIG_HOME', '.config'), 'config.json');
}

export function claudeConfigDir(): string {
  return process.env.CLAUDE_CONFIG_DIR || join(homedir(), '.claude');
}

export function conversationDir(session: string): string {
  if (!/^\w[\w-]{0,127}$/.test(session)) throw new Error(`${JSON.stringify(session)} is not a conversation id.`);
  return join(stateDir(), 'conversations', session);
}

export function clientsDir(): string {
  return join(stateDir(), 'clients');
}

export function flightLogPath(): string {
  return join(stateDir(), 'flight.jsonl');
}

function ownFolder(variable: string, underHome: string): string {
  if (process.env.TIDEMARK_HOME) return resolve(process.env.TIDEMARK_HOME);
  const base = process.env[variable] ?? '';
  // The XDG specification says to ignore a relative value.
  return join(isAbsolute(base) ? base : join(homedir(), underHome), 'tidemark');
}

/** This file lies two folders deep, both in the source and in the bundle. */
export const packageRoot: string = join(import.meta.dirname, '..', '..');

export function entryPath(entry: 'cli' | 'hooks' | 'mcp' | 'watcher'): string {
  return join(packageRoot, 'dist', entry, 'main.js');
}

export const version: string = manifest.version;
