import { appendFileSync, statSync } from 'node:fs';

/** Rows average 2.5 kB, about as in real transcripts, with a prompt every 25 requests and a compaction every 150. */
export function writeTranscript(path, megabytes) {
  const code = 'if (err != nil) {\n\treturn fmt.Errorf("läuft → %w", err)\n}\n';
  let request = 0;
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
  const step = () => {
    const position = ++request % 150;
    const usage = { input_tokens: 3, cache_read_input_tokens: 50_000 + position * 780, output_tokens: 200 };
    const content = [
      {
        type: 'tool_use',
        id: `toolu_${request}`,
        name: 'Edit',
        input: { file_path: `/home/dev/code/app/${request % 30}.go`, new_string: code.repeat(request % 20) },
      },
    ];
    const output = code.repeat((request * 7) % 70);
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
      ...(request % 25 === 1 ? [row({ type: 'user', message: { content: `Look into ticket-${request}.` } })] : []),
      row({ type: 'assistant', message: { id: `msg_${request}`, model: 'claude-opus-4-6', content, usage } }),
      row({ type: 'progress', data: { type: 'hook_progress', hookEvent: 'PostToolUse' } }),
      row({
        type: 'user',
        message: { content: [{ type: 'tool_result', tool_use_id: `toolu_${request}`, content: output }] },
        toolUseResult: { output },
      }),
    ];
  };
  do appendFileSync(path, jsonl(Array.from({ length: 130 }, step).flat()));
  while (statSync(path).size < (megabytes - 0.5) * 1e6);
  return path;
}

/** The median, in milliseconds. */
export function time(runs, run) {
  const times = Array.from({ length: runs }, () => {
    const start = performance.now();
    run();
    return performance.now() - start;
  });
  return times.sort((a, b) => a - b)[runs >> 1];
}

export function jsonl(rows) {
  return rows.map((row) => `${JSON.stringify(row)}\n`).join('');
}
