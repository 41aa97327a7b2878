import { test } from 'vitest';
import { testStage } from '../test/support/stage.ts';
import { flightLog } from './generate.ts';
import { command, timeProcesses } from './measure.ts';

const ROUNDS = Number(process.env.ROUNDS ?? 5);
const RECORDS = (process.env.RECORDS ?? '100,100000').split(',').map(Number);
const COMMANDS = ['log', 'log --json', 'log --limit 40', 'report', 'report --json'];

test.each(RECORDS)('a flight log of %d records', async (records) => {
  const stage = await testStage();
  stage.write('home/.local/state/tidemark/flight.jsonl', flightLog(records, stage.write('transcript.jsonl', '')));
  const cases = COMMANDS.map((line) => [line, command(stage, line.split(' '), /2\.1\.\d|project-\d/)]);
  await timeProcesses(stage, `${records} records`, ROUNDS, Object.fromEntries(cases));
});
