import { readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { bookmarkAtEnd, readMilestones } from '../../../src/claude/transcript/milestones.ts';
import { FakeConversation, scratchHome } from '../../session/ledger/conversation.ts';

test.each([0, 9_000, 30_000])(
  'finds what follows a bookmark when 9,000 bytes before it give way to %i after',
  (added) => {
    const talk = new FakeConversation(scratchHome());
    talk.compact();
    talk.bash('cat big', 0, 'x'.repeat(9_000));
    const [bookmark, sinceMs] = [bookmarkAtEnd(talk.transcript), Date.now()];
    writeFileSync(talk.transcript, readFileSync(talk.transcript, 'utf8').replace('x'.repeat(9_000), ''));
    talk.user('Stop', { origin: { kind: 'human' } });
    talk.compact();
    talk.bash('cat other', 0, 'y'.repeat(added));

    const { milestones, next } = readMilestones(talk.transcript, bookmark, sinceMs);
    expect(milestones).toMatchObject([{ kind: 'prompt', from: 'person' }, { kind: 'boundary' }]);
    expect(readMilestones(talk.transcript, next, sinceMs).milestones).toEqual([]);
  },
);

test('far behind, passes over what is too old to be news', () => {
  const talk = new FakeConversation(scratchHome());
  talk.compact();
  for (let call = 0; call < 4; call++) talk.bash('cat big', 0, 'x'.repeat(9_000_000));
  const sinceMs = Date.now();
  talk.user('Stop', { origin: { kind: 'human' } });
  expect(readMilestones(talk.transcript, { offset: 0 }, sinceMs).milestones).toMatchObject([{ kind: 'prompt' }]);
});
