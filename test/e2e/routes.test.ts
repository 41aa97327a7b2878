import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { identify } from '../../src/lib/process.ts';
import type { Stage } from '../../src/setup/rehearsal/stage.ts';
import { until } from '../../src/setup/rehearsal/until.ts';
import { holdModHelper, holdPrompts, movableClock } from '../support/interference.ts';
import { journalEvents } from '../support/journal.ts';
import { KEYS } from '../support/person.ts';
import { writeMod } from '../support/stage.ts';
import { bash, gate, LEDGER, ready, restored, supervise, superviseOn } from '../support/supervised.ts';
import { inTerminal, routesOf, stageWithMod, WITH_MOD } from '../support/terminal.ts';

const FRAMED = 'The tidemark plugin sent a message:\n[tidemark] Handoff done.';
const REFUSED = { error: { status: 400, type: 'invalid_request_error', message: 'Not today' } };
const listenerOf = (client) =>
  journalEvents(client, 'started').findLast(({ helper }) => helper === 'listener').process.pid;

describe('in a pane', () => {
  test('a free box is typed into, and the mod goes round a draft and a screen that is not recognised', async () => {
    const client = await supervise({ env: WITH_MOD });
    const { model, say, draft, box, send, sees, request, ends, pastes } = client;
    model.script('agent', ready({}, 60_000));
    await say('Go');
    await request('agent', 2);
    await ends('resumed');
    expect(routesOf(client)).toEqual(['pane', 'pane']);

    const drafted = gate(ready({ next: 'Mind the draft' }, 90_000));
    model.script('agent', bash('echo work', 90_000), drafted.step);
    await say('Again');
    await drafted.reached();
    await draft('half a thought');
    drafted.open();
    const continued = await request('agent', 5);
    await ends('resumed');
    expect(continued.latest).toContain(FRAMED);
    expect(restored(continued)).toContain('Mind the draft');
    expect(continued.text).not.toContain('half a thought');
    expect(await box()).toBe('half a thought');

    const covered = gate(ready({ next: 'Mind the screen' }, 120_000));
    model.script('agent', bash('echo work', 120_000), covered.step);
    await send(KEYS.enter);
    await covered.reached();
    await send(KEYS.ctrl('o'));
    await sees('detailed transcript');
    covered.open();
    expect(restored(await request('agent', 8))).toContain('Mind the screen');
    await ends('resumed');

    expect(routesOf(client).slice(2)).toEqual(['mod', 'mod', 'mod', 'mod']);
    expect(pastes()).toHaveLength(2);
    expect(model.received('agent')).toHaveLength(8);
    expect(model.received('compaction')).toEqual([]);
    const [record] = /<mechanical-record>.*<\/mechanical-record>/s.exec(model.received('agent')[7].text);
    expect(record).toContain('half a thought');
    expect(record).not.toContain('Handoff done');
  });

  test('a stash comes back untouched, and with the listener dead a draft holds the handoff up as before', async () => {
    const client = await supervise({ env: WITH_MOD });
    const { model, say, draft, box, send, request, ends, tidemark, statusIs, compactions } = client;
    const signal = gate(ready());
    model.script('agent', signal.step);
    await say('Go');
    await signal.reached();
    await draft('put aside');
    await send(KEYS.ctrl('s'));
    await until('an empty box', async () => (await box()) === '');
    signal.open();
    await request('agent', 2);
    await ends('resumed');
    expect(await box()).toBe('put aside');
    expect(routesOf(client)).toEqual(['pane', 'mod']);

    process.kill(listenerOf(client), 'SIGKILL');
    await tidemark('now', '--skip-ledger');
    await statusIs({ phase: 'waiting', reason: 'there is a draft in the input box' });
    await send(KEYS.ctrl('u'));
    await ends('left-idle');
    expect(routesOf(client)).toEqual(['pane', 'mod', 'pane']);
    expect(compactions()).toHaveLength(2);
  });

  /** The mod puts a text in the client's queue, behind a prompt that it has not seen yet. */
  async function overtake(text: string, flags: string[]) {
    const stage = await stageWithMod();
    const [helper, prompt] = [holdModHelper(stage, text), holdPrompts(stage)];
    const client = await superviseOn(stage);
    await client.chat();
    await client.draft('My own words');
    await client.tidemark('now', '--skip-ledger', ...flags);
    await helper.reached();
    await client.send(KEYS.enter);
    await prompt.reached();
    await helper.release();
    client.model.script('agent', { text: 'Your answer.' });
    prompt.release();
    expect((await client.request('agent', 2)).latest).toContain('My own words');
    return client;
  }

  test.each([
    ['/compact', [], 'dropped', 0],
    ['[tidemark]', ['--continue'], 'person-continued', 1],
  ])('%s in the client’s queue gives way to a prompt that got in first', async (text, flags, outcome, compacted) => {
    const { model, sees, ends, box, chat, compactions } = await overtake(text, flags);
    await sees('Called off, since another prompt came first.');
    await ends(outcome);
    expect(await box()).toBe('');
    await chat('And now?');
    expect(model.received('agent')).toHaveLength(3);
    expect(model.received('agent')[2].latest).toContain('And now?');
    expect(compactions()).toHaveLength(compacted);
  });

  test('a /clear in the client’s queue cannot give way, so it carries that prompt and its answer over', async () => {
    const { model, ends, chat } = await overtake('/clear', ['--clear']);
    await ends('left-idle');
    await chat('And now?');
    expect(model.received('agent')[2].text).toMatch(/<user-words>\n- My own words[\s\S]*You: Your answer\./);
  });

  test('nothing is submitted under a dialog, nor in `ask` mode', async () => {
    const client = await supervise({ env: WITH_MOD });
    const { stage, chat, say, sees, send, draft, tidemark, statusIs, ends, compactions } = client;
    await chat();
    await say('/model');
    await sees('Select model');
    await tidemark('now', '--skip-ledger');
    await statusIs({ phase: 'waiting', reason: 'a dialog is open' });
    expect(routesOf(client)).toEqual([]);
    await tidemark('cancel');
    await send(KEYS.escape);

    await stage.tidemark('config', 'mode', 'ask');
    await until('the box', async () => (await client.box()) === '');
    await chat('Again');
    await draft('half a thought');
    await tidemark('now', '--skip-ledger');
    await statusIs({ mode: 'ask', phase: 'waiting', reason: 'there is a draft in the input box' });
    await tidemark('cancel');
    await ends('cancelled');
    expect(routesOf(client)).toEqual([]);
    expect(compactions()).toEqual([]);
  });
});

