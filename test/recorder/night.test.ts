import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { offsetBefore } from '../../src/claude/transcript/milestones.ts';
import { cellsOf, HOUR_MS, printable } from '../../src/lib/text.ts';
import { renderNight } from '../../src/recorder/html/page.ts';
import { reviewNight } from '../../src/recorder/night/gather.ts';
import { reviewText } from '../../src/recorder/night/terminal.ts';
import { paneCommand, quoteWord } from '../../src/recorder/night/way-there.ts';
import { appendRecords } from '../../src/session/flight-log/write.ts';
import { saveLedger } from '../../src/session/ledger/store.ts';
import { readCheckout } from '../../src/session/ledger/worktree.ts';
import { flightFolder, jsonl, prompt } from '../support/flight.ts';

const ago = (hours: number) => new Date(Date.now() - hours * HOUR_MS).toISOString();

async function endedConversation(fields: object) {
  const { root, save } = flightFolder();
  const transcript = save([prompt('Go', { timestamp: ago(2), gitBranch: 'tides' })]);
  const common = { session: 'one', project: root };
  await saveLedger({ ...common, transcript }, { task: 'Port', next: 'Test', ...fields });
  const stop = { kind: 'stop', ...common, cause: 'error', reason: 'an outage', tries: 1, endedBy: 'tidemark' };
  const compaction = { kind: 'compaction', ...common, transcript, trigger: 'tidemark', ledger: 'agent' };
  appendRecords([
    { ...stop, id: 'over', at: ago(30), lastedMs: HOUR_MS },
    { ...stop, id: 'straddles', at: ago(25), lastedMs: 3 * HOUR_MS },
    { ...compaction, id: 'new', at: ago(3) },
    { ...compaction, id: 'old', at: ago(900) },
    { ...compaction, id: 'imported', session: 'other', at: ago(1), imported: true },
  ]);
  return reviewNight();
}

test('only what falls in the period counts, wherever it lies in the flight log', async () => {
  const { conversations } = await endedConversation({});
  expect(conversations).toMatchObject([{ agent: 'ended', branch: 'tides', handoffs: 1, stops: [{ cause: 'error' }] }]);
  expect(conversations[0].lostMs / HOUR_MS).toBeCloseTo(2, 1);
});

test('the agent’s text stays text, and within the terminal’s width', async () => {
  const text = `<img src=x>\x1b]0;title\x07\x1b[2J\n\u202e${'潮汐表 '.repeat(40)}${'x'.repeat(200)}`;
  const night = await endedConversation({ task: text, done: [text], awaiting: [text] });
  for (const [width, all] of [
    [80, false],
    [120, true],
  ]) {
    const shown = reviewText(night, width, { all }).replace(/\p{Cc}\[\d+m/gu, '');
    expect(shown).toContain('<img src=x>');
    expect(printable(shown)).toBe(shown);
    expect(shown.split('\n').filter((line) => !line.includes('$ cd') && cellsOf(line) > width)).toEqual([]);
  }
  expect(renderNight(night).text).not.toContain('<img');
});

test.each(['/a b', "/it's", '/$(false)`false`;*', '/back\\slash', '/two\nlines\x1b[2J', '/潮  汐'])(
  '%j reaches the shell as one word',
  (word) => {
    const quoted = quoteWord(word);
    expect(quoted).not.toMatch(/\p{Cc}/u);
    expect(execFileSync('sh', ['-c', `printf %s ${quoted}`], { encoding: 'utf8' })).toBe(word);
  },
);

test('the way to a pane depends on where the person is', () => {
  const pane = { socket: '/a b/s', serverPid: 1, id: '%3' };
  expect(
    [{}, { TMUX: '/a b/s,1,0', TMUX_PANE: '%1' }, { TMUX: '/c,2,0', TMUX_PANE: '%1' }].map((env) =>
      paneCommand(pane, env),
    ),
  ).toEqual(["tmux -S '/a b/s' attach -t %3", 'tmux switch-client -t %3', "env -u TMUX tmux -S '/a b/s' attach -t %3"]);
});

test('a worktree goes by its repository’s name and its own branch', () => {
  const { root } = flightFolder();
  const git = (line: string) =>
    execFileSync('git', line.split(' '), { cwd: root, env: { PATH: process.env.PATH }, stdio: 'ignore' });
  git('init -b main app');
  git('-C app -c user.name=A -c user.email=a@example.com commit --allow-empty -m One');
  git('-C app worktree add -b fix/tides ../elsewhere');
  expect(readCheckout(join(root, 'elsewhere/src'))).toEqual({ repository: 'app', branch: 'fix/tides' });
  expect(readCheckout(join(root, 'app'))).toEqual({ repository: 'app', branch: 'main' });
});

test('a long transcript is entered shortly before a time, never after it', () => {
  const rows = Array.from({ length: 2_000 }, () => prompt('x'.repeat(1_000)));
  const offset = offsetBefore(flightFolder().save(rows), Date.parse(rows[1_500].timestamp));
  const exact = jsonl(rows.slice(0, 1_500)).length;
  expect(offset).toBeLessThanOrEqual(exact);
  expect(offset).toBeGreaterThan(exact - 300_000);
});
