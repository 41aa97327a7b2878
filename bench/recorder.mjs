// Times a reading, import, log and report on generated inputs. Usage: npm run build && node bench/recorder.mjs [megabytes]
import { spawnSync } from 'node:child_process';
import {
  appendFileSync,
  closeSync,
  mkdirSync,
  mkdtempSync,
  openSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buildSync } from 'esbuild';

const LARGE_MB = Number(process.argv[2] ?? 1000);
const RECORDS = 100_000;
const repository = join(import.meta.dirname, '..');
const root = mkdtempSync(join(tmpdir(), 'tidemark-bench-'));
const report = (what, result) => console.log(`${what.padEnd(52)}${result}`);

try {
  const small = writeTranscript('small.jsonl', 1);
  const large = writeTranscript('large.jsonl', LARGE_MB);
  timeImport(large);
  await timeReadings(small, large);
  timeReview(large);
} finally {
  rmSync(root, { recursive: true });
}

function timeImport(path) {
  const peak = join(root, 'peak');
  const probe = join(root, 'probe.cjs');
  writeFileSync(
    probe,
    `process.on('exit', () => require('fs').writeFileSync(${JSON.stringify(peak)}, '' + process.resourceUsage().maxRSS))`,
  );
  const ms = time(1, () => tidemark(['import', path], 'imported', ['--require', probe]));
  const speed = statSync(path).size / 1e3 / ms;
  report(`import, ${LARGE_MB} MB`, `${speed.toFixed(0)} MB/s in ${(readFileSync(peak, 'utf8') / 1024).toFixed(0)} MB`);
}

async function timeReadings(...paths) {
  const outfile = join(root, 'occupancy.cjs');
  buildSync({
    entryPoints: [join(repository, 'src/transcript/occupancy.ts')],
    bundle: true,
    platform: 'node',
    outfile,
  });
  const { readOccupancy } = (await import(outfile)).default;
  for (const behind of ['', ', behind a 20 MB line']) {
    for (const path of paths) {
      const megabytes = (statSync(path).size / 1e6).toFixed(0);
      if (behind) appendFileSync(path, `${JSON.stringify({ type: 'api-request-blob', data: 'A'.repeat(20e6) })}\n`);
      report(`a reading, ${megabytes} MB${behind}`, `${time(101, () => readOccupancy(path).tokens).toFixed(2)} ms`);
    }
  }
}

/** One record in ten is a supervised handoff, written twice as the watcher does. */
function timeReview(transcript) {
  const lines = Array.from({ length: RECORDS }, (_, index) => {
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
  mkdirSync(join(root, 'long'));
  writeFileSync(join(root, 'long/flight.jsonl'), jsonl(lines.flat()));
  report('node -e 0', `${time(5, () => spawnSync(process.execPath, ['-e', '0'], { env: {} })).toFixed(0)} ms`);
  for (const command of ['log', 'log --json', 'log --limit 40', 'report', 'report --json']) {
    report(`${command}, ${RECORDS} records`, `${time(5, () => tidemark(command.split(' '), 'long')).toFixed(0)} ms`);
  }
}

/** Rows average 2.5 kB, about as in real transcripts, with a compaction every 150 requests. */
function writeTranscript(name, megabytes) {
  const path = join(root, name);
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
      { type: 'tool_use', id: `toolu_${request}`, name: 'Edit', input: { text: code.repeat(request % 20) } },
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
      row({ type: 'assistant', message: { id: `msg_${request}`, model: 'claude-opus-4-6', content, usage } }),
      row({ type: 'progress', data: { type: 'hook_progress', hookEvent: 'PostToolUse' } }),
      row({
        type: 'user',
        message: { content: [{ type: 'tool_result', content: output }] },
        toolUseResult: { output },
      }),
    ];
  };
  do appendFileSync(path, jsonl(Array.from({ length: 130 }, step).flat()));
  while (statSync(path).size < (megabytes - 0.5) * 1e6);
  return path;
}

function tidemark(args, state, nodeOptions = []) {
  const output = openSync(join(root, 'output'), 'w');
  const { status, stderr } = spawnSync(
    process.execPath,
    [...nodeOptions, join(repository, 'dist/cli/main.js'), ...args],
    {
      env: { HOME: root, TIDEMARK_HOME: join(root, state) },
      stdio: ['ignore', output, 'pipe'],
    },
  );
  closeSync(output);
  if (status !== 0) throw new Error(`tidemark ${args[0]} failed: ${stderr}`);
}

/** The median, in milliseconds. */
function time(runs, run) {
  const times = Array.from({ length: runs }, () => {
    const start = performance.now();
    run();
    return performance.now() - start;
  });
  return times.sort((a, b) => a - b)[runs >> 1];
}

function jsonl(rows) {
  return rows.map((row) => `${JSON.stringify(row)}\n`).join('');
}
