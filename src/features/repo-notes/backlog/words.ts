const FILLER = new Set('a an the to of in on for and is are was it its this that with see then'.split(' '));

/** Text as it is compared: without case, spacing, typographic quotes or the punctuation around it. */
export function wording(text: string): string {
  const plain = text.normalize('NFKC').toLowerCase().replace(/[‘’]/g, "'").replace(/[“”]/g, '"').replace(/\s+/g, ' ');
  return /[^\s"'.,!?](?:.*[^\s"'.,!?])?/.exec(plain)?.[0] ?? plain.trim();
}

/** The words that carry the meaning, so that "Ported tables" equals "Port the table". */
export function keywords(text: string): Set<string> {
  const words = wording(text.replace(/open-work(?:\.md)?/gi, '')).match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  return new Set(words.filter((word) => !FILLER.has(word)).map(stem));
}

/** The share of the wanted words that are there. */
export function coverage(wanted: Set<string>, present: Set<string>): number {
  return [...wanted].filter((word) => present.has(word)).length / (wanted.size || 1);
}

const IRREGULAR = new Map(Object.entries({ ran: 'run', wrote: 'write', built: 'build', made: 'make', sent: 'send' }));

function stem(word: string): string {
  return (IRREGULAR.get(word) ?? word).replace(/(?<=[a-z]{3})(?:ing|ed|es|e|s)$/, '').replace(/([a-z])\1$/, '$1');
}
