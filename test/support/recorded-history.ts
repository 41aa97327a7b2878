import { expect, vi } from 'vitest';
import { recordCompaction } from '../../src/session/flight-log/write.ts';
import { answer, boundary, jsonl, recordHandoff, toolResult } from './flight.ts';

export const MARKUP = '<img src=x onerror="document.title=1"></dd><script>document.title=1</script>';
export const ESCAPES = '\x1b]0;title\x07\x1b[2J';

/** An imported automatic compaction, a handoff that resumed and one that failed, with hostile text wherever it fits. */
export async function recordHistory(stage) {
  const where = { session: 'one', project: `/code/${ESCAPES}<img src=x>` };
  const message = { model: `opus${ESCAPES}<img src=x>` };
  const rows = [
    answer(30_000),
    answer(160_000, { tool: `Edit${ESCAPES}`, message }),
    toolResult(),
    boundary('auto', 167_000, { cwd: where.project }),
    answer(50_000),
    answer(120_000, { message }),
    boundary('manual', 121_000),
    answer(40_000),
  ];
  const transcript = stage.write('one.jsonl', jsonl([...rows, 'damaged']));
  expect((await stage.tidemark('import', transcript)).stdout).toContain('Skipped 1 damaged line');
  vi.stubEnv('TIDEMARK_HOME', stage.stateDir);
  recordCompaction({
    ...where,
    transcript,
    boundaryUuid: rows[6].uuid,
    byTidemark: true,
    ledger: 'agent',
    ledgerAgeMs: 60_000,
    ledgerHeld: { task: MARKUP, next: 'Run the tests', counts: { files: 3, errors: 0 } },
    handoff: { id: 'first', waitedMs: 300, tookMs: 62_000, outcome: 'resumed' },
  });
  recordHandoff({
    ...where,
    id: 'second',
    at: Date.now(),
    via: 'compact',
    outcome: 'failed',
    reason: `overloaded${ESCAPES}`,
    waitedMs: 9,
  });
  vi.unstubAllEnvs();
  return transcript;
}
