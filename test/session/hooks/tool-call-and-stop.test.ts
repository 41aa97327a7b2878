import { describe, expect, test, vi } from 'vitest';
import { identify } from '../../../src/lib/process.ts';
import { submissionOf } from '../../../src/session/submissions.ts';
import { updateWatermark } from '../../../src/session/watermark.ts';
import { inPane, setConfig } from './running.ts';

/** A conversation under `tidemark run`, whose ceiling is 367k: the tiers are at 220k, 275k and 330k. */
async function working() {
  const running = await inPane();
  const { journal, talk, hook } = running;
  vi.stubEnv('TIDEMARK_RUN', '1');
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() });
  journal.dispatch({ type: 'started', helper: 'server', process: identify(process.pid) });
  const answerAt = (tokens: number, content: object[] = []) => {
    const usage = { input_tokens: tokens, output_tokens: 0 };
    talk.row({ type: 'assistant', message: { id: crypto.randomUUID(), model: 'claude-opus-5', content, usage } });
    return { context_window: { context_window_size: 1_000_000 }, resident: true };
  };
  const batch = (tokens: number, command = 'ls', { name = 'Bash', ...fields }: Record<string, unknown> = {}) => {
    const [id, input] = [crypto.randomUUID(), { command }];
    const common = answerAt(tokens, [{ type: 'tool_use', id, name, input }]);
    talk.user([{ type: 'tool_result', tool_use_id: id, content: 'ok' }]);
    const tool_calls = [{ tool_name: name, tool_use_id: id, tool_input: input, tool_response: 'ok' }];
    return hook('PostToolBatch', { ...common, tool_calls, ...fields });
  };
  const stop = (tokens: number, fields = {}, event = 'Stop') =>
    hook(event, { ...answerAt(tokens), last_assistant_message: 'Done.', ...fields });
  return { ...running, batch, stop };
}

