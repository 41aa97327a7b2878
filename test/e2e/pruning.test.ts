import '../../src/entries/features.ts';
import { existsSync, lutimesSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { pruneIfDue } from '../../src/session/prune.ts';
import { until } from '../../src/setup/rehearsal/until.ts';
import { restoreFormat1, STORED } from '../support/format-1.ts';
import { scratchFolder, writeUnder } from '../support/scratch.ts';
import { testStage } from '../support/stage.ts';
import { superviseOn } from '../support/supervised.ts';

const STATE = 'home/.local/state/tidemark';
const OTHER_SESSION = '00000000-0000-4000-8000-000000000000';

function age(folder: string) {
  const longAgo = new Date(Date.now() - 40 * 86_400_000);
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    if (entry.isDirectory()) age(join(folder, entry.name));
    lutimesSync(join(folder, entry.name), longAgo, longAgo);
  }
}

test('in a folder that is in use, a launch prunes Tidemark’s old files and harms no other', async () => {
  const stage = await testStage();
  const state = stage.stateDir;
  stage.env.TIDEMARK_HOME = state;
  const stored = restoreFormat1(stage.root);
  expect((await stage.tidemark('finish', STORED.token)).exitCode).toBe(0);

  const gone = [
    ...stored.filter((path) => /\/(clients|conversations|handoffs|tasks)\//.test(path)),

    join(state, 'clients', STORED.client),
  ];
  const theirs = [
    ...['plugins/installed_plugins.json', 'tasks/todo.md', 'clients/acme/contract.txt', 'clients/2024-acme/bill.json'],
    ...['tasks/next-week/journal.jsonl', 'handoffs/team-plan.json', 'compiled/app.js.min.v2.1', 'pruned'],
    ...[`conversations/${OTHER_SESSION}/ledger.md`, `conversations/${STORED.session}/mine.json`, 'claude-version.json'],
  ].map((name) => stage.write(`${STATE}/${name}`, '{"mine":true}'));
  const outside = stage.write('elsewhere/journal.jsonl', '{"format":1,"tag":"1.1"}');
  symlinkSync(join(outside, '..'), join(state, 'clients/1-0'));
  age(state);
  age(join(outside, '..'));

  const { statusIs } = await superviseOn(stage);
  await until('the pruning', () => gone.every((path) => !existsSync(path)));
  for (const path of theirs) expect(readFileSync(path, 'utf8'), path).toBe('{"mine":true}');
  expect([outside, join(state, 'flight.jsonl')].map(existsSync)).toEqual([true, true]);
  await statusIs({ server: 'running' });

  const page = stage.write('project/index.html', '<title>Mine</title>');
  expect((await stage.tidemark('report', '--html', page)).stderr).toContain('will not replace');
  for (const _ of ['new', 'again']) expect((await stage.tidemark('report', '--html', 'report.html')).exitCode).toBe(0);
});

test('an unfinished task keeps its line of work, and a mistake in the config keeps everything', async () => {
  const root = scratchFolder();
  const state = join(root, STATE);
  vi.stubEnv('TIDEMARK_HOME', state);
  const stored = restoreFormat1(root);
  const lineage = { format: 1, predecessors: [{ session: OTHER_SESSION }] };
  writeUnder(state, `conversations/${STORED.session}/lineage.json`, lineage);
  stored.push(writeUnder(state, `conversations/${OTHER_SESSION}/notes.json`, { format: 1, notes: [] }));
  age(state);
  stored.push(writeUnder(state, 'handoffs/0000-0000.json', { format: 1, token: '0000-0000' }));
  const missing = () => stored.filter((path) => !existsSync(path)).map((path) => path.slice(state.length + 1));

  const config = writeUnder(state, 'config.json', { retentionDay: 365 });
  await pruneIfDue();
  expect(missing()).toEqual([]);

  for (const path of [config, join(state, 'pruned')]) rmSync(path);
  await pruneIfDue();
  expect(missing()).toEqual([
    `clients/${STORED.client}/journal.jsonl`,
    `clients/${STORED.client}/snapshot.json`,
    `handoffs/${STORED.firstToken}.json`,
  ]);
});
