import { join } from 'node:path';
import { expect, test } from 'vitest';
import { saveKickoff } from '../../../src/features/tasks/kickoff.ts';
import { finishByCode, finishOwnTask, loadHandoff, unfinishedTasks } from '../../../src/features/tasks/load.ts';
import {
  fileLedger,
  findHandoff,
  markDelivered,
  membershipOf,
  TaskJournal,
} from '../../../src/features/tasks/tasks.ts';
import { emit } from '../../../src/session/feature.ts';
import '../../../src/entries/features.ts';
import { isHistory } from '../../../src/core/ledger/fields.ts';
import { openClient } from '../../../src/session/journal.ts';
import { rehydrate } from '../../../src/session/ledger/rehydrate.ts';
import { saveLedger } from '../../../src/session/ledger/store.ts';
import { FakeConversation, scratchHome } from '../../session/ledger/conversation.ts';

const save = async (conversation: FakeConversation, next: string, more = {}) => {
  const remarks = fileLedger({
    ledger: await saveLedger(conversation, { task: `Task of ${conversation.session}`, next, ...more }),
  });
  return { token: membershipOf(conversation.session)?.token, told: remarks.join(' ') };
};

function conversations() {
  const root = scratchHome();
  return ['one', 'two'].map((session) => new FakeConversation(root, session));
}

test('a load code is revised in place until it is delivered, and never after', async () => {
  const [one] = conversations();
  const { token } = await save(one, 'first');
  expect((await save(one, 'second')).token).toBe(token);
  markDelivered('one');
  const revised = (await save(one, 'third')).token;
  expect([token, revised].map((each) => findHandoff(each).ledger.fields.next)).toEqual(['second', 'third']);
  expect(unfinishedTasks()).toMatchObject([{ token: revised }]);
});

test('of two claims made against the same holder, only the first wins', async () => {
  const [one] = conversations();
  const { task } = findHandoff((await save(one, 'n')).token);
  const claim = (session: string) => new TaskJournal(task).accepts({ type: 'claimed', session, from: 'one' });
  expect([claim('two'), claim('three')]).toEqual([true, false]);
});

test('a conversation that comes back to a task held by another keeps its ledger, under a task of its own', async () => {
  const [one, two] = conversations();
  const { token } = await save(one, 'first');
  const { session, transcript, project } = two;
  openClient(process.pid).dispatch({ type: 'moved', conversation: { session, transcript, project } });
  await loadHandoff(two, token);
  expect(() => finishOwnTask('one')).toThrow('held by the running conversation two');
  expect((await save(one, 'second')).told).toContain('The running conversation two');
  expect(unfinishedTasks().map((task) => task.session)).toEqual(expect.arrayContaining(['one', 'two']));
});

test('a conversation that comes back cannot replace or finish the later work of one that has gone', async () => {
  const [one, two] = conversations();
  await loadHandoff(two, (await save(one, 'first')).token);
  const laterCode = (await save(two, 'later')).token;
  expect(() => finishOwnTask('one')).toThrow(`tidemark finish ${laterCode}`);
  expect((await save(one, 'stale')).told).toContain(`its later ledger is handoff ${laterCode}`);
  expect(unfinishedTasks().map(({ token }) => token)).toContain(laterCode);
});

test("a compaction after the day's end does not use the ledger up", async () => {
  const [one, two] = conversations();
  one.user('Port the tables');
  const { token } = await save(one, 'the next step');
  saveKickoff(one);
  one.compact();
  expect(isHistory((await rehydrate(one)).ledgers)).toBe(true);
  expect(await loadHandoff(two, token)).toContain('\nnext: the next step');
});

test("loading keeps the conversation's own prompts and task, and fits the budget", async () => {
  const [one, two] = conversations();
  one.user('Port the tables');
  const { token } = await save(one, 'n', {
    done: Array.from({ length: 500 }, (_, at) => `${at} ${'step '.repeat(20)}`),
  });
  two.user('Never push');
  const own = await save(two, 'other');
  await rehydrate(two);
  const text = await loadHandoff(two, token);
  expect(text.length).toBeLessThanOrEqual(48_000);
  expect(text).toContain(`stays unfinished, as handoff ${own.token}`);
  expect((await rehydrate(two)).text).toMatch(/History: .*Task of one.*Port the tables.*Never push/s);
});

test('a conversation that loads its own ledger does not use it up', async () => {
  const [one, two] = conversations();
  const { token } = await save(one, 'the next step');
  await loadHandoff(one, token);
  expect(await loadHandoff(two, token)).toContain('\nnext: the next step');
});

test('a receipt stands for the next conversation, but not in another folder', async () => {
  const [one, two] = conversations();
  one.bash('make check');
  const { token } = await save(one, 'n', { verify: ['make check'] });
  expect(await loadHandoff(two, token)).toContain('make check: STANDS');
  const elsewhere = await loadHandoff({ ...two, session: 'three', project: join(two.project, 'other') }, token);
  expect(elsewhere).toContain('rerun every check here');
  expect(elsewhere).not.toContain('Receipts');
});

test('a finished task is not taken up again after a compaction, and the next ledger begins another', async () => {
  const [one] = conversations();
  const { token } = await save(one, 'first');
  finishByCode(token);
  expect(unfinishedTasks()).toEqual([]);
  expect((await emit('ledgerNotes', { conversation: one, from: one.session, ledgers: {} })).flat()).toEqual([
    expect.stringContaining('marked finished'),
  ]);
  const next = await save(one, 'second');
  expect(findHandoff(next.token).task).not.toBe(findHandoff(token).task);
  expect((await emit('ledgerNotes', { conversation: one, from: one.session, ledgers: {} })).flat()).toEqual([]);
});
