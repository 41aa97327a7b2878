import { asRecord, asText, type Call, type FileUse, type Happening, type Todo } from '../../core/history.ts';
import { type Block, type Row, textOf, timeOf } from './rows.ts';
import { contentTokens } from './usage.ts';

const SHELL_TOOL = 'Bash';
const TOOLS = {
  shell: [SHELL_TOOL],
  'look-up': ['Read', 'Grep', 'Glob'],
  edit: ['Edit', 'MultiEdit', 'Write', 'NotebookEdit'],
};
const KINDS = ['shell', 'look-up', 'edit'] as const;
const BOOKKEEPING = /^(?:TodoWrite|Task(?:Create|Update|List)|ToolSearch|.*tidemark__\w+)$/;
/** The client adds these to a result. They are no part of a file. */
const REMINDERS = /\n<system-reminder>[\s\S]*<\/system-reminder>\s*$/;
const LINE_NUMBER = /^ *\d+[\t→]/gm;
const REFUSED = /^(?:The user doesn't want to (?:proceed|take this action)|Permission for this tool use was denied)/;
const STOPPED = /\bCommand (?:timed out|was (?:aborted|killed|interrupted)|failed)/;
const NEVER_RAN = /^(?:<tool_use_error>)?(?:Sibling tool call|Cancelled: parallel|\[Request interrupted|\[Tool call)/;
const FEEDBACK =
  /(?:the user said|reason for the rejection):\s*([\s\S]+?)(?:\n\nNote: The user's next message[\s\S]*)?$/;
const CLIENT_FEEDBACK = /^(?:\(See attached image\)$|Plan being refined via Ultraplan)/;
const NOTES_ONLY = '(notes only)';

/** The prefix depends on how the plugin was installed. */
export function isOwnTool(name: string, own: string): boolean {
  return name.endsWith(`tidemark__${own}`);
}

export function readCall(block: Block, row: Row): Call {
  const [tool, input] = [asText(block.name), asRecord(block.input)];
  const subject = asText(input.command ?? input.file_path ?? input.notebook_path);
  return {
    id: asText(block.id),
    tool,
    kind: KINDS.find((kind) => TOOLS[kind].includes(tool)) ?? 'other',
    subject,
    input,
    started: { atMs: timeOf(row), cwd: row.cwd },
    ...(BOOKKEEPING.test(tool) && { isBookkeeping: true }),
  };
}

/** What one finished tool call means. */
export function* readToolResult(call: Call, block: Block, row: Row): Generator<Happening> {
  const output = textOf(block.content);
  const { id, tool, kind, subject, input, started } = call;
  // A tool that was allowed to run could print the wording of a refusal.
  const refused = block.is_error && REFUSED.test(output) && asRecord(row.permissionDecision).decision !== 'accept';
  const outcome = !block.is_error ? 'ok' : refused || NEVER_RAN.test(output) ? 'not-run' : 'failed';
  const file = outcome === 'ok' ? fileUse(call, output, row) : undefined;
  yield { kind: 'call', call, outcome, output, tokens: contentTokens([{ input }, block]), file };

  if (kind === 'edit' && subject) yield { kind: 'edit', path: subject, applied: outcome === 'ok' };
  const text = refused && feedbackOn(call, output, row);
  if (text) yield { kind: 'prompt', prompt: { id, form: 'refusal', text, about: `${tool} ${subject}`.trim() } };
  if (outcome === 'ok') yield* readSuccess(call, asRecord(row.toolUseResult), output);
  if (outcome === 'ok' && tool === 'AskUserQuestion') yield* readAnswers(call, row);
  if (outcome !== 'failed' || kind !== 'shell') return;
  const code = /^(?:Error: )?Exit code (\d+)/.exec(output)?.[1];
  if (!code && !STOPPED.test(output)) return;
  yield { kind: 'run', tool, command: subject, exitCode: code ? Number(code) : undefined, output, started };
}

function fileUse({ tool, kind, subject: path, input }: Call, output: string, row: Row): FileUse | undefined {
  if (tool === 'Read') {
    const range = [input.offset, input.limit, input.pages].map(asText).join(' ').trim();
    const text = output.replace(REMINDERS, '').replace(LINE_NUMBER, '');
    return { path, action: 'read', range, text, hasContent: output.search(LINE_NUMBER) !== -1 };
  }
  if (kind !== 'edit' || !path) return undefined;
  const original = asText(asRecord(row.toolUseResult).originalFile);
  const changes = (Array.isArray(input.edits) ? input.edits : [input]).map(asRecord).map((edit) => ({
    textAbove: original.slice(0, Math.max(0, original.indexOf(asText(edit.old_string)))),
    text: asText(edit.new_string ?? edit.content ?? edit.new_source),
    replaced: tool === 'Write' ? undefined : asText(edit.old_string),
    everywhere: edit.replace_all === true,
  }));
  return { path, action: 'edit', changes };
}

/** What the person typed when they refused a call. */
function feedbackOn({ tool }: Call, output: string, row: Row): string | undefined {
  // A question has no box for feedback: after "Chat about this", the client writes its own there.
  if (tool === 'AskUserQuestion' || (row.toolDenialKind ?? 'user-rejected') !== 'user-rejected') return undefined;
  const text = FEEDBACK.exec(output)?.[1]?.trim();
  return text && !CLIENT_FEEDBACK.test(text) ? text : undefined;
}

function* readAnswers({ id }: Call, row: Row): Generator<Happening> {
  const { answers, annotations, response, afkTimeoutMs } = asRecord(row.toolUseResult);
  // The dialog closed by itself, or a hook answered it.
  if (afkTimeoutMs || asRecord(row.permissionDecision).source === 'hook') return;
  for (const [index, [about, answer]] of Object.entries(asRecord(answers)).entries()) {
    const notes = asRecord(asRecord(annotations)[about]).notes;
    const parts = [answer, notes].flat().map(asText);
    const text = parts.filter((part) => part && part !== NOTES_ONLY).join('; ');
    if (text) yield { kind: 'prompt', prompt: { id: `${id}.${index}`, form: 'answer', text, about } };
  }
  if (asText(response)) yield { kind: 'prompt', prompt: { id, form: 'typed', text: asText(response) } };
}

export function readTodos(items: unknown[]): Todo[] {
  return items.map(asRecord).map((item, index) => ({
    id: asText(item.id) || `${index + 1}`,
    subject: asText(item.subject ?? item.content),
    status: asText(item.status),
  }));
}

function* readSuccess(call: Call, result: Record<string, unknown>, output: string): Generator<Happening> {
  const { id, tool, input, started } = call;
  const command = asText(input.command);
  const background = asText(
    result.backgroundTaskId ?? (result.isAsync ? result.agentId : tool === 'Monitor' && result.taskId),
  );
  if (background) {
    const description = asText(input.description);
    yield { kind: 'background-start', id: background, description, command: command || undefined, started };
  } else if (tool === SHELL_TOOL) {
    // The client reports no error for, say, a grep that found nothing; it notes its reading of the code instead.
    const unknown = result.interrupted || result.returnCodeInterpretation || input.run_in_background;
    yield { kind: 'run', tool, command, exitCode: unknown ? undefined : 0, output, started };
  } else if (tool === 'EnterWorktree' || tool === 'ExitWorktree') {
    const folder = asText(tool === 'EnterWorktree' ? result.worktreePath : (result.restoredCwd ?? result.originalCwd));
    if (folder) yield { kind: 'move', folder };
  } else if (tool === 'Skill') {
    yield { kind: 'skill', name: asText(input.skill ?? input.command) };
  } else if (tool === 'TodoWrite' || tool === 'TaskList') {
    const items = tool === 'TodoWrite' ? input.todos : result.tasks;
    if (Array.isArray(items)) yield { kind: 'todo-list', todos: readTodos(items) };
  } else if (tool === 'TaskCreate') {
    const todoId = asText(asRecord(result.task).id) || (/#(\w+)/.exec(output)?.[1] ?? id);
    yield { kind: 'todo', todo: { id: todoId, subject: asText(input.subject), status: 'pending' } };
  } else if (tool === 'TaskUpdate' && result.success !== false) {
    const todo = { id: asText(input.taskId), subject: asText(input.subject), status: asText(input.status) };
    yield { kind: 'todo', todo };
  } else if (['TaskStop', 'KillShell', 'KillBash'].includes(tool)) {
    yield backgroundEnd(input.task_id ?? input.shell_id);
  } else if (tool === 'TaskOutput' || tool === 'BashOutput') {
    const { status, exitCode } = asRecord(result.task ?? result);
    if (['completed', 'failed', 'killed'].includes(asText(status)))
      yield backgroundEnd(input.task_id ?? input.bash_id, exitCode);
  }
}

export function backgroundEnd(id: unknown, exitCode?: unknown): Happening {
  const ended = { kind: 'background-end' as const, id: asText(id), tool: SHELL_TOOL };
  return typeof exitCode === 'number' ? { ...ended, exitCode } : ended;
}