describe('with no tmux', () => {
  test('`run --no-tmux` hands off for the agent and for `now`, and leaves no process when it is killed', async () => {
    const stage = await stageWithMod();
    const client = await inTerminal(stage, [process.execPath, stage.cli, 'run', '--no-tmux', '--']);
    const { say, request, ends, statusIs } = client;
    await statusIs({ mode: 'auto', pane: null, reason: null });
    stage.model.script('agent', ready());
    await say('Go');
    const continued = await request('agent', 2);
    expect(continued.latest).toContain(FRAMED);
    expect(restored(continued)).toContain(LEDGER.next);
    await ends('resumed');

    stage.model.script('agent', ready({ next: 'After the clear' }));
    expect((await stage.tidemark('now', '--clear', '--continue', '--wait')).exitCode).toBe(0);
    expect((await request('agent', 3)).latest).toContain('The user asked for a handoff');
    expect(restored(await request('agent', 4))).toContain('After the clear');
    expect((await ends('resumed')).session).not.toBe(client.session);
    expect(routesOf(client)).toEqual(Array(5).fill('mod'));
    expect(stage.model.received('compaction')).toEqual([]);

    const listener = listenerOf(client);
    process.kill(client.claudePid, 'SIGKILL');
    await until('the listener to end', () => !identify(listener));
  });

  test('`run` does the same when tmux is missing; Esc, a prompt and `cancel` each stop the continuation', async () => {
    const stage = await stageWithMod({ TIDEMARK_SUMMARY: 'always' });
    stage.write('broken/tmux', '#!/bin/sh\nexit 127\n', 0o755);
    const PATH = `${stage.root}/broken:${stage.env.PATH}`;
    const client = await inTerminal(stage, [process.execPath, stage.cli, 'run', '--'], { PATH });
    const { say, type, request, ends } = client;
    const interrupt = async (tokens: number, act: () => Promise<unknown>) => {
      const summary = gate();
      stage.model.script('agent', bash('echo work', 30_000), ready({}, tokens));
      stage.model.script('compaction', summary.step);
      await say('Go');
      await summary.reached();
      await act();
      summary.open();
    };

    await interrupt(60_000, () => stage.tidemark('cancel'));
    await ends('cancelled');
    await interrupt(90_000, async () => {
      await say('My own words');
      await until('the prompt to be queued', () => client.output().includes('queued'));
    });
    expect((await request('agent', 5)).latest).toContain('My own words');
    await ends(/left-idle|person-continued/);
    await interrupt(120_000, async () => {
      type(KEYS.escape);
      expect((await ends('cancelled')).lastHandoff.reason).toBe('the person interrupted the compaction');
    });
    expect(stage.model.received('agent')).toHaveLength(7);
    expect(routesOf(client)).toEqual(['mod', 'mod', 'mod']);

    // After Esc, Claude Code takes nothing from a plugin until the person's next prompt. 2.1.287 still did.
    const { stdout: version } = await stage.exec(stage.env.TIDEMARK_CLAUDE, ['--version']);
    await stage.tidemark('now');
    if (version.startsWith('2.1.287')) await ends('left-idle');
    else expect((await ends('failed')).lastHandoff.reason).toContain('Claude Code refused Tidemark’s mod');
  });

  test('an installed plugin only nudges until it is armed; then it recovers, and alerts', async () => {
    const stage = await stageWithMod();
    const moveClock = movableClock(stage);
    const notified = stage.write('notified', '');
    const notify = JSON.stringify(['/bin/sh', '-c', `echo "$0" >${notified}`]);
    stage.write('home/.config/tidemark/config.json', `{"notify": ${notify}}`);
    expect((await stage.tidemark('install', '--allow-tools')).exitCode).toBe(0);
    const client = await inTerminal(stage, [stage.env.TIDEMARK_CLAUDE], { DISABLE_AUTO_COMPACT: '1' });
    const { say, request, ends, idle, output, statusIs } = client;
    stage.model.script('agent', ready());
    await say('Go');
    expect((await request('agent', 2)).latest).toContain('there will be no handoff: Tidemark is in nudge mode');
    await idle();

    await stage.tidemark('config', 'mode', 'auto');
    const overloaded = { status: 529, type: 'overloaded_error', message: 'Busy', headers: { 'retry-after-ms': '1' } };
    stage.model.answerAll('agent', { error: overloaded });
    await say('Try');
    await statusIs({ phase: 'recovering', reason: 'the turn failed and will be tried again' });
    stage.model.answerAll('agent');
    stage.model.requests.length = 0;
    moveClock(30_000);
    expect((await request('agent', 1)).latest).toContain('[tidemark] Your last turn ended on an API error.');
    await statusIs({ phase: 'idle', agent: 'finished' });

    const message = 'prompt is too long: 1000001 tokens > 1000000 maximum';
    stage.model.script('agent', { error: { status: 400, type: 'invalid_request_error', message } });
    stage.model.answerAll('agent', REFUSED);
    await say('Go on');
    expect((await request('agent', 3)).latest).toContain('[tidemark] The context was compacted.');
    await ends('resumed');
    expect(routesOf(client)).toEqual(['mod', 'mod', 'mod']);
    await until('the notification', () => readFileSync(notified, 'utf8').includes('The agent stopped on'));
    // The same character ends the sequences that set a title.
    await until('the bell', () =>
      output()
        .replace(/\p{Cc}\][^\p{Cc}]*\p{Cc}/gu, '')
        .includes('\x07'),
    );
  });

  test('on the oldest release `--no-tmux` says that it will only nudge, and ends no turn', async () => {
    const stage = await stageWithMod({}, 'oldest');
    const { say, request, output } = await inTerminal(stage, [process.execPath, stage.cli, 'run', '--no-tmux', '--']);
    expect(output()).toContain('so Tidemark will only nudge');
    stage.model.script('agent', ready());
    await say('Go');
    expect((await request('agent', 2)).latest).toContain('there will be no handoff');
  });
});

