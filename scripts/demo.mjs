// `tidemark demo` on the pinned Claude Code, so that it works where none is installed.
import { pinnedClaude } from '../test/clients/index.mjs';

process.env.TIDEMARK_CLAUDE = pinnedClaude();
process.argv.splice(2, 0, 'demo');
await import('../dist/cli/main.js');
