import { rmSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { until } from '../../../src/setup/rehearsal/until.ts';
import { movableClock, turnstile } from '../../support/interference.ts';
import { attachPerson, KEYS } from '../../support/person.ts';
import { RELEASES, testStage } from '../../support/stage.ts';
import { bash, gate, LEDGER, ready, restored, supervise, superviseOn } from '../../support/supervised.ts';

describe.each(RELEASES)('on the %s release', (release) => {
  test('a draft at `ready` is untouched, the agent works on, and the handoff follows once the box is empty', async () => {
    const { stage, pane, model, say, box, request, statusIs, ends, kinds, pastes } = await supervise({ release });
    const person = await attachPerson(stage, pane);
    const signal = gate(ready());
    model.script('agent', signal.step);
    await say('Go');
    await signal.reached();
    person.type('half a thought');
    await until('the draft', async () => (await box()) === 'half a thought');
    signal.open();

    expect((await request('agent', 2)).latest).toContain('has to wait: there is a draft in the input box');
    await statusIs({ phase: 'waiting', reason: 'there is a draft in the input box' });
    await person.saw('Tidemark: waiting: there is a draft');
    expect((await stage.tidemark('log', '--all')).stdout).toContain('there is a draft');
    expect(await box()).toBe('half a thought');
    expect(pastes()).toEqual([]);

    person.type(KEYS.ctrl('u'));
    await ends('resumed');
    await request('agent', 3);
    expect(kinds()).toEqual(['agent', 'agent', 'compaction', 'agent']);
    expect(model.requests.some(({ text }) => text.includes('half a thought'))).toBe(false);
  });

  test('a draft begun after `ready` has answered, while other calls run, keeps the agent working too', async () => {
    const { stage, model, say, draft, request, statusIs, pastes } = await supervise({ release });
    const hold = stage.write('hold', '');
    const slow = bash(`sh ${stage.write('slow.sh', `while [ -e ${hold} ]; do sleep 0.05; done`)}`);
    model.script('agent', { tools: [...ready().tools, ...slow.tools] }, bash('echo more'));
    await say('Go');
    await statusIs({ phase: 'signalled' });
    await draft('half a thought');
    rmSync(hold);

    const { latest } = await request('agent', 2);
    expect(latest).toContain('[tidemark] Ledger saved, but the handoff has to wait: there is a draft in the input box');
    expect((await request('agent', 4)).latest).toContain('Call `ready` again');
    expect(pastes()).toEqual([]);
  });

  test('a draft typed during the compaction and forgotten is untouched, and the hook resumes the agent', async () => {
    const stage = await testStage({ release });
    const moveClock = movableClock(stage);
    const { warmUp, pane, model, say, box, request, statusIs, ends, kinds } = await superviseOn(stage);
    await warmUp();
    const summary = gate();
    model.script('agent', ready());
    model.script('compaction', summary.step);
    await say('Go');
    await summary.reached();
    (await attachPerson(stage, pane)).type('forgotten');
    await until('the draft', async () => (await box()) === 'forgotten');
    summary.open();
    await statusIs({ phase: 'resuming', reason: 'there is a draft in the input box', stalled: false });
    expect(kinds()).toEqual(['agent', 'compaction']);

    moveClock(60_000);
    const { text } = await request('agent', 2);
    await ends('resumed-by-hook');
    expect(text.match(/\[tidemark\] Handoff done/g)).toHaveLength(1);
    expect(text).not.toContain('forgotten');
    expect(await box()).toBe('forgotten');
    expect(kinds()).toEqual(['agent', 'compaction', 'agent']);
  });

  test.each([
    ['paste', 1],
    ['Enter', 2],
  ])('a person who starts typing just before the %s loses nothing, and nothing mixed is sent', async (_, sending) => {
    const stage = await testStage({ release });
    const held = (await turnstile(stage))(sending);
    const { pane, model, say, box, request, statusIs, ends, kinds } = await superviseOn(stage);
    const person = await attachPerson(stage, pane);
    model.script('agent', ready({ then: 'wait', focus: 'a focus that is long enough to wrap '.repeat(5) }));
    await say('Go');
    await held.reached();
    person.type('wait');
    await until('the keys to show', async () => (await box())?.endsWith('wait'));
    held.release();
    await statusIs({ reason: 'there is a draft in the input box' });
    expect(await box()).toBe('wait');

    person.type(' for me');
    await until('the rest to show', async () => (await box()) === 'wait for me');
    person.type(KEYS.enter);
    const { latest } = await request('agent', 3);
    expect(latest).toMatch(/^wait for me$/m);
    expect(latest).toContain('The pending handoff is off: the person sent a prompt');
    await ends('dropped');
    expect(kinds()).toEqual(['agent', 'agent', 'agent']);
  });

  test('a prompt sent during the compaction wins: no continuation is added', async () => {
    const { warmUp, stage, pane, model, say, box, sees, request, ends, kinds } = await supervise({ release });
    await warmUp();
    const summary = gate();
    model.script('agent', ready());
    model.script('compaction', summary.step);
    await say('Go');
    await summary.reached();
    const person = await attachPerson(stage, pane);
    person.type('Do this instead');
    await until('the draft', async () => (await box()) === 'Do this instead');
    person.type(KEYS.enter);
    await sees('queued message');
    // With nobody attached, no pause after a keystroke stands between the compaction's end and the continuation.
    person.detach();
    await until('the person to leave', async () => !(await stage.tmux('list-clients')));
    summary.open();

    const { text } = await request('agent', 2);
    await ends('person-continued');
    expect(text).toContain('Do this instead');
    expect(restored({ text })).toContain(LEDGER.next);
    expect(text).not.toContain('Handoff done');
    expect(kinds()).toEqual(['agent', 'compaction', 'agent']);
    await until('an empty box', async () => (await box()) === '');
  });

  test('Esc during the compaction cancels it: no retry, no continuation, and an empty box', async () => {
    const { warmUp, stage, pane, model, say, box, ends, kinds } = await supervise({ release });
    await warmUp();
    const summary = gate();
    model.script('agent', ready({ focus: 'tides' }));
    model.script('compaction', summary.step);
    await say('Go');
    await summary.reached();
    (await attachPerson(stage, pane)).type(KEYS.escape);

    expect(await ends('cancelled')).toMatchObject({ reason: 'the person interrupted the compaction' });
    await until('an empty box', async () => (await box()) === '');
    expect(kinds()).toEqual(['agent', 'compaction']);
    await until('the record', async () => (await stage.tidemark('log', '--all')).stdout.includes('cancelled'));
  });
});

test('Esc in the turn that a handoff is waiting for cancels it', async () => {
  const { stage, pane, model, say, ends, kinds } = await supervise();
  const answer = gate({ text: 'Done.' });
  model.script('agent', ready({ then: 'wait' }), answer.step);
  await say('Go');
  await answer.reached();
  (await attachPerson(stage, pane)).type(KEYS.escape);
  await ends('cancelled');
  expect(kinds()).toEqual(['agent', 'agent']);
});

test('nothing is typed for three seconds after the person’s last key, even into an empty box', async () => {
  const { stage, pane, model, say, box, ends, sent } = await supervise();
  const person = await attachPerson(stage, pane);
  const signal = gate(ready({ then: 'wait' }));
  model.script('agent', signal.step);
  await say('Go');
  await signal.reached();
  person.type('x');
  await until('the key', async () => (await box()) === 'x');
  const lastKeyMs = Date.now();
  person.type(KEYS.backspace);
  await until('an empty box', async () => (await box()) === '');
  signal.open();
  await ends('left-idle');
  expect(sent()[0].atMs - lastKeyMs).toBeGreaterThanOrEqual(3_000);
});

describe('with a handoff held up by a draft', () => {
  async function heldUp(reply = ready({ task: 'Task of the OLD conversation' })) {
    const supervised = await supervise();
    const { stage, pane, model, say, draft, chat, statusIs, box, idle } = supervised;
    await chat('First prompt');
    const signal = gate(reply);
    model.script('agent', signal.step);
    await say('Second prompt');
    await signal.reached();
    await draft('/');
    signal.open();
    await statusIs({ reason: 'there is a draft in the input box' });
    await idle();
    const person = await attachPerson(stage, pane);
    const command = async (rest: string) => {
      person.type(rest);
      await until('the command', async () => (await box()) === `/${rest}`);
      person.type(KEYS.enter);
    };
    return { ...supervised, person, command };
  }

  test('/clear drops it, and no ledger reaches the new conversation; nor does one after /resume', async () => {
    const {
      model,
      compactions,
      command,
      ends,
      chat,
      session,
      status,
      say,
      statusIs,
      draft,
      tidemark,
      person,
      request,
      idle,
    } = await heldUp();
    await command('clear');
    await ends('dropped');
    await chat('Something new');
    await tidemark('now', '--skip-ledger', '--wait');
    await chat('And more');
    expect(
      model
        .received('agent')
        .slice(3)
        .map(({ text }) => text)
        .join(),
    ).not.toContain('OLD');
    const { session: second } = await status();
    expect(second).not.toBe(session);

    const signal = gate(ready({ task: 'Task of the NEW conversation' }, 90_000));
    model.script('agent', signal.step);
    await say('Signal');
    await signal.reached();
    await draft(`/resume ${session}`);
    signal.open();
    await statusIs({ reason: 'there is a draft in the input box' });
    await request('agent', 7);
    await idle();
    person.type(KEYS.enter);
    await statusIs({ session, phase: 'idle', lastHandoff: expect.objectContaining({ outcome: 'dropped' }) });
    await chat('Back again');
    expect(model.received('agent').at(-1).text).not.toContain('NEW');
    expect(compactions()).toHaveLength(1);
  });

  test('/rewind drops it, and the abandoned ledger is not restored later', async () => {
    const { model, compactions, command, sees, person, ends, box, chat, tidemark } = await heldUp();
    await command('rewind');
    await sees('(current)');
    await ends('cancelled', { atRest: false });
    person.type(KEYS.up);
    await sees(/❯ Second prompt\n +No code/);
    person.type(KEYS.enter);
    await sees('Restore conversation');
    person.type(KEYS.enter);
    await until('the old prompt', async () => (await box()) === 'Second prompt');
    expect(compactions()).toEqual([]);

    person.type(KEYS.ctrl('u'));
    await until('an empty box', async () => (await box()) === '');
    await chat('Another way');
    await tidemark('now', '--skip-ledger', '--wait');
    await chat('Go on');
    expect(model.received('agent').at(-1).text).toContain('Another way');
    expect(model.received('agent').at(-1).text).not.toContain('OLD');
  });

  test('/background drops it', async () => {
    const { stage, compactions, command, pastes } = await heldUp();
    try {
      await command('background');
      await until('the record', async () => /dropped|cancelled/.test((await stage.tidemark('log', '--all')).stdout));
      expect(pastes()).toEqual([]);
      expect(compactions()).toEqual([]);
    } finally {
      // The client started this daemon inside the stage's own home.
      await stage.exec(stage.env.TIDEMARK_CLAUDE, ['daemon', 'stop', '--any']);
    }
  });

  test('the person’s own /compact is the only one, and no continuation follows a turn that ended by itself', async () => {
    const { stage, command, ends, kinds } = await heldUp();
    await command('compact mine');
    await ends('left-idle');
    expect(kinds()).toEqual(['agent', 'agent', 'agent', 'compaction']);
    const [record] = await until(
      'the record',
      async () =>
        /manual/.test((await stage.tidemark('log')).stdout) &&
        JSON.parse((await stage.tidemark('log', '--json')).stdout),
    );
    expect(record).toMatchObject({ trigger: 'manual', ledger: 'agent' });
  });
});

test('the person’s own /compact is followed by a continuation when Tidemark had ended the turn', async () => {
  const stage = await testStage();
  const held = (await turnstile(stage))(1);
  const { pane, model, say, box, ends, request, kinds } = await superviseOn(stage);
  model.script('agent', bash('echo work'), ready());
  await say('Go');
  await held.reached();
  const person = await attachPerson(stage, pane);
  person.type('/compact mine');
  await until('the command', async () => (await box()) === '/compact mine');
  held.release();
  person.type(KEYS.enter);
  await ends('resumed');
  await request('agent', 3);
  expect(kinds()).toEqual(['agent', 'agent', 'compaction', 'agent']);
  expect(model.received('compaction')[0].latest).toMatch(/^mine$/m);
});
