import type { Block } from '../../claude/transcript/rows.ts';
import { present } from '../../lib/lists.ts';
import type { RequestBody } from './refusals.ts';

export type RequestKind = 'agent' | 'subagent' | 'compaction' | 'suggestion' | 'other';

export type ModelRequest = {
  kind: RequestKind;
  /** On the `performance.now()` clock. */
  receivedAtMs: number;
  body: RequestBody;
  /** Every message, as plain text. */
  text: string;
  /** What came after the model's last answer: prompts, tool results and hook context. */
  latest: string;
};

export type Reply = {
  thinking?: Record<string, unknown>;
  text?: string;
  tools?: { name: string; input: object }[];
  /** The usage to report, which the client takes for its occupancy. Later replies repeat it until a compaction. */
  tokens?: number;
  error?: { status: number; type: string; message: string; headers?: Record<string, string> };
};

export function readRequest(body: RequestBody, receivedAtMs: number): ModelRequest {
  const texts = body.messages.map(({ content }) => plainText(content));
  const latest = texts.slice(body.messages.findLastIndex(({ role }) => role === 'assistant') + 1).join('\n');
  return { kind: kindOf(body, latest), receivedAtMs, body, text: texts.join('\n'), latest };
}

type Answer = { content: Record<string, unknown>[]; [field: string]: unknown };

export function assistantMessage(reply: Reply, body: RequestBody, tokens: number): Answer {
  const id = (): string => crypto.randomUUID().replaceAll('-', '');
  const calls = (reply.tools ?? []).map((tool) => ({ type: 'tool_use', id: `toolu_${id()}`, ...tool }));
  return {
    id: `msg_${id()}`,
    type: 'message',
    role: 'assistant',
    model: body.model,
    content: present([reply.thinking, reply.text !== undefined && { type: 'text', text: reply.text }, ...calls]),
    stop_reason: calls.length > 0 ? 'tool_use' : 'end_turn',
    stop_sequence: null,
    usage: { input_tokens: tokens, output_tokens: 1, cache_creation_input_tokens: 0, cache_read_input_tokens: 0 },
  };
}

export function eventStream(message: Answer): string {
  const blocks = message.content.flatMap((block, index) => {
    const [empty, ...deltas] = streamedParts(block);
    return [
      { type: 'content_block_start', index, content_block: { ...block, ...empty } },
      ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
      { type: 'content_block_stop', index },
    ];
  });
  return [
    { type: 'message_start', message: { ...message, content: [], stop_reason: null } },
    ...blocks,
    { type: 'message_delta', delta: { stop_reason: message.stop_reason, stop_sequence: null }, usage: message.usage },
    { type: 'message_stop' },
  ]
    .map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`)
    .join('');
}

/** The fields with which a block starts empty, then the deltas that fill them. */
function streamedParts({ type, text, input, thinking, signature }: Record<string, unknown>): object[] {
  if (type === 'text') return [{ text: '' }, { type: 'text_delta', text }];
  if (type === 'tool_use') return [{ input: {} }, { type: 'input_json_delta', partial_json: JSON.stringify(input) }];
  return [
    { thinking: '', signature: '' },
    { type: 'thinking_delta', thinking },
    { type: 'signature_delta', signature },
  ];
}

function kindOf(body: RequestBody, latest: string): RequestKind {
  if (latest.includes('Do NOT call any tools')) return 'compaction';
  if (latest.includes('SUGGESTION MODE')) return 'suggestion';
  if (!body.tools?.length) return 'other';
  return plainText(body.system ?? '').includes('cc_is_subagent=true') ? 'subagent' : 'agent';
}

function plainText(content: string | Block[]): string {
  if (typeof content === 'string') return content;
  return content.map((block) => block.text ?? plainText(block.content ?? JSON.stringify(block.input) ?? '')).join('\n');
}
