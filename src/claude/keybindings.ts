import { join } from 'node:path';
import { peekJson } from '../lib/files.ts';
import { claudeConfigDir } from '../lib/paths.ts';

type Keybindings = { bindings?: { context?: string; bindings?: Record<string, string | null> }[] };

const NAMED: Record<string, number> = { enter: 13, return: 13, tab: 9, space: 32, escape: 27, esc: 27 };
/** The names of each modifier, in the order of their bits. */
const MODIFIERS = [
  ['shift'],
  ['alt', 'opt', 'option', 'meta'],
  ['ctrl', 'control'],
  ['cmd', 'command', 'super', 'win'],
];

/** The bytes that submit the box under the person's key bindings. */
export function submitKey(): string | undefined {
  return chooseSubmitKey(peekJson<Keybindings>(join(claudeConfigDir(), 'keybindings.json')));
}

export function chooseSubmitKey(file: Keybindings | undefined): string | undefined {
  const actions = new Map<string | undefined, string | null>([['\r', 'chat:submit']]);
  for (const block of Array.isArray(file?.bindings) ? file.bindings : []) {
    if (block?.context !== 'Chat') continue;
    for (const [chord, action] of Object.entries(block.bindings ?? {})) actions.set(encodeChord(chord), action);
  }
  return [...actions].find(([keys, action]) => keys && action === 'chat:submit')?.[0];
}

function encodeChord(chord: string): string | undefined {
  const keys = chord.toLowerCase().trim().split(/\s+/).map(encodeKey);
  return keys.includes(undefined) ? undefined : keys.join('');
}

/** Modified keys go as CSI-u sequences, which Claude Code reads in any terminal and which no key shares. */
function encodeKey(keystroke: string): string | undefined {
  const modifiers = keystroke.split('+');
  const name = modifiers.pop() ?? '';
  const code = NAMED[name] ?? (name.length === 1 ? name.charCodeAt(0) : undefined);
  const places = modifiers.map((modifier) => MODIFIERS.findIndex((names) => names.includes(modifier)));
  if (code === undefined || places.includes(-1)) return undefined;
  const bits = places.reduce((all, place) => all | (1 << place), 0);
  return bits === 0 ? String.fromCharCode(code) : `\x1b[${code};${bits + 1}u`;
}
