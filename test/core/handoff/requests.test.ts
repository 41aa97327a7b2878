import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { initialClient } from '../../../src/core/handoff/machine.ts';
import { describeRequest, whyNeverSubmits } from '../../../src/session/requests.ts';
import { commandFits } from '../../../src/session/submissions.ts';
import { World } from './world.ts';

const READY = { next: undefined, via: 'compact', offer: false };

test('a `ready` renewed at minute 29 lives for another 30', async () => {
  const world = new World();
  const watchAfter = async (minutes: number) => {
    world.pass({ ms: minutes * 60_000 });
    await world.watch();
  };
  world.ready(READY);
  await watchAfter(29);
  world.ready(READY);
  await watchAfter(29);
  expect(world.handoff).toBeDefined();
  await watchAfter(2);
  expect(world.client.lastResult.outcome).toBe('dropped');
});

test.each([
  [2, false],
  [11, true],
])('whether a default `ready` is resumed %i rounds of tool calls after a wrap-up', (batches, resumed) => {
  const world = new World();
  world.notification();
  world.wrapUp();
  for (let batch = 0; batch < batches; batch++) world.batch();
  world.ready(READY);
  expect(world.promised !== undefined).toBe(resumed);
});

function clientWith(...files: string[]) {
  const root = mkdtempSync(join(tmpdir(), 'tidemark-'));
  onTestFinished(() => rmSync(root, { recursive: true }));
  for (const path of ['repo/.git', ...files].map((file) => join(root, file))) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, '');
  }
  return {
    ...initialClient(),
    settings: { mode: 'auto' as const },
    pane: { socket: '', serverPid: 1, id: '%0' },
    statusFile: join(root, 'user/sessions/1.json'),
    conversation: { session: 's', transcript: '', project: join(root, 'repo/package') },
  };
}

test.each([
  ['user/commands/compact.md', true],
  ['user/skills/compact/SKILL.md', true],
  ['repo/package/.claude/skills/compact/SKILL.md', true],
  ['repo/.claude/commands/compact.md', true],
  ['repo/.claude/commands/git/compact.md', false],
  ['.claude/commands/compact.md', false],
])('whether %s stands in the way of /compact', (file, refused) => {
  const { commandFails } = describeRequest(clientWith(file), true);
  expect(commandFails).toEqual(refused ? expect.stringContaining(file) : undefined);
});

test('/clear is refused only when each of its names is taken', async () => {
  const failure = (...names: string[]) =>
    describeRequest(clientWith(...names.map((name) => `user/commands/${name}.md`)), true, 'clear').commandFails;
  expect(failure('compact', 'clear', 'reset')).toBeUndefined();
  expect(failure('clear', 'reset', 'new')).toContain('clear.md');
});

test('a tiny pane or a missing submit key leaves the typing to the person', async () => {
  const box = { empty: true, rows: [], clipped: false, paneColumns: 9, paneRows: 8 };
  expect(commandFits(clientWith(), { via: 'compact' }, box)).toBe(false);
  expect(commandFits(clientWith(), { via: 'compact' }, { ...box, paneColumns: 40 })).toBe(true);
  expect(whyNeverSubmits(clientWith(), 'no-submit-key')).toContain('submit key');
});
