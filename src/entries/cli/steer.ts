import { setTimeout as delay } from 'node:timers/promises';
import { type Command, Option } from 'commander';
import { handoffOf } from '../../core/handoff/machine.ts';
import type { Outcome } from '../../core/handoff/state.ts';
import { print, warn } from '../../lib/output.ts';
import { isRunning } from '../../lib/process.ts';
import { oneLine, plural } from '../../lib/text.ts';
import { addTargetOptions, newCommand } from '../../session/command.ts';
import { ensureWatcher } from '../../session/helpers.ts';
import { type ClientJournal, runningClients } from '../../session/journal.ts';
import { type Control, control, orderHandoff } from '../../session/steer.ts';
import { findClient, type TargetOptions } from '../../session/target.ts';

const POLL_MS = 50;
const SUCCESSES: Partial<Record<Outcome, string>> = {
  resumed: 'Handed off, and the agent is working again.',
  'resumed-by-hook': 'Handed off, and the agent was resumed without touching the input box.',
  'left-idle': 'Handed off. The agent waits for your next prompt.',
  'person-continued': 'Handed off, and your own prompt took it from there.',
};

type NowOptions = TargetOptions & { skipLedger?: boolean; clear?: boolean; continue?: boolean; wait?: boolean };

export const nowCommand: Command = addTargetOptions(
  newCommand('now', 'Hand off at the next safe moment', {
    'tidemark now "the API design"': 'Hand off, with a focus',
    'tidemark now --skip-ledger --wait --pane %3': 'Compact another pane, and wait for it',
  }),
)
  .argument('[focus...]', 'what the summary should keep')
  .option('--skip-ledger', 'do not ask the agent for a ledger first')
  .option('--clear', 'use /clear in place of /compact')
  .option('--continue', 'set the agent going afterwards, even if it had finished')
  .option('--wait', 'show progress, and exit with 0 only if the handoff happened')
  .action(async (words: string[], options: NowOptions) => {
    const journal = findClient(options);
    const focus = oneLine(words.join(' ')) || undefined;
    const order = { focus, skipLedger: !!options.skipLedger, keepGoing: !!options.continue };
    const { id, message } = await orderHandoff(journal, order, options.clear ? 'clear' : undefined);
    print(message);
    if (options.wait && id) await followHandoff(journal, id);
  });

async function followHandoff(journal: ClientJournal, id: string): Promise<void> {
  for (let shown = ''; handoffOf(journal.read())?.id === id; await delay(POLL_MS)) {
    if (!isRunning(journal.process)) throw new Error('Claude Code exited before the handoff was done.');
    ensureWatcher(journal);
    const { name, wait } = journal.read().phase;
    const line = name === 'idle' ? '' : [name, wait?.reason].filter(Boolean).join(': ');
    if (line && line !== shown) print(`  ${line}`);
    shown = line;
  }
  const { lastResult } = journal.read();
  if (lastResult?.id !== id) throw new Error('The outcome was not seen. Look it up with `tidemark log --all`.');
  const success = SUCCESSES[lastResult.outcome];
  if (!success) throw new Error(`Handoff ${lastResult.outcome}: ${lastResult.reason}.`);
  print(success);
}

export const controlCommands: Command[] = [
  controlCommand('cancel', 'Stop the pending handoff'),
  controlCommand('pause', 'Stop all handoffs in a conversation'),
  controlCommand('resume', 'Allow handoffs again'),
];

function controlCommand(name: Control, summary: string): Command {
  const takesAll = name !== 'cancel';
  const command = newCommand(name, summary, {
    [`tidemark ${name}`]: 'In this pane or project',
    [`tidemark ${name} --pane %3`]: 'In another pane',
    ...(takesAll && { [`tidemark ${name} --all`]: 'In every running conversation' }),
  });
  if (takesAll) command.addOption(new Option('--all', 'every running conversation').conflicts(['session', 'pane']));
  return addTargetOptions(command).action((options: TargetOptions & { all?: boolean }) =>
    print(options.all ? controlAll(name) : control(findClient(options), name)),
  );
}

/** One that cannot be steered does not keep the others from it. */
function controlAll(name: Control): string {
  const running = runningClients().filter((journal) => journal.read().conversation);
  if (running.length === 0) return 'No supervised conversation is running.';
  let count = 0;
  for (const journal of running) {
    try {
      control(journal, name);
      count++;
    } catch (error) {
      warn(`${journal.read().conversation?.session}: ${(error as Error).message}`);
      process.exitCode = 1;
    }
  }
  return `Handoffs are ${name === 'pause' ? 'paused' : 'on'} in ${plural(count, 'conversation')}.`;
}
