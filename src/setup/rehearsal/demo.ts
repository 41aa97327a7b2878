import { dirname, join, resolve } from 'node:path';
import { fullToolName } from '../../claude/permissions.ts';
import { noSummary } from '../../core/texts/instant.ts';
import { DOCUMENTATION, FOCUS, LEDGER, LIMITER_SOURCE, PROMPT, SERVER_SOURCE } from './demo-story.ts';
import type { Reply } from './messages-api.ts';
import { Stage } from './stage.ts';
import { until } from './until.ts';

/** Whoever follows the rehearsal. The scripted model holds each answer back until `step` has settled. */
export type Audience = {
  size?: { columns: number; rows: number };
  begin?(stage: Stage, pane: string, leave: () => void): Promise<void>;
  step?(caption: string): void | Promise<void>;
  end?(): Promise<void>;
};

type Rehearsed = { screen: string; log: string };

/** Who submits the handoff, and whether the mod answers its compaction. */
export type RehearsedRoute = { by: 'pane' | 'mod'; instant: boolean };

export class Interrupted extends Error {}

const LAST_WORDS = 'Rate limiting is in and documented. I have not pushed: that still needs your approval.';

/** Runs one supervised handoff in a throwaway home, and throws unless it really happened, by `route` if given. */
export async function rehearseHandoff(
  claude: string,
  audience: Audience = {},
  route?: RehearsedRoute,
): Promise<Rehearsed> {
  const PATH = `${dirname(process.execPath)}:${process.env.PATH}`;
  const stage = await Stage.create({
    claude: claude.includes('/') ? resolve(claude) : claude,
    projectName: 'api',
    env: { PATH, ...(route?.instant === false && { TIDEMARK_SUMMARY: 'always' }) },
  });
  let left = false;
  const leave = (): void => {
    left = true;
  };
  const signals = ['SIGINT', 'SIGTERM', 'SIGHUP'];
  for (const signal of signals) process.on(signal, leave);

  let [pane, screen] = ['', ''];
  const waitFor = <T>(what: string, probe: () => T | Promise<T>): Promise<T> =>
    until(what, async () => {
      if (left) throw new Interrupted('It was interrupted.');
      stage.model.throwIfRefused();
      screen = await stage.screen(pane).catch(() => Promise.reject(new Error('Claude Code exited.')));
      return probe();
    });
  try {
    writeScript(stage, async (caption) => {
      // Older releases send a first prompt before the MCP server is up, and this model is far quicker than a real one.
      if (stage.model.received('agent').length === 1) await waitFor('the MCP server', () => serverIsUp(stage));
      await audience.step?.(caption);
    });
    pane = await stage.launch({
      run: ['--at', '150k'],
      claude: ['--allowedTools=Edit,Write', PROMPT],
      hidesTmux: route?.by === 'mod',
      ...audience.size,
    });
    await audience.begin?.(stage, pane, leave);
    await waitFor('the agent to call `ready`', () => stage.model.received('agent').length >= 3);
    await waitFor('the continuation', () => stage.model.received('agent').length >= 4);
    await waitFor('the agent to finish', () =>
      screen.replace(/\s/g, '').includes(LAST_WORDS.replace(/\s/g, '').slice(-26)),
    );
    await waitFor('the flight log', async () =>
      /"trigger": ?"tidemark"/.test((await stage.tidemark('log', '--json')).stdout),
    );
    await waitFor('Claude Code to come to rest', () => !screen.includes('esc to interrupt'));
    verify(stage);
    if (route) verifyRoute(stage, route);
    await audience.step?.('The task is done, and the flight recorder has the handoff.');
    return { screen: tidy(screen), log: (await stage.tidemark('log')).stdout };
  } catch (error) {
    const evidence = left || !screen.trim() ? '' : ` The screen was:\n${tidy(screen)}`;
    throw new Error(`The handoff did not complete. ${(error as Error).message}${evidence}`, { cause: error });
  } finally {
    await Promise.resolve(audience.end?.())
      .finally(() => stage.close())
      .finally(() => signals.map((signal) => process.off(signal, leave)));
  }
}

function writeScript(stage: Stage, announce: (caption: string) => Promise<void>): void {
  const scene =
    (caption: string, reply: Reply): (() => Promise<Reply>) =>
    (): Promise<Reply> =>
      announce(caption).then(() => reply);
  const write = (name: string, content: string): Reply['tools'] => [
    { name: 'Write', input: { file_path: join(stage.project, name), content } },
  ];
  const resumed = scene('The ledger and the record are back, word for word, and Tidemark typed the continuation.', {
    text: `The ledger says what is next. ${LEDGER.next}.`,
    tools: write('LIMITS.md', DOCUMENTATION),
    tokens: 30_000,
  });
  const server = stage.write('api/server.js', SERVER_SOURCE);
  stage.model.script(
    'agent',
    scene('The agent works, and its context fills.', {
      text: 'I will look at the server first.',
      tools: [{ name: 'Read', input: { file_path: server } }],
      tokens: 60_000,
    }),
    scene('It nears the mark of 150k tokens, and finishes the piece in hand.', {
      tools: write('limiter.js', LIMITER_SOURCE),
      tokens: 142_000,
    }),
    scene('At this natural boundary it calls `ready` with its ledger.', {
      text: 'The limiter is done and the docs are not begun: a good moment to hand off.',
      tools: [{ name: fullToolName('ready'), input: { ...LEDGER, focus: FOCUS } }],
    }),
    async (): Promise<Reply> => {
      const instant = stage.model.received('compaction').length === 0;
      if (instant) await announce('Tidemark typed /compact, and its mod answered at once: no summary was requested.');
      return resumed();
    },
    { text: LAST_WORDS },
  );
  stage.model.script(
    'compaction',
    scene('Tidemark typed /compact. This Claude Code runs no mod, so it asks for a summary.', {
      text: '<summary>This summary is scripted, and holds no facts on purpose.</summary>',
    }),
  );
}

async function serverIsUp(stage: Stage): Promise<boolean> {
  return /"server": ?"running"/.test((await stage.tidemark('status', '--json')).stdout);
}

function verify({ model }: Stage): void {
  const compactions = model.received('compaction');
  if (compactions.length > 1) throw new Error(`There were ${compactions.length} summaries, not one at most.`);
  if (compactions.some(({ latest }) => !latest.includes(FOCUS)))
    throw new Error('The focus did not reach the summariser.');
  const resumed = model.received('agent')[3];
  const replacement = compactions.length > 0 ? 'holds no facts on purpose' : noSummary(false);
  if (!resumed?.text.includes(replacement)) throw new Error('The agent went on before the compaction.');
  // The client keeps the last tool call through a compaction, so only what follows it shows what Tidemark restored.
  const facts = Object.values(LEDGER).flat();
  const lost = facts.find((fact) => !resumed.latest.includes(fact));
  if (lost) throw new Error(`The fresh context lacks "${lost}".`);
}

/** Each route falls back on another, which would hide that it is broken. */
function verifyRoute(stage: Stage, { by, instant }: RehearsedRoute): void {
  const other = stage.findInJournals(/(?<="route":")\w+/g).find((route) => route !== by);
  if (other) throw new Error(`It had to go by the ${other}, not by the ${by}.`);
  const summarised = stage.model.received('compaction').length > 0;
  if (summarised === instant)
    throw new Error(instant ? 'The mod did not answer the compaction, so the summary ran.' : 'No summary ran.');
}

function tidy(screen: string): string {
  return screen.replace(/^\n+|\s+$/g, '').replace(/\n{3,}/g, '\n\n');
}
