import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { expect, test } from 'vitest';
import { readOccupancy } from '../../src/claude/transcript/usage.ts';
import { until } from '../../src/setup/rehearsal/until.ts';
import { recordHistory } from '../support/recorded-history.ts';
import { RELEASES, testStage } from '../support/stage.ts';

test.each(RELEASES)(
  "reads the %s client's own transcript: occupancy, then both kinds of compaction",
  async (release) => {
    const stage = await testStage({ release, env: { CLAUDE_CODE_AUTO_COMPACT_WINDOW: '200000' } });
    const print = (tokens, command) => ({ tools: [{ name: 'Bash', input: { command } }], tokens });
    const claude = async (...args) => {
      const result = await stage.exec(stage.env.TIDEMARK_CLAUDE, ['--allowedTools=Bash', '-p', ...args], { input: '' });
      expect(result.exitCode, result.stderr).toBe(0);
    };
    const projects = join(stage.home, '.claude/projects');
    const transcript = () =>
      join(
        projects,
        readdirSync(projects, { recursive: true }).find((name) => name.endsWith('.jsonl')),
      );

    let duringTurn = { tokens: 0, measuredTokens: 0 };
    stage.model.script(
      'agent',
      print(100_000, 'yes abc | head -c 20000'),
      async () => {
        duringTurn = await until('the tool result in the transcript', () => {
          const reading =
            readdirSync(projects, { recursive: true }).some((name) => name.endsWith('.jsonl')) &&
            readOccupancy(transcript());
          return reading?.tokens > 104_000 && reading;
        });
        return print(175_000, 'true');
      },
      { text: 'Done.', tokens: 45_000 },
    );
    await claude('start');
    expect(duringTurn.measuredTokens).toBe(100_000);
    expect(duringTurn.tokens).toBeLessThan(110_000);
    expect(readOccupancy(transcript())).toMatchObject({
      measuredTokens: 45_000,
      version: expect.stringMatching(/^2\.1\./),
    });

    await claude('--continue', '/compact');
    expect(readOccupancy(transcript())).toBeUndefined();
    await claude('--continue', '--fork-session', 'go on');

    expect((await stage.tidemark('import')).stdout).toContain('Imported 2 compactions from 2 transcripts');
    const known = { project: stage.project, model: expect.stringMatching(/^claude-/), postTokens: expect.any(Number) };
    const log = JSON.parse((await stage.tidemark('log', '--json')).stdout);
    expect(log).toMatchObject([
      { ...known, trigger: 'auto', midTask: true, tool: 'Bash' },
      { ...known, trigger: 'manual', midTask: false },
    ]);
    expect(log.map(({ preTokens }) => Math.round(preTokens / 5_000) * 5_000)).toEqual([175_000, 45_000]);
  },
);

test('log, report and import say what is wrong, and text from a transcript stays text in a terminal', async () => {
  const stage = await testStage();
  expect((await stage.tidemark('log', '--json')).stdout).toBe('[]');
  expect(JSON.parse((await stage.tidemark('report', '--json')).stdout).ceilings).toEqual([]);
  expect((await stage.tidemark('report')).stdout).toContain('`tidemark import`');
  expect(await stage.tidemark('import')).toMatchObject({
    exitCode: 0,
    stdout: expect.stringContaining('No transcripts'),
  });
  expect(await stage.tidemark('import', 'typo')).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('typo does not exist'),
  });
  expect(await stage.tidemark('log', '--since', 'soon')).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('It takes a date'),
  });

  const transcript = await recordHistory(stage);
  const [log, all, report] = await Promise.all([
    stage.tidemark('log'),
    stage.tidemark('log', '--all'),
    stage.tidemark('report'),
  ]);
  expect(log.stdout).toMatch(/auto +167k +50k +mid-task: Edit/);
  expect(log.stdout).toMatch(/tidemark +121k +40k +at a boundary +agent, 1m old +ran +300ms +1m 2s +resumed/);
  expect(log.stdout).not.toContain('failed');
  expect(all.stdout).toContain('failed: overloaded');
  expect(report.stdout).toContain('resumed from its ledger in 1 of 1');
  expect(report.stdout.split('\n').length).toBeLessThanOrEqual(24);
  expect(all.stdout + report.stdout).not.toMatch(/[^\P{Cc}\n]/u);
  expect((await stage.tidemark('log', '--project', 'elsewhere')).stdout).toContain('No compactions match');

  expect((await stage.tidemark('report', '--html', transcript)).stderr).toContain('will not replace');
  expect(readFileSync(transcript, 'utf8')).toContain('compact_boundary');
});

test('eight processes writing at once lose and mix nothing', async () => {
  const stage = await testStage();
  const outfile = join(stage.root, 'writer.mjs');
  const contents = `import { appendRecords } from '../../src/session/flight-log/write.ts';
    for (let n = 0; n < 200; n++) appendRecords([{ kind: 'wait', id: process.pid + '-' + n, at: new Date(n).toISOString(), session: 's', project: '/p', reason: 'r'.repeat(n * 50) }]);`;
  buildSync({
    stdin: { contents, resolveDir: import.meta.dirname },
    bundle: true,
    platform: 'node',
    format: 'esm',
    outfile,
  });
  await Promise.all(Array.from({ length: 8 }, () => stage.exec(process.execPath, [outfile])));
  const { stdout, stderr } = await stage.tidemark('log', '--all', '--json');
  expect([JSON.parse(stdout).length, stderr]).toEqual([1_600, '']);
});
