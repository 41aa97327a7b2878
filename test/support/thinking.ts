// The API's rules for thinking blocks. No rehearsal of Tidemark's own sends one, so only tests need them.
import { type Block, blocksOf, textOf } from '../../src/claude/transcript/rows.ts';
import { sha256 } from '../../src/lib/files.ts';
import type { RequestBody } from '../../src/setup/rehearsal/refusals.ts';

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

export function* thinkingFaults(body: RequestBody): Generator<string> {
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

/** A step whose reply begins with a signed thinking block, which must come back unaltered. */
export function afterThinking(thought: string, reply: object) {
  return ({ body }) => ({ ...reply, thinking: signedThinking(thought, body) });
}
