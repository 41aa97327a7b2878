import { constants, promises as fs } from 'node:fs';
import type { Client, PaneAddress } from '../core/handoff/state.ts';
import { loadConfig } from '../lib/config.ts';
import { logError, orLog } from '../lib/log.ts';
import { run } from '../lib/process.ts';
import { oneLine } from '../lib/text.ts';
import { QUIET_OPTION, tmux } from '../submit/tmux.ts';

const NOTIFY_TIMEOUT_MS = 30_000;

/** Runs the person's notify command, shows the reason in tmux and rings the bell. */
export async function alert(reason: string, { pane, conversation, settings, exit }: Client): Promise<void> {
  const { notify: [program, ...args] = [] } = loadConfig(conversation?.project ?? '/');
  if (program) {
    const text = `Tidemark stalled in ${conversation?.project}: ${reason}`;
    const env = { TIDEMARK_SESSION: conversation?.session, TIDEMARK_PANE: pane?.id, TIDEMARK_REASON: reason };
    const options = { env, stdio: 'ignore', timeout: NOTIFY_TIMEOUT_MS, cleanup: false } as const;
    // Only the code is logged: the command line may hold a token.
    run(program, [...args, text], options)
      .then(({ failed, code, exitCode }) => (failed ? Promise.reject(code ?? exitCode) : undefined))
      .catch((error) => logError('the notify command', error));
  }
  if (pane) await showMessage(pane, `stalled: ${reason}`);
  // Once the client has exited, its terminal may be another program's.
  const tty = (!exit && settings.terminal) || (pane && (await ttyOf(pane)));
  const flag = constants.O_WRONLY | constants.O_NOCTTY;
  if (tty) await orLog('ringing the bell', () => fs.writeFile(tty, '\x07', { flag }));
}

/** tmux freezes the pane while a message shows. */
const MESSAGE_MS = 2_000;
const STYLE_OPTIONS = ['window-status-style', 'window-status-current-style'];
const STALL_STYLE = 'fg=white,bg=red,bold';
/** Holds the window's own styles while it is marked, so that a revived watcher can put them back. */
const MARK_OPTION = '@tidemark_stalled';

/** Shows text on the status line of everyone attached to the pane's session. */
export async function showMessage(pane: PaneAddress, text: string): Promise<void> {
  if (!(await ttyOf(pane))) return;
  const clients = await tmux(pane, [['list-clients', '-t', pane.id, '-F', '#{client_name}']]);
  // tmux would expand # and %, and take a final semicolon for the end of the command.
  const inert = `Tidemark: ${oneLine(text).replace(/#/g, '＃').replace(/%/g, '%%')} `;
  const display = (...flags: string[]): Promise<string | undefined> =>
    tmux(pane, [['display-message', '-d', `${MESSAGE_MS}`, ...flags, inert]]);
  for (const client of clients?.split('\n').filter(Boolean) ?? []) {
    // In tmux 3.2, -c takes no value. Without it, the message goes to the client last used in the pane's session.
    if ((await display('-c', client)) === undefined) return void (await display());
  }
}

export async function markWindow(pane: PaneAddress, stalled: boolean): Promise<void> {
  if (!(await ttyOf(pane))) return;
  const target = ['-w', '-t', pane.id];
  const read = async (option: string): Promise<string> =>
    (await tmux(pane, [['show-options', '-qv', ...target, option]])) ?? '';
  const write = (option: string, value: string | undefined): string[] =>
    value ? ['set-option', ...target, option, value] : ['set-option', '-u', ...target, option];

  const mark = await read(MARK_OPTION);
  if (stalled && !mark) {
    const saved = JSON.stringify({ by: pane.id, styles: await Promise.all(STYLE_OPTIONS.map(read)) });
    await tmux(pane, [write(MARK_OPTION, saved), ...STYLE_OPTIONS.map((option) => write(option, STALL_STYLE))]);
    await revealStatusLine(pane, 'on');
  } else if (!stalled && mark) {
    const { by, styles } = JSON.parse(mark);
    if (by !== pane.id) return;
    await tmux(pane, [...STYLE_OPTIONS.map((option, index) => write(option, styles[index])), write(MARK_OPTION, '')]);
    await revealStatusLine(pane, 'off');
  }
}

/** Only where `tidemark run` has hidden it. */
async function revealStatusLine(pane: PaneAddress, status: 'on' | 'off'): Promise<void> {
  const set = `set-option -t '${pane.id}' status ${status}`;
  await tmux(pane, [['if-shell', '-F', '-t', pane.id, `#{${QUIET_OPTION}}`, set]]);
}

/** Undefined if the pane is gone. Its id means nothing on a later server at the same socket. */
async function ttyOf(pane: PaneAddress): Promise<string | undefined> {
  const output = await tmux(pane, [['display-message', '-p', '-t', pane.id, '#{pid} #{pane_tty}']]);
  const [serverPid, tty] = output?.split(' ') ?? [];
  return Number(serverPid) === pane.serverPid ? tty : undefined;
}
