import { expect, test } from 'vitest';
import { World } from './world.ts';

test('own text is not erased until a key that has yet to show has had time to open its screen', () => {
  const world = new World();
  world.ready({ next: 'continue', via: 'compact', offer: false });
  world.batch();
  world.watch();
  world.lastKeyMs = world.nowMs;
  world.watch();
  world.watch();
  expect(world.box).toBe('/compact focus');

  world.toggleDialog();
  world.pass({ ms: 10_000 });
  world.watch();
  world.toggleDialog();
  world.watch();
  expect(world.box).toBe('');
  expect(world.commands).toEqual([]);
});
