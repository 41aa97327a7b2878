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
import { jsonl, time, writeTranscript } from './support.mjs';

const LARGE_MB = Number(process.argv[2] ?? 1000);
const RECORDS = 100_000;
const repository = join(import.meta.dirname, '..');
const root = mkdtempSync(join(tmpdir(), 'tidemark-bench-'));
const report = (what, result) => console.log(`${what.padEnd(52)}${result}`);

try {
  const small = writeTranscript(join(root, 'small.jsonl'), 1);
  const large = writeTranscript(join(root, 'large.jsonl'), LARGE_MB);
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
