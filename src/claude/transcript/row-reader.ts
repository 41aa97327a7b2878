import { asRecord, asText, type Call, type Happening } from '../../core/history.ts';
import { branchOf } from './latest.ts';
import { authorOf, endedInBackground, originOf, readMessage, readPlan } from './prompts.ts';
import { type Block, blocksOf, isBoundary, type Row, textOf } from './rows.ts';
import { backgroundEnd, readCall, readTodos, readToolResult } from './tools.ts';
import { contentTokens, estimateTokens } from './usage.ts';

const MAX_EARLY_RESULTS = 10;

/** Remembers what one row needs of earlier ones. */
export class RowReader {
  readonly #seen = new Set<string>();
  readonly #openCalls = new Map<string, { call: Call; offset: number }>();
  /** At a conversation's start, 2.1.240 sometimes writes a result before its call. */
  #earlyResults: { block: Block; row: Row }[] = [];
  #queue: { content: unknown; id: string }[] = [];
  #toldFromQueue = new Set<string>();
  #place = '';
  #lastSkill = '';

  read(row: Row, offset: number): Happening[] {
    // Forks and replays repeat rows.
    if (row.uuid && this.#seen.has(row.uuid)) return [];
    if (row.uuid) this.#seen.add(row.uuid);
    const subagentRow = row.type === 'progress' ? asRecord(asRecord(row.data).message) : row.isSidechain && row;
    if (subagentRow) return [...this.#happenings(subagentRow, offset)].filter(({ kind }) => kind === 'edit');
    const happenings = [...this.#moved(row), ...this.#happenings(row, offset)];
    const skill = happenings.findLast((happening) => happening.kind === 'skill')?.name;
    this.#lastSkill = skill ?? this.#lastSkill;
    // A skill's text is a row of its own, which follows its call or names the skill itself.
    const isSkillText = row.isMeta && (row.sourceToolUseID || skill) && this.#lastSkill;
    return [...happenings, ...inserted(row, isSkillText || undefined)];
  }

  firstOpenCall(): number | undefined {
    return this.#openCalls.values().next().value?.offset;
  }

  *#happenings(row: Row, offset: number): Generator<Happening> {
    if (isBoundary(row)) {
      this.#openCalls.clear();
      yield { kind: 'compaction' };
    }
    if (row.subtype === 'local_command') yield* turnAfter(row.parentUuid);
    if (row.type === 'assistant') yield* this.#assistant(row, offset);
    if (row.type === 'user') yield* this.#user(row, row.uuid ?? `@${offset}`);
    if (row.type === 'attachment') yield* this.#attachment(row, row.uuid ?? `@${offset}`);
    if (row.type === 'queue-operation') yield* this.#queueOperation(row);
  }

  *#assistant(row: Row, offset: number): Generator<Happening> {
    const text = textOf(row.message?.content);
    if (text && !row.isApiErrorMessage) yield { kind: 'reply', text };
    for (const block of blocksOf(row.message?.content)) {
      if (block.type !== 'tool_use' || !block.id) continue;
      const call = readCall(block, row);
      const early = this.#earlyResults.find((result) => result.block.tool_use_id === call.id);
      yield { kind: 'call-start', call };
      if (early) yield* readToolResult(call, early.block, early.row);
      else this.#openCalls.set(call.id, { call, offset });
    }
  }

  *#user(row: Row, id: string): Generator<Happening> {
    const content = row.message?.content;
    const results = blocksOf(content).filter(({ type }) => type === 'tool_result');
    for (const block of results) {
      const callId = asText(block.tool_use_id);
      const open = this.#openCalls.get(callId);
      this.#openCalls.delete(callId);
      if (!open) this.#earlyResults = [...this.#earlyResults, { block, row }].slice(-MAX_EARLY_RESULTS);
      if (open) yield* readToolResult(open.call, block, row);
      else yield { kind: 'output', callId, failed: !!block.is_error, output: textOf(block.content) };
    }
    if (row.isMeta) {
      const skill = /^Base directory for this skill: .*\/(.+)/.exec(textOf(content))?.[1];
      if (skill && !row.sourceToolUseID) yield { kind: 'skill', name: skill };
    }
    if (row.isCompactSummary || row.isVisibleInTranscriptOnly) return;
    const parent = results.length === 0 ? (row.parentUuid ?? undefined) : undefined;
    if (results.length === blocksOf(content).length && !row.planContent) return;
    const place = { id, parent };
    const told = [...(row.planContent ? readPlan(row, place) : readMessage(content, originOf(row), place))];
    if (!told.some(({ kind }) => kind === 'prompt') && opensTurn(content)) yield* turnAfter(parent);
    yield* told;
  }

