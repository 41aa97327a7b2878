import { type ChildProcess, spawn } from 'node:child_process';
import { existsSync, fstatSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, join } from 'node:path';
import { joinCommands, QUIET_OPTION, runTmux, tmux } from '../submit/tmux.ts';

/** What tmux sets for each pane, and a program there must see instead of its launcher's values. */
export const PANE_VARIABLES = ['TMUX', 'TMUX_PANE', 'TERM', 'TERM_PROGRAM', 'TERM_PROGRAM_VERSION', 'COLUMNS', 'LINES'];

/** An editor or a terminal started from a pane inherits its variables, so the terminal itself is compared. */
export async function runsInPane(): Promise<boolean> {
  const tty = process.env.TMUX && (await askTmux('display-message', '-p', '-t', ownPane(), '#{pane_tty}'));
  return Boolean(tty) && statSync(tty as string, { throwIfNoEntry: false })?.rdev === fstatSync(1).rdev;
}

export function sessionNameFor(project: string): string {
  const name = basename(project)
    .replace(/[^\w-]+/g, '-')
    .slice(0, 24);
  return `tidemark-${name}-${Math.random().toString(36).slice(2, 6)}`.replace(/-{2,}/g, '-');
}

/** Creates the session with this terminal attached, and returns the tmux client, which the caller must signal. */
export function openSession(name: string, command: string[]): ChildProcess {
  const { TMUX: _server, TMUX_PANE: _pane, ...env } = process.env;
  const features = hasTrueColour(env) ? ['-T', 'RGB'] : [];
  const args = [...features, ...joinCommands(newSession(name, command, []))];
  return spawn('tmux', args, { stdio: 'inherit', env });
}

export function hasTrueColour(env: NodeJS.ProcessEnv): boolean {
  return env.COLORTERM === 'truecolor' || env.COLORTERM === '24bit';
}

/** Creates the session in the background, and returns its pane. */
export async function createSession(name: string, command: string[]): Promise<string> {
  const size = ['-x', `${process.stdout.columns || 120}`, '-y', `${process.stdout.rows || 40}`];
  const flags = ['-d', '-P', '-F', '#{pane_id}', ...size];
  const { failed, stdout, stderr } = await runTmux(undefined, newSession(name, command, flags));
  if (failed) throw new Error(`tmux could not create a session: ${stderr.trim()}`);
  return stdout.trim();
}

export async function hasSession(name: string): Promise<boolean> {
  return (await askTmux('has-session', '-t', `=${name}`)) !== undefined;
}

export function attachCommand(name: string, { fromPane = false } = {}): string {
  return `tmux ${fromPane ? 'switch-client' : 'attach'} -t ${name}`;
}

/** Suspends that client if it is the one last used in the session, and says whether it was. */
export async function suspendClient(name: string, clientPid: number | undefined): Promise<boolean> {
  const format = '#{client_activity} #{client_pid} #{client_tty}';
  const clients = await askTmux('list-clients', '-t', `=${name}`, '-F', format);
  const [, pid, tty = ''] = clients?.split('\n').sort().at(-1)?.split(' ') ?? [];
  return Number(pid) === clientPid && (await askTmux('suspend-client', '-t', tty)) !== undefined;
}

export async function paneText(pane = ownPane()): Promise<string> {
  const text = (await askTmux('capture-pane', '-p', '-J', '-t', pane)) ?? '';
  return text.replace(/ +$/gm, '').replace(/\n{3,}/g, '\n\n');
}

/** Whether Claude Code has come as far as its input box or a dialog. */
export async function showsInterface(pane: string): Promise<boolean> {
  return /[─╌]{20}/.test(await paneText(pane));
}

/** Whether this pane's last words stay on view once its program has ended. */
export async function keepPaneAfterExit(keep: boolean): Promise<void> {
  await askTmux('set-option', '-p', '-t', ownPane(), 'remain-on-exit', keep ? 'on' : 'off');
}

function ownPane(): string {
  return process.env.TMUX_PANE ?? '';
}

async function askTmux(...command: string[]): Promise<string | undefined> {
  return (await tmux(undefined, [command]))?.trim();
}

function newSession(name: string, command: string[], flags: string[]): string[][] {
  const plain = !hasTmuxConfig();
  return [
    ...EXTENDED_KEYS,
    ...(plain ? [PLAIN_SERVER] : []),
    ['new-session', ...flags, '-s', name, '-n', 'claude', '--', ...command],
    ...[...EVERY_SESSION, ...(plain ? PLAIN_SESSION : [])].map((option) => ['set-option', '-q', ...option]),
  ];
}

/** For Shift+Enter. tmux has these only for a whole server, but sends such keys only to programs that ask for them. */
const EXTENDED_KEYS = [
  ['if-shell', '-F', '#{!=:#{extended-keys},always}', 'set-option -s extended-keys on'],
  // A fixed place in the list, so that launches do not add up.
  ['set-option', '-soq', 'terminal-features[90]', 'xterm*:extkeys'],
];

const EVERY_SESSION = [
  // Whatever the person's tmux.conf says, this session outlives a detach, and its end returns them to their shell.
  ['destroy-unattached', 'off'],
  ['detach-on-destroy', 'on'],
  // Notifications reach the terminal.
  ['-p', 'allow-passthrough', 'on'],
];

/** Esc without a delay, focus reports and a long scrollback. These are server-wide, so only if it has no session yet. */
const PLAIN_SERVER = [
  'if-shell',
  '-F',
  '#{==:#{S:x},}',
  'set-option -s escape-time 10 ; set-option -s focus-events on ; set-option -g history-limit 50000',
];

/** For someone with no tmux.conf, the wheel, the title and the screen are as they are without tmux. */
const PLAIN_SESSION = [
  ['mouse', 'on'],
  ['set-titles', 'on'],
  ['set-titles-string', '#{pane_title}'],
  ['status', 'off'],
  [QUIET_OPTION, '1'],
];

function hasTmuxConfig(): boolean {
  const folders = [process.env.XDG_CONFIG_HOME, join(homedir(), '.config')];
  const paths = folders.flatMap((folder) => (folder ? join(folder, 'tmux/tmux.conf') : []));
  return [join(homedir(), '.tmux.conf'), ...paths].some(existsSync);
}
