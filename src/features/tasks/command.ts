import * as z from 'zod';
import { print, warn } from '../../lib/output.ts';
import { printable } from '../../lib/text.ts';
import { addTargetOptions, type CommandSet, newCommand } from '../../session/command.ts';
import { runningClients } from '../../session/journal.ts';
import { findClientIfAny, findSession, isCalledBy, type TargetOptions } from '../../session/target.ts';
import { commandCaller, defineTool, refuseSubagent } from '../../session/tool.ts';
import {
  copyOfHandoff,
  finishByCode,
  finishOwnTask,
  leaveForNextPrompt,
  loadHandoff,
  taskTable,
  unfinishedTasks,
} from './load.ts';
import { findHandoff, mayBeInTurn, membershipOf } from './tasks.ts';

const MAX_TASKS_LISTED = 30;

const loadTool = defineTool({
  name: 'load',
  description:
    'Take up an earlier handoff by its load code, when the user gives one or asks to resume. With no `token`, lists the unfinished tasks of this project.',
  schema: z.strictObject({ token: z.string().optional() }),
  async run({ token }, { conversation }) {
    if (token) return loadHandoff(conversation, token);
    const own = unfinishedTasks().filter(({ project }) => project === conversation.project);
    const intro = "This project's unfinished tasks, as their ledgers name them. Load one only if the user wants it.\n";
    return (own.length > 0 ? intro : '') + taskTable(own.slice(0, MAX_TASKS_LISTED));
  },
});

const finishTool = defineTool({
  name: 'finish',
  description:
    'Mark the task in your ledger as finished and release it. Only once the work is delivered: a pause or a handoff is not an end.',
  schema: z.strictObject({}),
  run: (_, { conversation }) => finishOwnTask(conversation.session),
});

const loadCommand = newCommand(loadTool.name, 'Bring a handoff into a conversation, by its load code', {
  'tidemark load 7k2m-x9qd': "Hand it to this project's conversation",
  'tidemark load 7k2m-x9qd --print': 'Just read it',
})
  .argument('<code>', 'from `ready`, `tidemark ledger show` or `tidemark status --tasks`')
  .option('--print', 'only print the handoff, and leave its task where it is')
  .action(load);

const finishCommand = newCommand(finishTool.name, 'Mark a task as finished, and release it', {
  'tidemark finish': "Release this conversation's task",
  'tidemark finish 7k2m-x9qd': 'Release one that `tidemark status --tasks` lists',
})
  .argument('[code]', "any of the task's load codes; by default, the task of the conversation")
  .action(finish);

export const commandSet: CommandSet = {
  tools: [loadTool, finishTool],
  commands: [loadCommand, finishCommand].map(addTargetOptions),
  statusList: {
    flag: 'tasks',
    description: 'list the unfinished tasks instead',
    text: () => taskTable(unfinishedTasks()),
    json: unfinishedTasks,
  },
  addToLedger(session): { lines: string[]; json: object } {
    const token = membershipOf(session)?.token ?? null;
    return { lines: token ? [`Load code: ${token}`] : [], json: { token } };
  },
};

async function load(code: string, options: TargetOptions & { print?: boolean }): Promise<void> {
  // A wrong code is the more useful thing to hear about.
  findHandoff(code);
  const journal = options.print ? undefined : findClientIfAny(options);
  const conversation = journal?.read().conversation;
  if (!journal || !conversation) return print(printable(await copyOfHandoff(code)));

  const caller = await commandCaller(journal);
  refuseSubagent(loadTool, caller);
  const beforeClaim = (): void => {
    // Its next ledger would be about what it is doing now, and would replace the loaded task's.
    if (caller === 'person' && mayBeInTurn(journal.read())) {
      throw new Error('That conversation is in the middle of a turn. Try again when it ends, or add --print.');
    }
  };
  const delivery = caller === 'person' ? 'person' : 'shell';
  const text = await loadHandoff(conversation, code, { delivery, beforeClaim });
  print(printable(text));
  if (caller !== 'person') return;
  leaveForNextPrompt(conversation.session, text);
  warn(`Conversation ${conversation.session.slice(0, 8)} has the task now, and gets this with its next prompt.`);
}

async function finish(code: string | undefined, options: TargetOptions): Promise<void> {
  const journal = runningClients().find(isCalledBy);
  if (journal) refuseSubagent(finishTool, await commandCaller(journal));
  const named = journal || options.session || options.pane;
  print(code ? finishByCode(code, named ? findSession(options) : undefined) : finishOwnTask(findSession(options)));
}
