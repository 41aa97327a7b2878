import { appendFileSync, statSync } from 'node:fs';
import { jsonl } from '../test/support/flight.ts';

const CODE = 'if (err != nil) {\n\treturn fmt.Errorf("läuft → %w", err)\n}\n';
const CYCLE = 150;

/**
 * Rows average 2.5 kB, about as in real transcripts, with a prompt every 25 requests and a compaction every 150.
 * It ends just before a compaction, when the live part is longest. Returns a function that adds requests.
 */
export function writeTranscript(path: string, megabytes: number) {
  let made = 0;
  const grow = (requests: number) =>
    appendFileSync(path, jsonl(Array.from({ length: requests }, () => rowsOf(++made)).flat()));
  grow(CYCLE - 25);
  while (statSync(path).size < (megabytes - 0.5) * 1e6) grow(CYCLE);
  return grow;
}

function rowsOf(request: number) {
  const row = (fields) => ({
    parentUuid: crypto.randomUUID(),
    isSidechain: false,
    ...fields,
    uuid: crypto.randomUUID(),
    timestamp: new Date(1.77e12 + request * 9_000).toISOString(),
    cwd: '/home/dev/code/app',
    sessionId: '0276a600-2f22-4d2b-844c-3feb9c5aa108',
    version: '2.1.358',
  });
  const position = request % CYCLE;
  const usage = { input_tokens: 3, cache_read_input_tokens: 50_000 + position * 780, output_tokens: 200 };
  const content = [
    {
      type: 'tool_use',
      id: `toolu_${request}`,
      name: 'Edit',
      input: { file_path: `/home/dev/code/app/${request % 30}.go`, new_string: CODE.repeat(request % 20) },
    },
  ];
  const output = CODE.repeat((request * 7) % 70);
  return [
    ...(position
      ? []
      : [
          row({
            type: 'system',
            subtype: 'compact_boundary',
            compactMetadata: { trigger: 'auto', preTokens: 167_100 },
          }),
        ]),
    ...(request % 25 === 1
      ? [row({ type: 'user', origin: { kind: 'human' }, message: { content: `Look into ticket-${request}.` } })]
      : []),
    row({ type: 'assistant', message: { id: `msg_${request}`, model: 'claude-opus-4-6', content, usage } }),
    row({ type: 'progress', data: { type: 'hook_progress', hookEvent: 'PostToolUse' } }),
    row({
      type: 'user',
      message: { content: [{ type: 'tool_result', tool_use_id: `toolu_${request}`, content: output }] },
      toolUseResult: { output },
    }),
  ];
}

/** One record in ten is a supervised handoff, written twice as the watcher does. */
export function flightLog(records: number, transcript: string) {
  const lines = Array.from({ length: records }, (_, index) => {
    const record = {
      level: 30,
      format: 1,
      kind: 'compaction',
      id: crypto.randomUUID(),
      at: new Date(1.77e12 + index * 300_000).toISOString(),
      session: `${(index >> 2).toString(16).padStart(8, '0')}-2f22-4d2b-844c-3feb9c5aa108`,
      project: `/home/dev/code/project-${index % 40}`,
      version: `2.1.${index >> 9}`,
      model: index % 3 ? 'claude-opus-4-6' : 'claude-sonnet-4-5',
      preTokens: 167_000 + (index % 1_500),
      postTokens: 50_000 + (index % 9_000),
      transcript,
    };
    if (index % 10)
      return [{ ...record, trigger: 'auto', midTask: true, tool: 'Edit', ledger: 'none', imported: true }];
    const ledgerHeld = { task: 'Move the parser to streams. '.repeat(3), next: 'Run the tests.', counts: { files: 4 } };
    const live = { ...record, trigger: 'tidemark', midTask: false, ledger: 'agent', ledgerAgeMs: 60_000, ledgerHeld };
    return [live, { ...live, handoff: { id: `${index}`, waitedMs: 300, tookMs: 62_000, outcome: 'resumed' } }];
  });
  return jsonl(lines.flat());
}
