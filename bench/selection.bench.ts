// Scores the selection alone, with no client, so that a large sample takes seconds.
import { expect, test } from 'vitest';
import { readHistory, readRecentHistory } from '../src/claude/transcript/history.ts';
import { learn, noFacts } from '../src/core/ledger/facts.ts';
import { asMechanical } from '../src/core/ledger/fields.ts';
import { carryBytes } from '../src/core/record/budget.ts';
import { selectRecord } from '../src/core/record/record.ts';
import { writePrivate } from '../src/lib/files.ts';
import { scratchHome } from '../test/session/ledger/conversation.ts';
import { jsonl } from '../test/support/flight.ts';
import { show } from './measure.ts';
import { FOLDER, readCases, score, totals } from './record/cases.ts';

test('what the record keeps with no ledger', () => {
  const transcript = `${scratchHome()}/cut.jsonl`;
  const cases = readCases(FOLDER);
  expect(cases.length).toBeGreaterThan(0);
  const kept = cases.map((one) => {
    const { session } = one;
    writePrivate(transcript, jsonl(one.rows), { durable: false });
    const facts = noFacts();
    for (const event of readHistory(transcript)) learn(facts, event);
    const mechanical = asMechanical({ session, transcript, project: facts.cwd }, facts);
    const histories = [{ session, events: readRecentHistory(transcript, 2).events }];
    return score(selectRecord({ ledgers: { mechanical }, histories, maxBytes: carryBytes(16_000) }), one);
  });
  show(`Over ${cases.length} compactions`, [
    ['', ...Object.keys(kept[0])],
    ['The record', ...totals(kept)],
    ["Claude Code's real summary alone", ...totals(cases.map((one) => score(one.summary, one)))],
  ]);
});