describe('headless', () => {
  const runJob = (stage: Stage, ...args: string[]) =>
    stage.exec(process.execPath, [stage.cli, 'run', '--', '-p', 'Go', '--allowedTools=Bash', ...args], { input: '' });

  test('a long job hands off as often as it needs, and prints and exits as the client would', async () => {
    const stage = await stageWithMod();
    const { model } = stage;
    const job = [
      { ...ready({}, 60_000), text: 'I will hand off now.' },
      bash('echo a', 30_000),
      bash('echo b', 90_000),
      ready({ next: 'Last lap' }, 90_000),
    ];
    model.script('agent', ...job, { text: 'The answer.' });
    expect(await runJob(stage)).toMatchObject({ exitCode: 0, stdout: 'The answer.' });
    expect(model.received('agent')[1].latest).toContain(FRAMED);
    expect(restored(model.received('agent')[4])).toContain('Last lap');
    expect(model.received('compaction')).toEqual([]);

    model.script('agent', ready());
    model.answerAll('agent', REFUSED);
    const failed = await runJob(stage, '--output-format', 'json');
    expect(failed.exitCode).toBe(1);
    expect(JSON.parse(failed.stdout)).toMatchObject({ type: 'result', is_error: true });
    expect(model.received('agent').at(-1).latest).toContain(FRAMED);

    model.script('agent', ready({ then: 'wait' }), { text: 'Over to you.' });
    expect(JSON.parse((await runJob(stage, '--output-format=json')).stdout).result).toBe('Over to you.');
  });

  test('an agent that never signals is handed off past the threshold', async () => {
    const stage = await stageWithMod({ TIDEMARK_AT: '100k' });
    const { model } = stage;
    model.answerAll('agent', () =>
      model.received('compaction')[0] ? { text: 'The answer.' } : bash('sleep 0.2', 150_000),
    );
    expect(await runJob(stage)).toMatchObject({ exitCode: 0, stdout: 'The answer.' });
    expect(model.received('agent').at(-1).latest).toContain('[tidemark] The context was compacted.');
  });

  test.each([
    ['on the oldest release', 'oldest'],
    ['where the mod may start no process', 'current'],
  ])('%s no turn is ended', async (_where, release) => {
    const stage = await stageWithMod({}, release);
    const guard = writeMod(stage, 'guard', `on('process.spawn', async function* () { return { deny: 'No.' }; });`);
    stage.model.script('agent', ready(), { text: 'The answer.' });
    expect(await runJob(stage, `--plugin-dir=${guard}`)).toMatchObject({
      exitCode: 0,
      stdout: 'The answer.',
    });
    expect(stage.model.received('agent')[1].latest).toContain('there will be no handoff');
  });

  test('a job goes on after a compaction that fails', async () => {
    const stage = await stageWithMod({ TIDEMARK_SUMMARY: 'always' });
    stage.model.answerAll('compaction', REFUSED);
    stage.model.script('agent', bash('echo work'), ready(), { text: 'The answer.' });
    const { exitCode, stdout } = await runJob(stage, '--output-format=json');
    expect([exitCode, JSON.parse(stdout).result]).toEqual([0, 'The answer.']);
    expect(stage.model.received('agent')[2].latest).toContain('The compaction failed');
  });

  test('the turn is left alone with stream-json, and in a job that `run` did not start', async () => {
    const stage = await stageWithMod({ TIDEMARK_MODE: 'auto' });
    stage.model.script('agent', ready(), { text: 'Streamed.' }, ready(), { text: 'Plain.' });
    const { stdout } = await runJob(stage, '--output-format', 'stream-json', '--verbose');
    const events = stdout.split('\n').map((line) => JSON.parse(line));
    expect(events.filter(({ type }) => type === 'result').map(({ result }) => result)).toEqual(['Streamed.']);

    await stage.tidemark('install', '--allow-tools');
    const nested = await stage.exec(stage.env.TIDEMARK_CLAUDE, ['-p', 'Go'], { input: '', env: { TIDEMARK_RUN: '1' } });
    expect(nested.stdout).toBe('Plain.');
    for (const at of [1, 3]) expect(stage.model.received('agent')[at].latest).toContain('there will be no handoff');
  });
});
