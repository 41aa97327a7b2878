import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { buildSync } from 'esbuild';
import { expect, onTestFinished, test, vi } from 'vitest';
import { recordCompaction, recordHandoff } from '../../src/recorder/record.ts';
import { until } from '../../src/rehearsal/until.ts';
import { readOccupancy } from '../../src/transcript/occupancy.ts';
import { launchBrowser } from '../support/browser.ts';
import { answer, boundary, jsonl, toolResult } from '../support/flight.ts';
import { RELEASES, testStage } from '../support/stage.ts';

const MARKUP = '<img src=x onerror="document.title=1"></dd><script>document.title=1</script>';
const ESCAPES = '\x1b]0;title\x07\x1b[2J';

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
  expect(log.stdout).toMatch(/tidemark +121k +40k +at a boundary +agent, 1m old +300ms +1m 2s +resumed/);
  expect(log.stdout).not.toContain('failed');
  expect(all.stdout).toContain('failed: overloaded');
  expect(report.stdout).toContain('resumed from its ledger in 1 of 1');
  expect(report.stdout.split('\n').length).toBeLessThanOrEqual(24);
  expect(all.stdout + report.stdout).not.toMatch(/[^\P{Cc}\n]/u);
  expect((await stage.tidemark('log', '--project', 'elsewhere')).stdout).toContain('No compactions match');

  expect((await stage.tidemark('report', '--html', transcript)).stderr).toContain('will not replace');
  expect(readFileSync(transcript, 'utf8')).toContain('compact_boundary');
});

test('the page stands alone in Chromium, readable in light and dark, with its text as text', async () => {
  const stage = await testStage();
  await recordHistory(stage);
  await stage.tidemark('report', '--html', 'report.html');
  const path = join(stage.project, 'report.html');
  expect(statSync(path).mode & 0o777).toBe(0o600);

  const browser = await launchBrowser(stage);
  onTestFinished(() => browser.close());
  for (const colorScheme of ['light', 'dark']) {
    const page = await browser.newPage({
      colorScheme,
      viewport: { width: colorScheme === 'dark' ? 390 : 1200, height: 800 },
    });
    const loaded = [];
    page.on('request', (request) => loaded.push(request.url())).on('console', (message) => loaded.push(message.text()));
    await page.goto(pathToFileURL(path).href);
    expect(loaded).toEqual([page.url()]);
    expect(await page.locator('img, script').count()).toBe(0);
    expect(await page.locator('.ledger dd').allTextContents()).toEqual([MARKUP, 'Run the tests', 'files 3']);
    expect(await page.locator('.ceiling text, .tier text').allTextContents()).toEqual([
      '167k ceiling',
      '150k now',
      '125k next boundary',
      '100k checkpoint',
    ]);

    const middle = (selector) =>
      page
        .locator(selector)
        .evaluate((node) => node.getBoundingClientRect().top + node.getBoundingClientRect().height / 2);
    const ceiling = await middle('.ceiling path');
    expect(await middle('.mark[data-trigger=auto] circle')).toBeCloseTo(ceiling, 0);
    expect(await middle('.mark[data-trigger=tidemark] circle')).toBeGreaterThan(ceiling + 20);
    const { text, background, overflow } = await page.evaluate(() => {
      const red = (colour) => Number(colour.match(/\d+/)[0]);
      const style = getComputedStyle(document.body);
      return {
        text: red(style.color),
        background: red(style.backgroundColor),
        overflow: document.documentElement.scrollWidth - innerWidth,
      };
    });
    expect(colorScheme === 'dark' ? text - background : background - text).toBeGreaterThan(180);
    expect(overflow).toBe(0);
  }
});

test('eight processes writing at once lose and mix nothing', async () => {
  const stage = await testStage();
  const outfile = join(stage.root, 'writer.cjs');
  const contents = `import { recordWait } from '../../src/recorder/record.ts';
    for (let n = 0; n < 200; n++) recordWait({ id: process.pid + '-' + n, at: n, session: 's', project: '/p', reason: 'r'.repeat(n * 50) });`;
  buildSync({ stdin: { contents, resolveDir: import.meta.dirname }, bundle: true, platform: 'node', outfile });
  await Promise.all(Array.from({ length: 8 }, () => stage.exec(process.execPath, [outfile])));
  const { stdout, stderr } = await stage.tidemark('log', '--all', '--json');
  expect([JSON.parse(stdout).length, stderr]).toEqual([1_600, '']);
});

/** An imported automatic compaction, a handoff that resumed and one that failed, with hostile text wherever it fits. */
async function recordHistory(stage) {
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
