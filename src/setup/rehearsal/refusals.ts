import { type Block, blocksOf } from '../../claude/transcript/rows.ts';

export type Message = { role: string; content: string | Block[] };

export type RequestBody = {
  model: string;
  stream?: boolean;
  system?: string | Block[];
  messages: Message[];
  tools?: { name: string; defer_loading?: boolean }[];
  thinking?: { block_binding?: { prefix_mismatch_behavior?: string } };
};

type Turn = { role: string; blocks: Block[]; at: string };

const MAX_CACHE_MARKERS = 4;
const ROLE_OF_BLOCK: Record<string, string> = { tool_use: 'assistant', thinking: 'assistant', tool_result: 'user' };

/** Yields each reason for which a request is refused. */
export type Rule = (body: RequestBody) => Iterable<string>;

/** Why Anthropic's Messages API would answer this request with a 400, if it would. */
export function refusalOf(body: RequestBody, further?: Rule): string | undefined {
  const turns = turnsOf(body.messages);
  const [first] = [...roleFaults(turns), ...contentFaults(body), ...toolFaults(turns), ...(further?.(body) ?? [])];
  return first;
}

/** The API joins consecutive messages of one role. A system message with no content only changes settings. */
function turnsOf(messages: Message[]): Turn[] {
  const turns: Turn[] = [];
  for (const [index, { role, content }] of messages.entries()) {
    if (role === 'system' && content.length === 0) continue;
    const last = turns.at(-1);
    if (last?.role === role) last.blocks.push(...blocksOf(content));
    else turns.push({ role, blocks: blocksOf(content), at: `messages.${index}` });
  }
  return turns;
}

function* roleFaults(turns: Turn[]): Generator<string> {
  if (turns[0]?.role !== 'user') yield 'messages: the first message must be a user message';
  if (turns.at(-1)?.role === 'assistant') yield 'messages: the conversation must not end with an assistant message';
  for (const [index, { role, blocks, at }] of turns.entries()) {
    if (!['user', 'assistant', 'system'].includes(role)) yield `${at}: unexpected role "${role}"`;
    if (role === 'system' && (turns[index - 1]?.role !== 'user' || turns[index + 1]?.role === 'user')) {
      yield `${at}: a system message must follow a user message, and be last or precede an assistant message`;
    }
    const misplaced = blocks.find(({ type = '' }) => (ROLE_OF_BLOCK[type] ?? role) !== role);
    if (misplaced) yield `${at}: a ${misplaced.type} block cannot be in a ${role} message`;
  }
}

function* contentFaults({ system, tools = [], messages }: RequestBody): Generator<string> {
  for (const [index, { role, content }] of messages.entries()) {
    if (content.length === 0 && role !== 'system') yield `messages.${index}: content must be non-empty`;
    for (const block of content.length > 0 ? blocksOf(content) : []) {
      const parts = [block, ...(Array.isArray(block.content) ? block.content : [])];
      if (parts.some(({ type, text }) => type === 'text' && !text?.trim())) {
        yield `messages.${index}: text blocks must contain text other than white space`;
      }
      if (block.is_error && !block.content?.length) yield `messages.${index}: a failed tool_result must have content`;
    }
  }
  const blocks = [system, ...messages.map(({ content }) => content)].flatMap(blocksOf);
  if ([...tools, ...blocks].filter((part) => 'cache_control' in part).length > MAX_CACHE_MARKERS) {
    yield `at most ${MAX_CACHE_MARKERS} blocks may have cache_control`;
  }
  if (hasRepeats(tools.map(({ name }) => name))) yield 'tools: names must be unique';
  // JSON.stringify escapes a surrogate only if it has no partner.
  if (/(?<!\\)(\\\\)*\\ud[89a-f]/.test(JSON.stringify(blocks))) yield 'the body is not valid JSON: a lone surrogate';
}

function* toolFaults(turns: Turn[]): Generator<string> {
  const callsIn = (turn?: Turn): unknown[] =>
    turn?.blocks.flatMap(({ type, id }) => (type === 'tool_use' ? id : [])) ?? [];
  if (hasRepeats(turns.flatMap(callsIn))) yield 'messages: tool_use ids must be unique';
  for (const [index, { blocks, at }] of turns.entries()) {
    const calls = callsIn(turns[index - 1]);
    const results = blocks.filter(({ type }) => type === 'tool_result');
    const answered: unknown[] = results.map((result) => result.tool_use_id);
    for (const id of answered)
      if (!calls.includes(id)) yield `${at}: tool_result ${id} has no tool_use in the previous message`;
    for (const id of calls)
      if (!answered.includes(id)) yield `${at}: tool_use ${id} has no tool_result immediately after`;
    if (hasRepeats(answered)) yield `${at}: each tool_use must have a single result`;
    if (results.some((result, place) => blocks[place] !== result)) yield `${at}: tool_result blocks must come first`;
  }
}

function hasRepeats(values: unknown[]): boolean {
  return new Set(values).size < values.length;
}
