import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { readRecentHistory } from '../src/claude/transcript/history.ts';
import { carryBytes } from '../src/core/record/budget.ts';
import { selectRecord } from '../src/core/record/record.ts';
import { median } from '../src/lib/lists.ts';
import { until } from '../src/setup/rehearsal/until.ts';
import { jsonl } from '../test/support/flight.ts';
import { testStage } from '../test/support/stage.ts';
import { ready, superviseOn } from '../test/support/supervised.ts';
import { writeTranscript } from './generate.ts';
import { ms, show } from './measure.ts';
import { FOLDER, readCases, score, totals } from './record/cases.ts';

const MEGABYTES = Number(process.env.MEGABYTES ?? 1000);
const ROUNDS = 5;
const cases = existsSync(FOLDER) ? readCases(FOLDER) : [];
const results = [];

test('there are compactions to measure', () => {
  expect(
    cases.length,
    `Set TRANSCRIPTS to a folder of transcripts with compactions. ${FOLDER} has none.`,
  ).toBeGreaterThan(0);
});

// The ledger and the scripted summary hold no facts, so what the request knows came with the record.
test.each(cases)('$name, resumed in the real client and handed off', async (one) => {
  // These conversations are at their ceiling, where the client would compact before the agent could signal.
  const stage = await testStage({
    release: process.env.RELEASE,
    env: { DISABLE_AUTO_COMPACT: '1', TIDEMARK_SUMMARY: 'auto' },
  });
  const folder = join(stage.home, '.claude/projects', stage.project.replace(/[^a-zA-Z\d]/g, '-'));
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, `${one.session}.jsonl`), jsonl(one.rows));
  const run = await superviseOn(stage, { claude: ['--resume', one.session] });
  run.model.script('agent', ready({ task: 'Go on', next: 'Go on' }, 150_000));
  await run.say('Hand off');
  // Not always the second: the client repeats a request whose thinking blocks were refused, as these redacted ones are.
  const { text } = await until(
    'the first request afterwards',
    () => run.model.received('agent').find((request) => request.text.includes('<agent-notes>')),
    60_000,
  );

  // The published transcripts' thinking blocks have lost their signatures.
  const { refusals } = run.model;
  refusals.splice(0, Infinity, ...refusals.filter((refusal) => !refusal.includes('thinking')));

  if (process.env.SAVE) writeFileSync(join(process.env.SAVE, `${one.name}.txt`), text);
  const kept = score(text, one);
  if (process.env.MISSES)
    console.log(
      one.name,
      Object.values(kept).flatMap(({ lost }) => lost.map((one) => one.slice(0, 60))),
    );
  const built = await timeRecord(stage, stage.write('cut.jsonl', jsonl(one.rows)), one.session);
  results.push({ ...one, kept, ...built, summaries: run.model.received('compaction').length });
});

test(`behind a transcript of ${MEGABYTES} MB`, async () => {
  const stage = await testStage();
  const transcript = join(stage.root, 'large.jsonl');
  writeTranscript(transcript, MEGABYTES);
  const { buildMs } = await timeRecord(stage, transcript, 'large');
  show(`Reading and selecting the record, median of ${ROUNDS}`, [
    ['', 'Processor time'],
    [`Behind ${MEGABYTES} MB`, ms(buildMs)],
  ]);
});

afterAll(() => {
  if (results.length === 0) return;
  const row = (name: string, scores) => (scores.length > 0 ? [[name, ...totals(scores)]] : []);
  const kept = (wanted) => results.filter(wanted).map((result) => result.kept);
  show('What the first request after a compaction holds', [
    ['', ...Object.keys(results[0].kept)],
    ...row('The record, all', kept(Boolean)),
    ...row(
      'The record, transcripts that shaped the rules',
      kept(({ heldOut }) => !heldOut),
    ),
    ...row(
      'The record, transcripts held out',
      kept(({ heldOut }) => heldOut),
    ),
    ...row(
      "Claude Code's real summary alone",
      results.map((one) => score(one.summary, one)),
    ),
  ]);
  const spread = (key: string, unit = String) => {
    const values = results.map((result) => result[key]);
    return [unit(median(values)), unit(Math.max(...values))];
  };
  show(`Over ${results.length} compactions`, [
    ['', 'Median', 'Most'],
    ['Characters in the record', ...spread('length')],
    ['Reading and selecting it', ...spread('buildMs', ms)],
    ['Summary requests', ...spread('summaries')],
  ]);
});

/** Processor time in a running process, given the stored facts. */
async function timeRecord(stage, transcript: string, session: string) {
  const mechanical = JSON.parse((await stage.tidemark('ledger', 'extract', '--json', transcript)).stdout);
  let length = 0;
  const samples = Array.from({ length: ROUNDS }, () => {
    const before = process.cpuUsage();
    const histories = [{ session, events: readRecentHistory(transcript, 2).events }];
    length = selectRecord({ ledgers: { mechanical }, histories, maxBytes: carryBytes(16_000) }).length;
    const { user, system } = process.cpuUsage(before);
    return (user + system) / 1_000;
  });
  return { buildMs: median(samples), length };
}
