import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { flightLogPath } from '../../src/lib/paths.ts';
import { importTranscripts } from '../../src/recorder/import.ts';
import { readFlightLog } from '../../src/session/flight-log/read.ts';
import { answer, boundary, flightFolder, jsonl, toolResult } from '../support/flight.ts';

const cycle = () => [answer(160_000, { tool: 'Edit' }), toolResult(), boundary('auto', 167_000), answer(50_000)];
const fork = (rows, sessionId) =>
  rows.map((row) => ({
    ...row,
    sessionId,
    uuid: `${sessionId}-${row.uuid}`,
    forkedFrom: { sessionId: row.sessionId, messageUuid: row.uuid },
  }));

test.each(['first', 'last'])(
  'counts a compaction once across copies, forks and replays, the original coming %s',
  (order) => {
    const { save } = flightFolder();
    const rows = cycle();
    const paths = [
      save([...rows, ...rows], 'original.jsonl'),
      save(`\ufeff${jsonl(rows).replaceAll('\n', '\r\n')}`, 'copy.jsonl'),
      save(rows.slice(2), 'tail.jsonl'),
      save([...fork(rows, 'two'), ...cycle()], 'fork.jsonl'),
      save(fork(fork(rows, 'two'), 'three'), 'fork-of-fork.jsonl'),
    ];
    const results = (order === 'first' ? paths : paths.toReversed()).map((path) => importTranscripts([path]));
    expect(results.reduce((total, { added }) => total + added, 0)).toBe(2);
    expect(readFlightLog().records).toMatchObject(Array(2).fill({ tool: 'Edit', postTokens: 50_000 }));

    const log = readFileSync(flightLogPath(), 'utf8');
    expect(importTranscripts(paths)).toMatchObject({ added: 0, damagedLines: 0 });
    expect(readFileSync(flightLogPath(), 'utf8')).toBe(log);
  },
);

test("searches folders through loops and dead links, leaving out subagents' transcripts", () => {
  const { root, save } = flightFolder();
  const main = save(cycle(), 'projects/app/main.jsonl');
  for (const name of ['main/subagents/a1.jsonl', 'agent-a1b2c3.jsonl', 'notes.txt'])
    save(cycle(), `projects/app/${name}`);
  symlinkSync(join(root, 'projects'), join(root, 'projects/app/loop'));
  symlinkSync(join(root, 'gone'), join(root, 'projects/app/dead.jsonl'));
  expect(importTranscripts([join(root, 'projects'), main])).toMatchObject({ transcripts: 1, added: 1, unreadable: [] });
});
