import { clip, formatPercent, formatTokens, oneLine, plural } from '../../lib/text.ts';

const MAX_NAMED = 12;

export function keptTotal(files: { path: string; tokens?: number }[], total: number): string {
  const each = files.map(
    ({ path, tokens }) => `${path} (${tokens === undefined ? 'not found' : formatTokens(tokens)})`,
  );
  return `The ledger keeps ${plural(files.length, 'file')}, about ${formatTokens(total)} ${total === 1 ? 'token' : 'tokens'} to read: ${named(each)}.`;
}

export function dominates(path: string, share: number): string {
  return `${named([path])} is ${formatPercent(share)} of that; its symbols alone may do.`;
}

export type NotKept = Record<'edited' | 'reread', string[]>;

export function notKept({ edited, reread }: NotKept): string[] {
  return [...listed('Edited and not kept:', edited), ...listed('Read repeatedly and not kept:', reread)];
}

export function resolutions(files: { given: string; path: string; candidates?: string[] }[]): string[] {
  const moved = files.flatMap(({ given, path }) => (given === path ? [] : `${given} as ${path}`));
  const missing = files.flatMap(({ given, candidates }) => (candidates?.length === 0 ? given : []));
  const ambiguous = files.flatMap(({ given, candidates = [] }) =>
    candidates.length > 1
      ? `${given} (${candidates.slice(0, 4).join(' or ')}${candidates.length > 4 ? ' or …' : ''})`
      : [],
  );
  return [...listed('Read:', moved), ...listed('Missing:', missing), ...listed('Ambiguous:', ambiguous)];
}

export function adjustments(added: string[], discarded: string[], standing: string[]): string[] {
  return [
    ...listed("Added from the user's keep list:", added),
    ...listed("Left off by the user's discard list:", discarded),
    ...listed("Left off, as the project's standing context:", standing),
  ];
}

/** For choices that the ledger does not reflect, because they came after it or there is none. */
export function choicesNote({ keep, discard }: { keep: string[]; discard: string[] }): string[] {
  const notes = [...listed("On the user's keep list:", keep), ...listed("On the user's discard list:", discard)];
  return notes.map((note) => clip(note, 600));
}

function listed(label: string, items: string[]): string[] {
  return items.length > 0 ? [`${label} ${named(items)}.`] : [];
}

function named(items: string[]): string {
  const shown = items.slice(0, MAX_NAMED).map((item) => clip(oneLine(item), 240));
  return shown.join(', ') + (items.length > MAX_NAMED ? ` and ${items.length - MAX_NAMED} more` : '');
}
