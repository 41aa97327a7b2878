import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { peekJson } from './files.ts';
import { claudeConfigDir } from './paths.ts';

export type ClaudeSettings = {
  permissions?: { allow?: unknown; ask?: unknown; deny?: unknown };
  env?: Record<string, unknown>;
  [key: string]: unknown;
};

export type SettingsFile = { path: string; managed: boolean; settings: ClaudeSettings | undefined };

export function userSettingsPath(): string {
  return join(claudeConfigDir(), 'settings.json');
}

/** Claude Code's settings files, the strongest first. One that is missing or damaged has no settings. */
export function readClaudeSettings(project: string): SettingsFile[] {
  const system = process.platform === 'darwin' ? '/Library/Application Support/ClaudeCode' : '/etc/claude-code';
  const dropIns = join(system, 'managed-settings.d');
  const managed = [
    ...listQuietly(dropIns)
      .filter((name) => name.endsWith('.json'))
      .sort()
      .reverse()
      .map((name) => join(dropIns, name)),
    join(system, 'managed-settings.json'),
  ];
  const own = [
    join(project, '.claude/settings.local.json'),
    join(project, '.claude/settings.json'),
    userSettingsPath(),
  ];
  return [...new Set([...managed, ...own])].map((path) => ({
    path,
    managed: managed.includes(path),
    settings: peekJson(path),
  }));
}

function listQuietly(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}
