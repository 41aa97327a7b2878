import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Conversation } from '../../core/ledger/fields.ts';
import { realPath } from '../../lib/files.ts';
import { printable } from '../../lib/text.ts';
import type { Opened } from '../../session/opened.ts';
import { paneFromEnvironment } from '../../submit/tmux.ts';

/** The command that shows a pane, from the terminal with this environment. */
export function paneCommand({ socket, id }: NonNullable<Opened['pane']>, env = process.env): string {
  const here = paneFromEnvironment(env);
  if (here?.socket === socket) return `tmux switch-client -t ${quoteWord(id)}`;
  const folder = realPath(env.TMUX_TMPDIR || '/tmp');
  const isDefault = socket === join(folder, `tmux-${process.getuid?.()}`, 'default');
  // tmux refuses to attach from inside another server's pane.
  return `${here ? 'env -u TMUX ' : ''}tmux ${isDefault ? '' : `-S ${quoteWord(socket)} `}attach -t ${quoteWord(id)}`;
}

/** Undefined once Claude Code has pruned the transcript. */
export function resumeCommand({ session, transcript, project }: Conversation): string | undefined {
  if (!existsSync(transcript)) return undefined;
  return `cd ${quoteWord(project)} && tidemark run -- --resume ${quoteWord(session)}`;
}

/** One word to sh, bash, zsh and fish, in characters that a terminal only shows. */
export function quoteWord(word: string): string {
  if (/^[\w%/][\w%/.:@+-]*$/.test(word)) return word;
  if (printable(word) === word && !/[\t\n]/.test(word)) return `'${word.replace(/['\\]/g, "'\\$&'")}'`;
  const octal = [...Buffer.from(word)].map((byte) => `\\${byte.toString(8).padStart(3, '0')}`);
  return `"$(printf '${octal.join('')}')"`;
}
