// How much of a conversation the mechanical ledger keeps at each real compaction, beside Claude Code's own summary.
// Usage: npm run build && node bench/retention/run.mjs FOLDER_OF_TRANSCRIPTS [--misses]
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { blocksOf, textOf, truthOf } from './truth.mjs';

const [folder, flag] = process.argv.slice(2);
if (!folder) {
  console.error('Usage: node bench/retention/run.mjs FOLDER_OF_TRANSCRIPTS [--misses]');
  process.exit(2);
}
const cli = join(import.meta.dirname, '../../dist/cli/main.js');
const home = mkdtempSync(join(tmpdir(), 'tidemark-retention-'));
const isBoundary = (row) => row.subtype === 'compact_boundary' && !row.isSidechain;
const scores = { 'mechanical ledger': [], "Claude Code's summary": [], 'ledger, whole file as one context': [] };

try {
  for (const name of readdirSync(folder, { recursive: true }).filter((file) => /(?<!agent-\w+)\.jsonl$/.test(file))) {
    const rows = readFileSync(join(folder, name), 'utf8').split('\n').flatMap(parse);
    const project = rows.find((row) => row.cwd)?.cwd;
    let start = 0;
    for (const [index, row] of rows.entries()) {
      if (!isBoundary(row)) continue;
      const truth = { ...truthOf(rows.slice(start, index)), project };
      const summary = rows.slice(index).find(({ isCompactSummary }) => isCompactSummary);
      scores['mechanical ledger'].push(score(extract(rows.slice(0, index)), truth, flag && name));
      scores["Claude Code's summary"].push(score(textOf(blocksOf(summary?.message.content)), truth));
      start = index;
    }
    // A harder case from the same data: two or three contexts' worth of prompts and edits in one budget.
    const merged = rows.filter((row) => !isBoundary(row));
    if (start > 0)
      scores['ledger, whole file as one context'].push(
        score(extract(merged), { ...truthOf(merged), project }, flag && name),
      );
  }
} finally {
  rmSync(home, { recursive: true });
}
console.table(Object.fromEntries(Object.entries(scores).map(([label, cases]) => [label, summarise(cases)])));

function parse(line) {
  try {
    return JSON.parse(line);
  } catch {
    return [];
  }
}

function extract(rows) {
  const transcript = join(home, 'cut.jsonl');
  writeFileSync(transcript, rows.map((row) => `${JSON.stringify(row)}\n`).join(''));
  const options = { encoding: 'utf8', env: { HOME: home, PATH: process.env.PATH } };
  return execFileSync(process.execPath, [cli, 'ledger', 'extract', transcript], options).trimEnd();
}

/** A prompt counts if its first 200 characters are there, white space aside; a path, if it is there from the project down. */
function score(text, { prompts, paths, project }, reportAs) {
  const squeeze = (words) => words.replace(/\s+/g, ' ').trim();
  const lostPrompts = prompts.filter((prompt) => !squeeze(text).includes(squeeze(prompt.trim().slice(0, 200))));
  const unfolded = text.replace(/^(.*\/)\{(.*)\}$/gm, (_, dir, names) => dir + names.replaceAll(', ', ` ${dir}`));
  const lostPaths = paths.filter((path) => !unfolded.includes(path.replace(`${project}/`, '')));
  for (const lost of reportAs ? [...lostPrompts, ...lostPaths] : []) {
    console.error(`${reportAs}: ${JSON.stringify(lost.slice(0, 200))}`);
  }
  return {
    prompts: [prompts.length, lostPrompts.length],
    paths: [paths.length, lostPaths.length],
    length: text.length,
  };
}

function summarise(cases) {
  const kept = (key) => {
    const [all, lost] = [0, 1].map((column) => cases.reduce((sum, one) => sum + one[key][column], 0));
    return `${all - lost}/${all} (${(100 * (1 - lost / (all || 1))).toFixed(1)}%)`;
  };
  const lengths = cases.map(({ length }) => length).sort((a, b) => a - b);
  const sizes = { 'median chars': lengths[lengths.length >> 1], 'max chars': lengths.at(-1) };
  return { cases: cases.length, 'prompt openings': kept('prompts'), 'edited paths': kept('paths'), ...sizes };
}
