import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fitsBox } from '../../src/claude/screen.ts';
import { compactLine } from '../../src/session/submissions.ts';

test('says whose focus it is, or that there is none', () => {
  expect(compactLine({ focus: 'see @a.ts;\nthen \\' }, 120)).toBe(`/compact Agent's focus: "see a.ts then"`);
  expect(compactLine({ focus: 'a', order: { focus: 'b', skipLedger: false, keepGoing: false } }, 120)).toBe(
    `/compact User's focus: "b"`,
  );
  expect(compactLine({ focus: '\x1b[2J @' }, 120)).toBe('/compact (by Tidemark)');
});

test('any focus gives one harmless line that the box can show whole', () => {
  const focus = fc.oneof(
    fc.string({ unit: 'binary', maxLength: 400, size: 'max' }),
    fc.lorem({ maxCount: 80 }),
    fc.stringMatching(/^[a-z潮 ]{0,300}$/, { size: 'max' }),
  );
  fc.assert(
    fc.property(focus, fc.integer({ min: 20, max: 300 }), (text, paneColumns) => {
      const line = compactLine({ focus: text }, paneColumns);
      expect(line).toMatch(/^\/compact( Agent's focus: "[^"@\\;!\p{Cc}\p{M}]+"| \(by Tidemark\))$/u);
      expect(fitsBox(line, { empty: true, rows: [], clipped: false, paneColumns, paneRows: 12 })).toBe(true);
    }),
    { seed: 7, numRuns: 1_000 },
  );
});
