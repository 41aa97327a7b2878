import { readFileSync, writeSync } from 'node:fs';
import type { ModRequest } from '../claude/mod.ts';
import { openPipes } from '../claude/part-pipes.ts';
import { logError } from '../lib/log.ts';
import { identify } from '../lib/process.ts';
import { runHookInParts } from '../session/hooks/in-parts.ts';
import { answerCommand, answerCompaction, answerSubagent } from '../session/hooks/on-mod.ts';
import { noteDeclined, noteListener, standBy, takeForMod } from '../session/hooks/standby.ts';
import { ClientJournal } from '../session/journal.ts';
import './features.ts';

/** The one exit status that Claude Code acts on. From any hook but the standby, it would block something. */
const WAKE_STATUS = 2;

async function main(): Promise<void> {
  // First of all: however this process ends, that lets their readers go.
  const pipes = await openPipes();
  const client = identify(Number(process.env.CLAUDE_PID || process.ppid));
  // A background hook can start after its client has gone.
  if (!client) return;
  const input = JSON.parse(readFileSync(0, 'utf8'));
  const journal = new ClientJournal(client);
  const forMod: Record<ModRequest, () => Promise<string | undefined>> = {
    mod: async () => JSON.stringify(await answerCompaction(journal, input)),
    command: async () => JSON.stringify({ text: await answerCommand(journal, input.args) }),
    subagent: async () => JSON.stringify(await answerSubagent(journal.read(), input)),
    ceiling: async () => void journal.dispatch({ type: 'configured', settings: { ceiling: input } }),
    listen: async () => noteListener(journal, input),
    take: () => takeForMod(journal),
    decline: () => noteDeclined(journal, input.refusal),
  };
  const request = process.argv[2] ?? '';
  if (request in forMod) {
    const answer = (await forMod[request as ModRequest]()) ?? '';
    // It can be more than a pipe holds.
    await new Promise((done) => process.stdout.write(answer, done));
    return;
  }
  if (request !== 'standby') {
    const output = await runHookInParts(journal, input, pipes);
    if (output) writeSync(1, output);
    return;
  }
  const continuation = input.agent_id ? undefined : await standBy(journal);
  if (!continuation) return;
  writeSync(2, continuation);
  process.exitCode = WAKE_STATUS;
}

// Exiting outright skips Node's tidying up, for which the client would wait.
main()
  .catch((error) => logError('a hook', error))
  .finally(() => process.exit());
