import { appendFileSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { flightLogPath } from '../../src/lib/paths.ts';
import { filterRecords, parseTime } from '../../src/recorder/filter.ts';
import { importTranscripts } from '../../src/recorder/import.ts';
import { readFlightLog } from '../../src/session/flight-log/read.ts';
import { readCeilingSamples } from '../../src/session/flight-log/samples.ts';
import { recordCompaction, recordHeadroom } from '../../src/session/flight-log/write.ts';
import { answer, boundary, flightFolder, jsonl, recordHandoff, recordWait, toolResult } from '../support/flight.ts';

const WHERE = { session: 'one', project: '/code/app' };

function landed(trigger = 'manual', preTokens = 121_000) {
  const rows = [answer(120_000, { tool: 'Bash' }), toolResult(), boundary(trigger, preTokens)];
  const transcript = flightFolder().save(rows);
  return { ...WHERE, transcript, boundaryUuid: rows[2].uuid, byTidemark: true, ledger: 'agent' };
}

test('records of one boundary merge: later fields win, and an import only fills gaps', () => {
  const compaction = landed();
  importTranscripts([compaction.transcript]);
  recordCompaction({
    ...compaction,
    ledgerAgeMs: 900,
    handoff: { id: 'h', waitedMs: 5, outcome: 'stalled', reason: 'draft' },
  });
  recordCompaction({ ...compaction, handoff: { id: 'h', waitedMs: 5, tookMs: 70, outcome: 'resumed' } });
  appendFileSync(compaction.transcript, jsonl([answer(40_000)]));
  expect(importTranscripts([compaction.transcript])).toMatchObject({ added: 0, alreadyRecorded: 1 });

  const { records } = readFlightLog();
  expect(records).toMatchObject([
    {
      trigger: 'tidemark',
      midTask: false,
      ledger: 'agent',
      ledgerAgeMs: 900,
      preTokens: 121_000,
      postTokens: 40_000,
      imported: undefined,
    },
  ]);
  expect(records[0].handoff).toEqual({ id: 'h', waitedMs: 5, tookMs: 70, outcome: 'resumed' });
  expect(statSync(flightLogPath()).mode & 0o777).toBe(0o600);
});

test("the client's own compaction stays automatic when it overtakes a handoff", () => {
  recordCompaction(landed('auto'));
  expect(readFlightLog().records).toMatchObject([{ trigger: 'auto', midTask: true, tool: 'Bash' }]);
});

test('a compaction whose transcript is gone is still recorded', () => {
  const compaction = landed();
  rmSync(compaction.transcript);
  recordCompaction(compaction);
  expect(readFlightLog().records).toMatchObject([{ id: compaction.boundaryUuid, trigger: 'tidemark' }]);
});

test('a torn line costs only itself; waits and handoffs are read once each, in time order', () => {
  flightFolder();
  const handoff = { ...WHERE, id: 'h', at: 9_000, via: 'compact', outcome: 'cancelled', waitedMs: 8_000 };
  recordHandoff(handoff);
  appendFileSync(flightLogPath(), '{"level":30,"format":1,"ki');
  expect(readFlightLog().damagedLines).toBe(0);
  recordWait({ ...WHERE, id: 'h', at: 1_000, reason: 'draft' });
  recordWait({ ...WHERE, id: 'h', at: 2_000, reason: 'dialog' });
  recordWait({ ...WHERE, id: 'h', at: 3_000, reason: 'draft' });
  recordHandoff(handoff);
  expect(readFlightLog()).toMatchObject({
    damagedLines: 1,
    records: [{ reason: 'draft' }, { reason: 'dialog' }, { outcome: 'cancelled' }],
  });
});

test('a newer format is refused by name and left as it is', () => {
  const compaction = landed();
  recordCompaction(compaction);
  writeFileSync(flightLogPath(), '{"format":2}\n');
  expect(() => importTranscripts([compaction.transcript])).toThrow(/format 2, from a newer Tidemark/);
  expect(readFileSync(flightLogPath(), 'utf8')).toBe('{"format":2}\n');
});

test('ceiling samples follow the log as it grows, is read by a new process and is replaced', async () => {
  const compaction = landed('auto', 167_000);
  expect(readCeilingSamples()).toEqual([]);
  recordCompaction({ ...compaction, contextWindow: 200_000, settings: 'percent=99' });
  const first = readCeilingSamples();
  expect(readCeilingSamples()).toBe(first);

  appendFileSync(compaction.transcript, jsonl([answer(40_000), boundary('manual', 41_000)]));
  importTranscripts([compaction.transcript]);
  recordHeadroom({ ...WHERE, tokens: 180_000 });
  const expected = [
    { tokens: 167_000, contextWindow: 200_000, settings: 'percent=99' },
    { tokens: 180_000, passed: true },
  ];
  expect(readCeilingSamples()).toMatchObject(expected);
  vi.resetModules();
  expect((await import('../../src/session/flight-log/samples.ts')).readCeilingSamples()).toMatchObject(expected);

  rmSync(flightLogPath());
  recordHeadroom({ ...WHERE, tokens: 190_000 });
  expect(readCeilingSamples()).toMatchObject([{ tokens: 190_000 }]);
});

test('filters by folder, folder name, start of an id and local date', () => {
  vi.stubEnv('TZ', 'Asia/Tokyo');
  onTestFinished(() => void vi.unstubAllEnvs());
  const records = [
    { id: 'a', at: '2026-02-02T14:59:00.000Z', session: 'abc', project: '/code/app' },
    { id: 'b', at: '2026-02-02T15:00:00.000Z', session: 'abd', project: '/code/app/web' },
    { id: 'c', at: '2026-02-03T15:00:00.000Z', session: 'xyz', project: '/code/apple' },
  ];
  const ids = (filter) =>
    filterRecords(records, filter)
      .map(({ id }) => id)
      .join('');
  expect([{ project: '/code/app/' }, { project: 'apple' }, { project: '/' }, { session: 'ab' }].map(ids)).toEqual([
    'ab',
    'c',
    'abc',
    'ab',
  ]);
  expect(ids({ since: parseTime('2026-02-03', 'start'), until: parseTime('2026-02-03', 'end') })).toBe('b');
  expect(parseTime('2h', 'start', 7_200_000)).toBe('1970-01-01T00:00:00.000Z');
  for (const text of ['2026-02-30', '2026-02-03 25:00', '3', 'soon']) expect(parseTime(text, 'start')).toBeUndefined();
});
