import { compare } from 'compare-versions';

export const OLDEST = { node: '20.19', claude: '2.1.240', claudeWithMods: '2.1.287', tmux: '3.2' };

/** Takes the first number in the text. A build with none, such as tmux's `master`, counts as new. */
export function isAtLeast(versionText: string, oldest: string): boolean {
  const version = /\d+(?:\.\d+){0,2}/.exec(versionText)?.[0];
  return !version || compare(version, oldest, '>=');
}
