import { setTimeout as delay } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readRows, textOf } from '../src/claude/transcript/rows.ts';
import { isRunning } from '../src/lib/process.ts';
import { until } from '../src/setup/rehearsal/until.ts';
import { movableClock } from '../test/support/interference.ts';
import { journalEvents } from '../test/support/journal.ts';
import { attachPerson, KEYS } from '../test/support/person.ts';
import { testStage } from '../test/support/stage.ts';
import { bash, gate, ready, restored, superviseOn } from '../test/support/supervised.ts';
import { WITH_MOD } from '../test/support/terminal.ts';
import { show } from './measure.ts';

const HANDOFFS = Number(process.env.HANDOFFS ?? 200);
const SEED = Number(process.env.SEED ?? 1);
const OVERLOADED = { error: { status: 529, type: 'overloaded_error', message: 'Overloaded' } };
const FORBIDDEN = { error: { status: 403, type: 'permission_error', message: 'Forbidden' } };
/** All that the model may be told in the user's name. */
const PROMPT =
  /^(Round \d+|mine \d+|(The tidemark plugin sent a message:\n)?\[tidemark\] [^\n]*ledger\.md(\n\nThis is how Claude Code surfaces [^\n]*)?|<task-notification>[\s\S]*)$/;

/** `instant` has the default settings. `summary` is what a client without the mod does. */
test.each(['instant', 'summary'])(`${HANDOFFS} handoffs (%s), each disturbed at a random moment`, async (kind) => {
  const stage = await testStage({ env: { CLAUDE_CODE_MAX_RETRIES: '0', ...(kind === 'instant' && WITH_MOD) } });
  const moveClock = movableClock(stage);
  const supervised = await superviseOn(stage);
  const { pane, model, say, box, statusIs, idle } = supervised;
  const events = (type: string) => journalEvents(supervised, type);
  const neighbour = await stage.tmux('split-window', '-dP', '-l', '3', '-F', '#{pane_id}', '-t', pane, 'cat');
  const holds = (text: string) => until(`the box to hold "${text}" and no more`, async () => (await box()) === text);

  /** Ahead and back again, so that tmux's times of keystrokes still mean something afterwards. */
  const aMinuteLater = async (wait: () => Promise<unknown>) => {
    moveClock(61_000);
    await wait();
    moveClock(-61_000);
  };
  const withPerson = (act) => async (round, start) => {
    const person = await attachPerson(stage, pane);
    await delay(4_000);
    await start();
    const wanted = await act(person, `mine ${round}`);
    person.detach();
    return wanted;
  };
  const typeSlowly = async (person, text: string) => {
    for (const key of text) await delay(25, person.type(key));
    await holds(text);
  };
  const duringIt = (before: string[], after: string[]) => async (_round, start) => {
    await start();
    await stage.tmux(...before);
    await statusIs({ phase: 'idle' });
    await stage.tmux(...after);
    return /^resumed/;
  };
  const failing = (reply, wanted: RegExp) => async (_round, start) => {
    model.script('compaction', reply);
    await start();
    return wanted;
  };

  /** Each starts the handoff, interferes a random 0 to 600 ms later, and returns the outcomes that are right. */
  const INTERFERENCE = {
    none: async (_round, start) => start().then(() => /^resumed$/),
    'a draft, later erased': withPerson(async (person, text) => {
      await typeSlowly(person, text);
      await delay(1_000);
      await holds(text);
      person.type(KEYS.ctrl('u'));
      await holds('');
      return /^resumed$/;
    }),
    'a draft, forgotten': async (round, start) => {
      const summary = gate();
      model.script('compaction', summary.step);
      await start();
      await summary.reached();
      await supervised.draft(`mine ${round}`);
      summary.open();
      await statusIs({ phase: 'resuming' });
      await aMinuteLater(() => statusIs({ phase: 'idle' }));
      await holds(`mine ${round}`);
      await supervised.send(KEYS.ctrl('u'));
      return /^resumed-by-hook$/;
    },
    'a prompt': withPerson(async (person, text) => {
      await typeSlowly(person, text);
      person.type(KEYS.enter);
      await until('the prompt to reach the model', () =>
        model.received('agent').some((request) => request.text.includes(text)),
      );
      // `left-idle`: the prompt was queued behind a compaction that had begun.
      return /^(resumed|dropped|person-continued|left-idle)$/;
    }),
    'the transcript view': withPerson(async (person) => {
      person.type(KEYS.ctrl('o'));
      await supervised.sees('Showing detailed transcript');
      await delay(1_500);
      person.type(KEYS.ctrl('o'));
      await until('the box', async () => (await box()) !== undefined);
      return /^resumed$/;
    }),
    'Esc in the compaction': async (_round, start) => {
      const summary = gate();
      model.script('compaction', summary.step);
      await start();
      await summary.reached();
      await supervised.send(KEYS.escape);
      return /^cancelled$/;
    },
    'copy mode': duringIt(['copy-mode', '-t', pane], ['copy-mode', '-q', '-t', pane]),
    'synchronized panes': duringIt(
      ['set', '-w', '-t', pane, 'synchronize-panes', 'on'],
      ['set', '-wu', '-t', pane, 'synchronize-panes'],
    ),
    'a resize to 40x12': duringIt(
      ['resize-window', '-t', pane, '-x', '40', '-y', '16'],
      ['resize-window', '-t', pane, '-x', '120', '-y', '40'],
    ),
    'a transient error': failing(OVERLOADED, /^resumed$/),
    'a final error': failing(FORBIDDEN, /^failed$/),
    'a killed watcher': async (_round, start) => {
      const { watcherPid } = await statusIs({ watcherPid: expect.any(Number) });
      await start();
      process.kill(watcherPid, 'SIGKILL');
      return /^resumed$/;
    },
  };

  if (kind === 'instant') {
    // These need a summary in flight.
    for (const name of ['Esc in the compaction', 'a transient error', 'a final error']) delete INTERFERENCE[name];
    INTERFERENCE['a draft, forgotten'] = withPerson(async (person, text) => {
      await typeSlowly(person, text);
      await statusIs({ phase: 'idle', lastHandoff: expect.objectContaining({ outcome: 'resumed' }) });
      await idle();
      await holds(text);
      person.type(KEYS.ctrl('u'));
      await holds('');
      return /^resumed$/;
    });
  }

  const rounds = fc.sample(fc.tuple(fc.constantFrom(...Object.keys(INTERFERENCE)), fc.nat(600)), {
    seed: SEED,
    numRuns: HANDOFFS,
    unbiased: true,
  });
  const tally = new Map<string, string[]>();
  let tokens = 30_000;
  for (const [round, [name, afterMs]] of rounds.entries()) {
    model.requests.length = 0;
    const asked = events('ready').length;
    const signal = gate(ready({ task: `Task ${round}.`, focus: `Focus ${round}` }, tokens + 25_000));
    model.script('agent', bash('echo work', tokens), signal.step);
    await say(`Round ${round}`);
    await signal.reached();
    const wanted = await INTERFERENCE[name](round, async () => {
      signal.open();
      await delay(afterMs);
      if (!/draft, later|prompt|view|watcher/.test(name))
        await until('the signal', () => events('ready').length > asked);
    });

    await until('the signal', () => events('ready').length > asked);
    const { lastHandoff } = await statusIs({ phase: expect.stringMatching(/idle|paused/) });
    const context = `round ${round}, ${name} after ${afterMs} ms`;
    expect(lastHandoff.outcome, context).toMatch(wanted);
    const knowsItsTask = (request) => restored(request).includes(`Task ${round}.`);
    if (/^resumed/.test(lastHandoff.outcome))
      await until('the continuation', () => model.received('agent').some(knowsItsTask));
    await idle();
    await holds('');
    for (const { latest } of model.received('compaction'))
      expect(latest, context).toMatch(new RegExp(`^Agent's focus: "Focus ${round}"$`, 'm'));
    if (kind === 'instant') expect(model.received('compaction'), context).toEqual([]);
    tokens = /^resumed|person-continued|left-idle/.test(lastHandoff.outcome) ? 30_000 : tokens + 25_000;
    if (lastHandoff.outcome === 'failed') await supervised.tidemark('resume');
    tally.set(name, [...(tally.get(name) ?? []), lastHandoff.outcome]);
  }

  // The transcript is the client's own record of every line that was submitted, by anyone.
  const submitted = [...readRows(supervised.transcript())].flatMap(({ row }) =>
    row.type === 'user' && row.origin ? textOf(row.message.content) : [],
  );
  expect(submitted.filter((text) => !PROMPT.test(text))).toEqual([]);
  const outcomes = [...tally.values()].flat();
  expect(submitted.filter((text) => text.includes('[tidemark] ')).length).toBe(
    outcomes.filter((outcome) => /^resumed|failed/.test(outcome)).length,
  );
  expect((await stage.screen(neighbour)).trim()).toBe('');

  const started = events('started').map((event) => event.process);
  await stage.tmux('kill-server');
  await until('every process to exit', () => !started.some(isRunning), 5_000);
  const count = (all: string[]) =>
    [...new Set(all)].map((outcome) => `${all.filter((other) => other === outcome).length} ${outcome}`).join(', ');
  show(
    `Seed ${SEED}, ${kind}: no wrong keystroke, lost draft or silent stall, and none of ${started.length} processes left over`,
    [...tally].map(([name, all]) => [name, count(all)]),
  );
});
