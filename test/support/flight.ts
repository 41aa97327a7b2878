import { appendRecords } from '../../src/session/flight-log/write.ts';
import { scratchFolder, writeUnder } from './scratch.ts';

/** A scratch folder, and a function that writes a file of rows in it. */
export function flightFolder() {
  const root = scratchFolder();
  const save = (content: string | Buffer | unknown[], name = 'conversation.jsonl') =>
    writeUnder(root, name, Array.isArray(content) ? jsonl(content) : content);
  return { root, save };
}

/** A string is taken as a line as it is. */
export function jsonl(rows: unknown[]) {
  return rows.map((row) => `${typeof row === 'string' ? row : JSON.stringify(row)}\n`).join('');
}

let made = 0;

/** Each row is a second later than the last one made. */
function row(fields: object) {
  const timestamp = new Date(Date.UTC(2026, 2, 1, 12, 0, made++)).toISOString();
  return {
    isSidechain: false,
    uuid: `row-${made}`,
    timestamp,
    sessionId: 'one',
    cwd: '/code/app',
    version: '2.1.30',
    ...fields,
  };
}

export function answer(tokens: number, { tool = '', message = {}, ...fields }: Record<string, unknown> = {}) {
  const usage = {
    input_tokens: tokens * 0.1,
    cache_creation_input_tokens: tokens * 0.2,
    cache_read_input_tokens: tokens * 0.7,
  };
  const content = tool ? [{ type: 'tool_use', name: tool }] : [];
  return row({
    type: 'assistant',
    message: { id: `msg-${made}`, model: 'opus', content, usage, ...(message as object) },
    ...fields,
  });
}

export function prompt(content: unknown, fields = {}) {
  return row({ type: 'user', message: { role: 'user', content }, ...fields });
}

export function toolResult(content: unknown = '', fields = {}) {
  return prompt([{ type: 'tool_result', content }], fields);
}

export function boundary(trigger: string, preTokens: number, fields = {}) {
  return row({ type: 'system', subtype: 'compact_boundary', compactMetadata: { trigger, preTokens }, ...fields });
}

export const recordHandoff = (handoff) =>
  appendRecords([{ kind: 'handoff', ...handoff, at: new Date(handoff.at).toISOString() }]);
export const recordWait = (wait) => appendRecords([{ kind: 'wait', ...wait, at: new Date(wait.at).toISOString() }]);
