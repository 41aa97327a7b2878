import { type Block, blocksOf, textOf } from '../../claude/transcript/rows.ts';
import { sha256 } from '../../lib/files.ts';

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

/** Why Anthropic's Messages API would answer this request with a 400, if it would. */
export function refusalOf(body: RequestBody): string | undefined {
  const turns = turnsOf(body.messages);
  const [first] = [...roleFaults(turns), ...contentFaults(body), ...toolFaults(turns), ...thinkingFaults(body)];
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

type Thinking = Block & { thinking?: string; signature?: string };

/** From these models on, a thinking block is valid only after the conversation that produced it. */
const BINDS_THINKING = /(fable|mythos)-5-[1-9](?!\d)|-5-[5-9](?!\d)/;
/** Claude Code's first system block changes with each request, and the API does not show it to the model. */
const BILLING_HEADER = 'x-anthropic-billing-header';
const SIGNER = 'scripted';
/** After its own summary Claude Code resends the last thinking block, and tries again without it if that is refused. */
const CLIENTS_SUMMARY = 'This session is being continued from a previous conversation';

/** The signature is digests of the text, of what came before it and of the previous thinking block. */
export function signedThinking(thinking: string, body: RequestBody): Thinking {
  const previous = thinkingIn(body).at(-1)?.block.signature;
  const signature = [SIGNER, ...[thinking, prefixOf(body, body.messages.length), previous].map(digest)].join('.');
  return { type: 'thinking', thinking, signature };
}

function* thinkingFaults(body: RequestBody): Generator<string> {
  const mustBeBound =
    BINDS_THINKING.test(body.model) &&
    body.thinking?.block_binding?.prefix_mismatch_behavior !== 'drop_block' &&
    !textOf(body.messages[0]?.content).includes(CLIENTS_SUMMARY);
  let previous: string | undefined;
  for (const { block, index } of thinkingIn(body)) {
    const [signer, text, prefix, earlier] = block.signature?.split('.') ?? [];
    // A resumed transcript may hold the real API's signatures, which only it can check.
    if (signer && signer !== SIGNER) continue;
    // The oldest thinking blocks may be left out, but not one between others.
    const isBound = prefix === digest(prefixOf(body, index)) && (!previous || earlier === digest(previous));
    if (text !== digest(block.thinking)) yield `messages.${index}: a thinking block or its signature was modified`;
    else if (mustBeBound && !isBound) {
      yield `messages.${index}: a thinking block is bound to a different conversation`;
    }
    previous = block.signature;
  }
}

function thinkingIn({ messages }: RequestBody): { block: Thinking; index: number }[] {
  return messages.flatMap(({ content }, index) =>
    blocksOf(content).flatMap((block) => (block.type === 'thinking' ? { block, index } : [])),
  );
}

function prefixOf({ system, tools = [], messages }: RequestBody, end: number): unknown {
  return [
    blocksOf(system).filter(({ text }) => !text?.startsWith(BILLING_HEADER)),
    tools.filter((tool) => !tool.defer_loading),
    messages
      .slice(0, end)
      .map(({ role, content }) => [role, blocksOf(content).filter(({ type }) => type !== 'thinking')]),
  ];
}

/** Cache markers may move, and the order of an object's keys means nothing. */
function digest(value: unknown): string {
  const text = JSON.stringify([value], (key, inner) => {
    if (key === 'cache_control') return undefined;
    return inner?.constructor === Object
      ? Object.fromEntries(Object.entries(inner).sort(([a], [b]) => (a < b ? -1 : 1)))
      : inner;
  });
  return sha256(text);
}
