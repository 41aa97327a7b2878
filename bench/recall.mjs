// Times recall and context on generated transcripts. Usage: npm run build && node bench/recall.mjs [megabytes...]
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { time, writeTranscript } from './support.mjs';

const SIZES_MB = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [10, 100, 1000];
const root = mkdtempSync(join(tmpdir(), 'tidemark-bench-'));
const node = (...args) => execFileSync(process.execPath, args, { env: { HOME: root }, encoding: 'utf8' });

try {
  const results = {};
  for (const megabytes of SIZES_MB) {
    const transcript = writeTranscript(join(root, 'transcript.jsonl'), megabytes);
    for (const [name, run] of Object.entries(casesFor(transcript))) {
      results[name] = { ...results[name], [`${megabytes} MB`]: Math.round(time(5, run)) };
    }
    rmSync(transcript);
  }
  console.log('Milliseconds, the median of 5 runs with the file in the page cache');
  console.table(results);
} finally {
  rmSync(root, { recursive: true });
}

function casesFor(transcript) {
  const cli = join(import.meta.dirname, '../dist/cli/main.js');
  const command =
    (expected, ...args) =>
    () => {
      const output = node(cli, ...args, '--transcript', transcript);
      if (!expected.test(output)) throw new Error(`tidemark ${args.join(' ')} printed:\n${output}`);
      return output;
    };
  const turns = command(/ticket-/, 'recall');
  const [recent] = /ticket-\d+\./.exec(turns());
  return {
    'node -e 0': () => node('-e', '0'),
    context: command(/\.go /, 'context'),
    'recall: a page of turns': turns,
    'recall: a page from the very start': command(/ticket-1\./, 'recall', '--at', 'file.0'),
    'recall: a common word': command(/Errorf/, 'recall', 'errorf'),
    'recall: a recent word, said once': command(new RegExp(recent), 'recall', recent),
    'recall: a word never said': command(/Nothing matches|have not been looked at/, 'recall', 'barnacle'),
  };
}
