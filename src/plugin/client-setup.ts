import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { readClaudeSettings } from '../store/claude-settings.ts';
import { peekJson } from '../store/files.ts';
import type { ClientSetup } from '../watermark/settings.ts';
import type { Hook } from './hook-io.ts';

let commandLine: string | undefined;

/** Several files: too much to read for every tool call. */
export function readClientSetup({ journal, conversation }: Hook): ClientSetup {
  commandLine ??= readCommandLine(journal.process.pid);
  const legacyPath = join(process.env.CLAUDE_CONFIG_DIR || homedir(), '.claude.json');
  return {
    env: process.env,
    files: readClaudeSettings(conversation.project),
    commandLine,
    get legacyAutoCompact(): boolean | undefined {
      return peekJson<{ autoCompactEnabled?: boolean }>(legacyPath)?.autoCompactEnabled;
    },
  };
}

function readCommandLine(pid: number): string {
  if (process.platform === 'linux') return readFileSync(`/proc/${pid}/cmdline`, 'utf8').replaceAll('\0', ' ');
  const { execFileSync } = process.getBuiltinModule('node:child_process');
  return execFileSync('/bin/ps', ['-ww', '-o', 'args=', '-p', `${pid}`], { encoding: 'utf8' }).trim();
}
