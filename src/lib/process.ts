import { existsSync, readFileSync, readlinkSync, statSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';
import type { Options, Result } from 'execa';

/** A pid is reused; a pid with its start time is not. */
export type ProcessId = { pid: number; started: string };

type ProcessFacts = ProcessId & {
  suspended: boolean;
  /** Its group is the one that gets its terminal's input. */
  foreground: boolean;
  /** Device number of its controlling terminal on Linux, the device's name on macOS. */
  terminal: string;
};

export function identify(pid: number): ProcessId | undefined {
  const facts = inspectProcess(pid);
  return facts && { pid, started: facts.started };
}

/** False only when the process is known to have exited. */
export function isRunning(id: ProcessId | undefined): boolean {
  if (id === undefined) return false;
  // This is polled, and elsewhere a start time costs a run of ps. It is still checked before any key is sent.
  if (process.platform !== 'linux') return exists(id.pid);
  const facts = inspectProcesses([id.pid]).get(id.pid);
  return facts === 'unknown' || facts?.started === id.started;
}

/** Undefined if the process has exited or the system will not say. `inspectProcesses` tells the two apart. */
export function inspectProcess(pid: number): ProcessFacts | undefined {
  const facts = inspectProcesses([pid]).get(pid);
  return facts === 'unknown' ? undefined : facts;
}

/** Leaves out those that have exited, reaped or not. Where a sandbox refuses ps, the rest are 'unknown'. */
export function inspectProcesses(pids: number[]): Map<number, ProcessFacts | 'unknown'> {
  const present = pids.filter(exists);
  const rows = process.platform === 'linux' ? present.map(fromProc) : fromPs(present);
  const found = new Map<number, ProcessFacts | 'unknown'>();
  for (const pid of present) {
    const [, state, group, terminal = '', foregroundGroup, ...started] = rows.find(([id]) => id === `${pid}`) ?? [];
    if (state === undefined) {
      if (exists(pid)) found.set(pid, 'unknown');
    } else if (!/^[ZX]/.test(state)) {
      const [suspended, foreground] = [/^T/i.test(state), group === foregroundGroup];
      found.set(pid, { pid, started: started.join(' '), suspended, foreground, terminal });
    }
  }
  return found;
}

function exists(pid: number): boolean {
  try {
    return pid > 0 && process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}

function fromProc(pid: number): string[] {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    // The name in brackets may itself hold spaces and brackets.
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    return [`${pid}`, ...[0, 2, 4, 5, 19].map((index) => fields[index] ?? '')];
  } catch {
    return [];
  }
}

function fromPs(pids: number[]): string[][] {
  if (pids.length === 0) return [];
  const args = ['-o', 'pid=,state=,pgid=,tty=,tpgid=,lstart=', '-p', pids.join(',')];
  const { spawnSync } = process.getBuiltinModule('node:child_process');
  const { stdout } = spawnSync('/bin/ps', args, { encoding: 'utf8', env: { LC_ALL: 'C', TZ: 'UTC' } });
  return (stdout ?? '').split('\n').map((line) => line.trim().split(/\s+/));
}

export function usesTerminal({ terminal }: ProcessFacts, ttyPath: string): boolean {
  if (process.platform !== 'linux') return ttyPath === `/dev/${terminal}`;
  return `${statSync(ttyPath, { throwIfNoEntry: false })?.rdev}` === terminal;
}

/** The device of a process's controlling terminal, if it has one and writes there. */
export function terminalPath(pid: number): string | undefined {
  const facts = inspectProcess(pid);
  if (!facts) return undefined;
  try {
    const path = process.platform === 'linux' ? readlinkSync(`/proc/${pid}/fd/1`) : `/dev/${facts.terminal}`;
    return statSync(path).isCharacterDevice() && usesTerminal(facts, path) ? path : undefined;
  } catch {
    return undefined;
  }
}

export function findOnPath(program: string): string | undefined {
  const folders = program.includes('/') ? ['.'] : (process.env.PATH ?? '').split(delimiter);
  return folders.map((folder) => resolve(folder, program)).find(existsSync);
}

/** A process's arguments, its own name first, and its parent. Throws once it has exited. */
export function readCommandLine(pid: number): { args: string[]; parent: number } {
  if (process.platform === 'linux') {
    const parent = /^PPid:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1];
    return { args: readFileSync(`/proc/${pid}/cmdline`, 'utf8').split('\0').slice(0, -1), parent: Number(parent) };
  }
  const { execFileSync } = process.getBuiltinModule('node:child_process');
  const line = execFileSync('/bin/ps', ['-ww', '-o', 'ppid=,args=', '-p', `${pid}`], { encoding: 'utf8' });
  const [parent, ...args] = splitArguments(line);
  return { args, parent: Number(parent) };
}

/** `ps` joins arguments with spaces. A JSON object, or the path of a JSON file after --settings, is kept whole. */
export function splitArguments(line: string): string[] {
  return line.match(/(?:--settings=)?\{.*?\}(?= +[^\s,\]}]|\s*$)|(?<=--settings )(?:(?! -).)*?\.json\b|\S+/g) ?? [];
}

/** The value that an option was last given, as `--name value` or `--name=value`. */
export function optionValue(args: string[], name: string): string | undefined {
  const options = beforeOperands(args);
  const at = options.findLastIndex((arg) => arg === name || arg.startsWith(`${name}=`));
  return options[at] === name ? options[at + 1] : options[at]?.slice(name.length + 1);
}

/** Whatever follows `--` is no option. */
export function beforeOperands(args: string[]): string[] {
  return args.includes('--') ? args.slice(0, args.indexOf('--')) : args;
}

export type TextResult = Result<{ reject: false }>;

/** Runs a program to its end. A failure is a result, not an exception. */
export async function run(file: string, args: string[], options: Options): Promise<TextResult> {
  // Loaded here, which keeps it off a hook's start.
  const { execa } = await import('execa');
  return execa(file, args, { ...options, reject: false }) as Promise<TextResult>;
}