describe('PostToolBatch', () => {
  test('nudges once at each tier', async () => {
    const { batch } = await working();
    const said = [];
    for (const size of [100, 225, 226, 280, 281, 335, 336]) said.push((await batch(size * 1000)).agent);
    expect(said).toEqual([
      undefined,
      expect.stringMatching(/225k.*`checkpoint`/),
      undefined,
      expect.stringMatching(/280k.*next natural boundary.*`ready`/),
      undefined,
      expect.stringMatching(/335k.*`ready` tool, even in mid-task.*Tidemark will compact/),
      undefined,
    ]);
  });

  test.each([
    ['loaded', {}, true],
    ['absent', {}, false],
    ['silent', {}, false],
    ['loaded', { summary: 'always' }, false],
    ['loaded', { mode: 'ask' }, false],
    ['loaded', { mode: 'nudge' }, false],
    ['loaded', { via: 'clear' }, false],
  ] as const)('with the mod %s and %o, says that a handoff takes a second: %s', async (mod, config, says) => {
    const { batch, journal } = await working();
    setConfig(config);
    journal.dispatch({ type: 'configured', settings: { mod } });
    expect((await batch(280_000)).agent.includes('about a second')).toBe(says);
  });

  test('an uneventful call writes nothing to the journal', async () => {
    const { batch, journal } = await working();
    await batch(50_000);
    const { serial } = journal.read();
    await batch(51_000);
    expect(journal.read().serial).toBe(serial);
  });

  test('points out a commit as a boundary only above the threshold', async () => {
    const { batch } = await working();
    expect((await batch(100_000, 'git commit -m a')).agent).toBeUndefined();
    expect((await batch(280_000, 'git commit -m b')).agent).toContain('Your commit is a natural boundary');
  });

  test('names no tool in plan mode, and says nothing in mode off', async () => {
    const { batch } = await working();
    expect((await batch(280_000, 'ls', { permission_mode: 'plan' })).agent).toMatch(/^[^`]*Keep working\.$/);
    setConfig({ mode: 'off' });
    expect((await batch(340_000)).agent).toBeUndefined();
  });

  test('tells the person once of a threshold that leaves no room', async () => {
    const { batch } = await working();
    setConfig({ at: '90%' });
    expect((await batch(50_000)).person).toContain('holds its threshold at 330k');
    expect((await batch(51_000)).person).toBeUndefined();
  });

  test('notes a schedule, until a Stop reports none', async () => {
    const { batch, stop, journal } = await working();
    await batch(50_000, '', { name: 'CronCreate' });
    expect(journal.read().scheduled).toBe(true);
    await stop(51_000, { session_crons: [] });
    expect(journal.read().scheduled).toBe(false);
  });
});

describe('the threshold', () => {
  const NOTICE = /after a few more tool calls, Tidemark will compact/i;
  /** A conversation with `at: 150k`, so that the last tier is at 180k. */
  async function silentAgent(config = {}) {
    const running = await working();
    setConfig({ at: '150k', ...config });
    const { batch, journal } = running;
    /** What the agent is told in so many calls, and after which of them a handoff was pending. */
    const calls = async (count: number, tokens = 181_000) => {
      let said = '';
      for (let call = 1; call <= count; call++) {
        said += (await batch(tokens)).agent ?? '';
        if (journal.read().phase.name !== 'idle') return { said, forcedAfter: call };
      }
      return { said, forcedAfter: undefined };
    };
    return { ...running, calls };
  }

  test.each([
    [{}, 6],
    [{ updateDocs: true }, 11],
    [{ via: 'clear' }, 6],
  ])('with %o, the agent has notice and is handed off at call %i', async (config, forcedAfter) => {
    const { calls, journal } = await silentAgent(config);
    expect((await calls(12, 179_000)).forcedAfter).toBeUndefined();
    expect(await calls(12)).toEqual({ said: expect.stringMatching(NOTICE), forcedAfter });
    expect(journal.read().phase).toMatchObject({ handoff: { forced: 'threshold', via: 'compact' } });
  });

  test.each(['ask', 'nudge', 'off', 'paused', 'headless', 'ending the day', 'no /compact'])(
    'is neither announced nor forced: %s',
    async (why) => {
      const { calls, journal } = await silentAgent(/^(ask|nudge|off)$/.test(why) ? { mode: why } : {});
      if (why === 'paused') journal.dispatch({ type: 'pause' });
      if (why === 'headless') vi.stubEnv('CLAUDE_CODE_ENTRYPOINT', 'sdk-cli');
      if (why === 'ending the day') updateWatermark(journal, { endingDay: true });
      if (why === 'no /compact') journal.dispatch({ type: 'configured', settings: { disabled: 'compact' } });
      expect(await calls(12)).toEqual({ said: expect.not.stringMatching(NOTICE), forcedAfter: undefined });
    },
  );

  test('an agent that is wrapping up is left to finish', async () => {
    const { calls, stop } = await silentAgent();
    await calls(4);
    expect((await stop(181_000)).agent).toContain('Your turn is over');
    expect((await calls(8)).forcedAfter).toBeUndefined();
  });

  test('a pause voids the notice, and a cancelled handoff waits for growth and a new one', async () => {
    const { calls, journal } = await silentAgent();
    const noticeThenHandoff = { said: expect.stringMatching(NOTICE), forcedAfter: 6 };
    await calls(4);
    journal.dispatch({ type: 'pause' });
    await calls(1);
    journal.dispatch({ type: 'resume' });
    expect(await calls(12)).toEqual(noticeThenHandoff);
    journal.dispatch({ type: 'cancel' });
    expect(await calls(12, 200_000)).toEqual({ said: '', forcedAfter: undefined });
    expect(await calls(12, 201_000)).toEqual(noticeThenHandoff);
  });

  test('after a setback, the continuation names no ledger, since none was written', async () => {
    const { calls, journal } = await silentAgent();
    await calls(12);
    journal.dispatch({ type: 'batch', canSubmit: true });
    journal.dispatch({ type: 'pause' });
    expect((await submissionOf(journal.read())).text).toMatch(/was dropped.*grants no approval\.$/);
  });

  test('no line names the ceiling or the room that is left', async () => {
    const { batch, stop, hook } = await silentAgent();
    const said = [];
    for (const tokens of [121_000, 151_000, 181_000]) said.push((await batch(tokens)).agent);
    for (const text of said) expect(text).toContain('do not hurry or cut the task short');
    said.push((await stop(181_000)).agent, (await hook('UserPromptSubmit', { prompt: 'Go on' })).agent);
    expect(said.at(-1)).toBe('[tidemark] Context: 181k tokens; threshold 150k.');
    expect(said.join()).not.toMatch(/367k|ceiling|room|second/);
  });
});

describe('Stop', () => {
  test('asks for a handoff above the threshold, and again only after growth', async () => {
    const { stop } = await working();
    const said = [];
    for (const size of [270, 280, 290, 320]) said.push((await stop(size * 1000)).agent);
    const ask = expect.stringMatching(/Your turn is over.*`ready`/);
    expect(said).toEqual([undefined, ask, undefined, ask]);
  });

  test('asks nothing after a question or an API error, and does not spend the request on them', async () => {
    const { stop } = await working();
    expect((await stop(280_000, { last_assistant_message: 'Shall I push?' })).agent).toBeUndefined();
    expect((await stop(280_000, { error: 'rate_limit' }, 'StopFailure')).agent).toBeUndefined();
    expect((await stop(280_000)).agent).toContain('Your turn is over');
  });

  test('asks nothing with `wrapUp: false`, which leaves the nudges on', async () => {
    const { stop, batch } = await working();
    setConfig({ wrapUp: false });
    expect((await batch(280_000)).agent).toContain('next natural boundary');
    expect(await stop(280_000)).toEqual({});
    setConfig({});
    expect((await stop(280_000)).agent).toContain('Your turn is over');
  });

  test('asks nothing while paused', async () => {
    const { stop, journal } = await working();
    journal.dispatch({ type: 'pause' });
    expect((await stop(280_000)).agent).toBeUndefined();
  });

  test('tells the person instead when the agent cannot call the tools', async () => {
    const { stop } = await working();
    const { agent, person } = await stop(280_000, { permission_mode: 'plan' });
    expect(agent).toBeUndefined();
    expect(person).toContain('good moment to type /compact');
  });
});
