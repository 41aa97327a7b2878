import { setTimeout as delay } from 'node:timers/promises';
import type { Command } from 'commander';
import type { ClientJournal } from '../../handoff/client.ts';
import { orderHandoff } from '../../handoff/order.ts';
import { ensureWatcher } from '../../handoff/revive.ts';
import type { Outcome } from '../../handoff/state.ts';
import { isRunning } from '../../store/process.ts';
import { oneLine } from '../../text/safe.ts';
import { examples, print } from '../output.ts';
import { addTargetOptions, findClient, type TargetOptions } from '../target.ts';

const POLL_MS = 50;
const SUCCESSES: Partial<Record<Outcome, string>> = {
  resumed: 'Handed off, and the agent is working again.',
  'resumed-by-hook': 'Handed off, and the agent was resumed without touching the input box.',
  'left-idle': 'Handed off. The agent waits for your next prompt.',
  'person-continued': 'Handed off, and your own prompt took it from there.',
};

type Options = TargetOptions & { skipLedger?: boolean; clear?: boolean; continue?: boolean; wait?: boolean };

export function define(command: Command): void {
  addTargetOptions(command)
    .argument('[focus...]', 'what the summary should keep')
    .option('--skip-ledger', 'do not ask the agent for a ledger first')
    .option('--clear', 'use /clear in place of /compact')
    .option('--continue', 'set the agent going afterwards, even if it had finished')
    .option('--wait', 'show progress, and exit with 0 only if the handoff happened')
    .addHelpText(
      'after',
      examples({
        'tidemark now "the API design"': 'Hand off, with a focus',
        'tidemark now --skip-ledger --wait --pane %3': 'Compact another pane, and wait for it',
      }),
    )
    .action(async (words: string[], options: Options) => {
      const journal = findClient(options);
      const order = {
        focus: oneLine(words.join(' ')) || undefined,
        skipLedger: !!options.skipLedger,
        keepGoing: !!options.continue,
      };
      const { id, message } = await orderHandoff(journal, order, options.clear ? 'clear' : undefined);
      print(message);
      if (options.wait && id) await follow(journal, id);
    });
}

async function follow(journal: ClientJournal, id: string): Promise<void> {
  for (let shown = ''; journal.read().handoff?.id === id; await delay(POLL_MS)) {
    if (!isRunning(journal.process)) throw new Error('Claude Code exited before the handoff was done.');
    ensureWatcher(journal);
    const { handoff, wait } = journal.read();
    const line = [handoff?.phase.name, wait?.reason].filter(Boolean).join(': ');
    if (line && line !== shown) print(`  ${line}`);
    shown = line;
  }
  const { lastResult } = journal.read();
  if (lastResult?.id !== id) throw new Error('The outcome was not seen. Look it up with `tidemark log --all`.');
  const success = SUCCESSES[lastResult.outcome];
  if (!success) throw new Error(`Handoff ${lastResult.outcome}: ${lastResult.reason}.`);
  print(success);
}