  *#attachment(row: Row, id: string): Generator<Happening> {
    const attachment = asRecord(row.attachment);
    const { type, prompt, content, status } = attachment;
    if (type === 'queued_command' && !this.#toldFromQueue.delete(textOf(prompt))) {
      yield* readMessage(prompt, originOf(row), { id });
    }
    // An empty reminder only says that this kind of list is not in use.
    if (/^(task|todo)_reminder$/.test(asText(type)) && Array.isArray(content) && content.length > 0)
      yield { kind: 'todo-list', todos: readTodos(content) };
    if (type === 'task_status' && status !== 'running' && status !== 'pending') yield backgroundEnd(attachment.taskId);
  }

  /** In older releases a prompt absorbed mid-turn leaves no row but its `enqueue`, and a `remove` with no content. */
  *#queueOperation({ operation, content, timestamp }: Row): Generator<Happening> {
    if (operation === 'enqueue') {
      this.#queue.push({ content, id: `queued ${timestamp} ${this.#queue.length}` });
      yield* endedInBackground(textOf(content));
    } else if (operation === 'popAll') {
      this.#queue = [];
    } else {
      const taken = this.#queue.shift();
      if (!taken || operation !== 'remove' || content !== undefined) return;
      this.#toldFromQueue.add(textOf(taken.content));
      yield* readMessage(taken.content, undefined, { id: taken.id });
    }
  }

  #moved(row: Row): Happening[] {
    const { type, cwd, gitBranch, relocatedCwd, message } = row;
    if (type === 'relocated' && typeof relocatedCwd === 'string') return [{ kind: 'move', folder: relocatedCwd }];
    if (typeof cwd !== 'string' || this.#place === `${cwd}\n${gitBranch}`) return [];
    // A call that was waiting while another moved the shell may have run in either folder.
    const answered = blocksOf(message?.content).map((block) => block.tool_use_id);
    for (const { call } of this.#openCalls.values()) {
      if (call.started && call.started.cwd !== cwd && !answered.includes(call.id)) call.started.cwd = undefined;
    }
    this.#place = `${cwd}\n${gitBranch}`;
    return [{ kind: 'place', cwd, branch: branchOf(row) }];
  }
}

function turnAfter(parent: unknown): Happening[] {
  return typeof parent === 'string' ? [{ kind: 'turn', parent }] : [];
}

function opensTurn(content: unknown): boolean {
  return /^(?:<command-|<local-command-caveat>|\/compact\b)/.test(textOf(content)) || authorOf(content) === 'tidemark';
}

/** Summaries, skills, files that the user mentioned with @, and what the client puts back after a compaction. */
function* inserted(row: Row, skill?: string): Generator<Happening> {
  const kind = 'inserted';
  if (row.isCompactSummary) yield { kind, what: 'summary', name: 'summary', tokens: estimateTokens(row) };
  if (skill) yield { kind, what: 'skill', name: skill, tokens: estimateTokens(row) };
  const { type, filename, content, skills } = asRecord(row.attachment);
  if (type === 'file') {
    const [path, text] = [asText(filename), asText(asRecord(asRecord(content).file).content)];
    const file = { path, action: 'read', range: '', text, hasContent: true } as const;
    yield { kind, what: 'file', name: path, tokens: contentTokens(text), file };
  }
  for (const { name, content } of type === 'invoked_skills' && Array.isArray(skills) ? skills.map(asRecord) : []) {
    yield { kind, what: 'skill', name: asText(name), tokens: contentTokens(content) };
  }
}
