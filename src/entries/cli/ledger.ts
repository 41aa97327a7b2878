import { basename } from 'node:path';
import { text } from 'node:stream/consumers';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { isHistory } from '../../core/ledger/fields.ts';
import { renderStored } from '../../core/record/record.ts';
import { print, printJson } from '../../lib/output.ts';
import { formatTime, printable } from '../../lib/text.ts';
import { addTargetOptions, newCommand } from '../../session/command.ts';
import { ensureWatcher } from '../../session/helpers.ts';
import { clientRunning } from '../../session/journal.ts';
import { findSessionEvenIfEnded, ledgerAtHandoff } from '../../session/ledger/earlier.ts';
import { extractLedger } from '../../session/ledger/extract.ts';
import { inheritLedgers } from '../../session/ledger/inherit.ts';
import { buildRecord } from '../../session/ledger/rehydrate.ts';
import { ledgerPath, loadLedgers, loadPredecessors, withoutRewound } from '../../session/ledger/store.ts';
import { findClient, fromTranscript, type TargetOptions } from '../../session/target.ts';
import { addFieldOptions, callTool, commandCaller, type Tool } from '../../session/tool.ts';
import { loadCommandSets } from '../features.ts';

export const ledgerCommand: Command = newCommand('ledger', 'Print a ledger', {
  'tidemark ledger show': "Read this conversation's ledger",
  'tidemark ledger show --handoff 1': 'Read the ledger that its first handoff kept',
  'tidemark ledger show --json | jq -r .fields.next': "Print the agent's next action",
  'tidemark ledger extract ~/.claude/projects/my-app/ID.jsonl': 'See what a compaction there would keep',
});
addTargetOptions(ledgerCommand.command('show'))
  .description("Print a conversation's ledgers in full")
  .option('--record', 'print what a compaction would restore now, with secrets redacted')
  .addOption(
    new Option('--handoff <number>', "print the agent's ledger as that handoff kept it: 1 is the first, -1 the last")
      .argParser(parseHandoffNumber)
      .conflicts('record'),
  )
  .option('--json', 'print them as JSON')
  .action(show);
ledgerCommand
  .command('extract')
  .description('Print the record as it would be restored at the end of a transcript, with secrets redacted')
  .argument('<transcript>', 'a Claude Code transcript (.jsonl)')
  .option('--full', 'print every prompt, path and error instead, whatever their size')
  .option('--json', 'print all that was extracted as JSON')
  .action(extract);

async function show(options: TargetOptions & { json?: boolean; record?: boolean; handoff?: number }): Promise<void> {
  const session = findSessionEvenIfEnded(options);
  if (options.handoff) return showEarlier(session, options.handoff, options.json);
  const running = clientRunning(session)?.read().conversation;
  if (running) await inheritLedgers(running);
  const ledgers = loadLedgers(session);
  const { agent, mechanical } = ledgers;
  const conversation = running ?? mechanical ?? agent;
  if (options.record && conversation) {
    const current = { agent, mechanical: await extractLedger({ ...conversation, session }, ledgers) };
    const text = await buildRecord(conversation, withoutRewound(current), { redacted: true });
    return options.json ? printJson({ session, record: text }) : print(printable(text));
  }
  if (!agent && !mechanical) {
    throw new Error(`${session} has no ledger yet. It gets one at the agent's first checkpoint, or at a compaction.`);
  }
  const additions = (await loadCommandSets()).flatMap(({ addToLedger }) => addToLedger?.(session) ?? []);
  if (!options.json) print([printable(renderStored(ledgers)), ...additions.flatMap(({ lines }) => lines)].join('\n'));
  else {
    printJson({
      session,
      ...Object.assign({}, ...additions.map(({ json }) => json)),
      path: ledgerPath(session),
      savedAt: (agent ?? mechanical)?.savedAt,
      history: isHistory(ledgers),
      fields: agent?.fields ?? null,
      mechanical: mechanical ?? null,
      predecessors: loadPredecessors(session),
    });
  }
}

function showEarlier(session: string, handoff: number, json?: boolean): void {
  const { at, ledger } = ledgerAtHandoff(session, handoff);
  if (json) printJson({ session, handoffAt: at, savedAt: ledger.savedAt, fields: ledger.fields });
  else print(printable(`Kept at the handoff of ${formatTime(at)}.\n\n${renderStored({ agent: ledger })}`));
}

function parseHandoffNumber(text: string): number {
  if (!/^-?[1-9]\d*$/.test(text)) throw new InvalidArgumentError('It takes 1 for the first, or -1 for the last.');
  return Number(text);
}

async function extract(path: string, { full, json }: { full?: boolean; json?: boolean }): Promise<void> {
  const file = fromTranscript(path);
  const mechanical = await extractLedger({ ...file, session: basename(path, '.jsonl'), project: '' });
  // The file's name need not be a conversation's id, so the record has the one that `recall --transcript` uses.
  const ledgers = { mechanical: { ...mechanical, session: file.session } };
  const record = await buildRecord(ledgers.mechanical, ledgers, {
    redacted: true,
    fullPath: 'add --full to this command',
  });
  if (!record) throw new Error(`${path} holds no prompts or tool calls. Give a Claude Code transcript (.jsonl).`);
  if (json) printJson(mechanical);
  else print(printable(full ? renderStored({ mechanical }) : record));
}

/** `checkpoint` and `ready`. */
export function saveCommand(tool: Tool, summary: string): Command {
  const command = newCommand(tool.name, summary, {
    [`tidemark ${tool.name} --task "Port the parser" --next "Run the tests"`]: 'From options',
    [`tidemark ${tool.name} < ledger.json`]: 'From JSON',
  });
  return addTargetOptions(addFieldOptions(command, tool))
    .description(`${summary}. Give its fields as options, or as one JSON object on standard input.`)
    .action(async ({ session, pane, ...fields }: TargetOptions) => {
      const input =
        Object.keys(fields).length > 0 || process.stdin.isTTY ? fields : parseJson(await text(process.stdin));
      const journal = findClient({ session, pane });
      print(await callTool(tool, input, { journal, caller: await commandCaller(journal) }));
      ensureWatcher(journal);
    });
}

function parseJson(source: string): unknown {
  try {
    return JSON.parse(source.trim() || '{}');
  } catch (error) {
    throw new Error(
      `Standard input is not JSON (${(error as Error).message}). Send one object, or use --task and --next.`,
    );
  }
}
