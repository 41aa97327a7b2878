import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

const require = createRequire(import.meta.url);

/** The binary of a pinned Claude Code release: 'current' or 'oldest'. */
export function pinnedClaude(release = 'current') {
  const fromRelease = createRequire(require.resolve(`${release}/package.json`));
  const platform = fromRelease.resolve(`@anthropic-ai/claude-code-${process.platform}-${process.arch}/package.json`);
  return join(dirname(platform), 'claude');
}
