import { fstatSync, readFileSync, writeSync } from 'node:fs';
import { orLog } from '../../lib/log.ts';
import { statusLine } from '../../session/status.ts';

/** Whatever goes wrong with one part of the line, the other is still printed. */
export async function printStatusLine(wrapped?: string): Promise<void> {
  if (fstatSync(0).isCharacterDevice()) {
    writeSync(2, 'tidemark: statusline reads what Claude Code sends it. See `tidemark statusline --help`.\n');
    process.exitCode = 2;
    return;
  }
  const input = readFileSync(0, 'utf8');
  const theirs = wrapped && runWrapped(wrapped, input);
  const claudePid = Number(process.env.CLAUDE_PID ?? process.ppid);
  const own = await orLog('the status line', () => statusLine(claudePid, JSON.parse(input)));
  const parts = [await theirs, own ?? 'context unknown'];
  writeSync(1, `${parts.filter(Boolean).join(' · ')}\n`);
}

/** Not execa: loading it would double the time. */
function runWrapped(command: string, input: string): Promise<string> {
  const { exec } = process.getBuiltinModule('node:child_process');
  return new Promise((resolve) => {
    const child = exec(command, (_failure, output) => resolve(output.trimEnd()));
    // A command need not read its input.
    child.stdin?.on('error', () => {}).end(input);
  });
}
