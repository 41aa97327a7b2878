import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { expect } from 'vitest';
import { median } from '../src/lib/lists.ts';
import { entryPath } from '../src/lib/paths.ts';
import { alignColumns } from '../src/lib/text.ts';
import type { Stage } from '../src/setup/rehearsal/stage.ts';

export const ms = (value: number) => `${value.toFixed(value < 20 ? 1 : 0)} ms`;
export const times = (value: number, baseline: number) => `${(value / baseline).toFixed(2)}x`;

export function show(title: string, rows: string[][]) {
  const columns = Math.max(...rows.map((row) => row.length));
  const full = rows.map((row) => Array.from({ length: columns }, (_, index) => row[index] ?? ''));
  console.log(`\n${title}\n${[...alignColumns(full, [1, 2, 3])].join('\n')}\n`);
}

/** Node's arguments. `before` and `check` are not timed. */
export type Case = {
  args: string[];
  input?: object;
  env?: Record<string, string>;
  before?: () => void;
  check?: (stdout: string) => void;
};

/** Times whole processes, in turns with `node -e 0`, so that a change in the machine's load falls on all alike. */
export async function timeProcesses(stage: Stage, title: string, rounds: number, cases: Record<string, Case>) {
  const all = Object.entries<Case>({ 'node -e 0': { args: ['-e', '0'] }, ...cases });
  const samples = all.map((): number[] => []);
  const options = { cwd: stage.project, maxBuffer: 2 ** 30 };
  for (let round = 0; round < rounds; round++) {
    for (const [index, [name, { args, input, env, before, check }]] of all.entries()) {
      before?.();
      await delay(20);
      const startMs = performance.now();
      const { status, stdout, stderr } = spawnSync(process.execPath, args, {
        ...options,
        env: { ...stage.env, ...env },
        input: JSON.stringify(input),
      });
      samples[index].push(performance.now() - startMs);
      expect(status, `${name}: ${stderr}`).toBe(0);
      check?.(`${stdout}`);
    }
  }
  const medians = samples.map(median);
  show(
    `${title}: whole process, median of ${rounds}`,
    all.map(([name], index) => [name, ms(medians[index]), times(medians[index], medians[0])]),
  );
}

export function command(stage: Stage, args: string[], prints?: RegExp): Case {
  return { args: [stage.cli, ...args], check: prints && ((stdout) => expect(stdout).toMatch(prints)) };
}

export function hook({ input, pid }, event: string, fields = {}): Case {
  return {
    args: [entryPath('hooks'), event],
    input: { ...input, hook_event_name: event, ...fields },
    env: { CLAUDE_PID: `${pid}` },
  };
}

/** An idle process in Claude Code's place, for hooks that find no MCP server. */
export async function serverlessClient(stage: Stage, transcript: string) {
  await stage.exec('git', ['init']);
  const pid = await stage.tmux('display-message', '-p', '-t', await stage.openPane(['cat']), '#{pane_pid}');
  return { input: { session_id: 'bench', transcript_path: transcript, cwd: stage.project }, pid };
}

/** Linux only. `resident` counts the pages of the node binary, which every Node process shares; `own` does not. */
export function usageOf(pid: number) {
  const megabytes = (field: string) =>
    Number(new RegExp(`${field}:\\s+(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 1024;
  return {
    resident: megabytes('VmRSS'),
    own: megabytes('RssAnon'),
    cpuMs: Number(readFileSync(`/proc/${pid}/schedstat`, 'utf8').split(' ')[0]) / 1e6,
  };
}
