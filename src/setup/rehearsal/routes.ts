import { isAtLeast, OLDEST } from '../../lib/versions.ts';
import type { Check } from '../diagnose.ts';
import { Interrupted, type RehearsedRoute, rehearseHandoff } from './demo.ts';

const ROUTES: Record<string, RehearsedRoute> = {
  'Typed, with a summary': { by: 'pane', instant: false },
  'Typed, without a summary': { by: 'pane', instant: true },
  'Submitted by the mod, with no keystroke': { by: 'mod', instant: true },
};

/** Rehearses one handoff on each route, and with and without a summary, as far as this release can. A failure on one does not stop the others. */
export async function* rehearseRoutes(claude: string, version = ''): AsyncGenerator<Check> {
  const topic = 'Rehearsal';
  for (const [name, route] of Object.entries(ROUTES)) {
    const result = (status: Check['status'], text: string): Check => ({ topic, status, text: `${name}: ${text}` });
    if (route.instant && !isAtLeast(version, OLDEST.claudeWithMods)) {
      yield result('warn', `not rehearsed, as it needs Claude Code ${OLDEST.claudeWithMods} or later`);
      continue;
    }
    try {
      await rehearseHandoff(claude, {}, route);
      yield result('ok', 'a whole handoff ran, and the ledger came back word for word');
    } catch (error) {
      yield result('fail', (error as Error).message);
      if ((error as Error).cause instanceof Interrupted) return;
    }
  }
}
