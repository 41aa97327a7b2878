import { formatPercent, formatTokens } from '../../lib/text.ts';

/**
 * What the agent can do: start a `handoff`; save its ledger for a `compact` or `clear` that the person types; only
 * save its `ledger`; or nothing, with `no-tools`.
 */
export type AgentAction = 'handoff' | 'compact' | 'clear' | 'ledger' | 'no-tools';

export type Reading = { tokens: number; estimated?: boolean };
type Occasion = {
  tier?: 'checkpoint' | 'boundary' | 'now';
  boundary?: keyof typeof BOUNDARIES;
  /** Tidemark will hand off without the agent, if it does not signal. */
  notice?: boolean;
};
/** `instant`: the agent's handoff would need no summary. `docs`: the user wants the docs updated before it. */
type Prospect = { action: AgentAction; instant?: boolean; docs?: boolean };

const BOUNDARIES = {
  commit: 'Your commit',
  push: 'Your push',
  tests: 'The tests turning green',
  tasks: 'The finished task list',
};

const STEPS = {
  handoff: 'hand off with the tidemark `ready` tool',
  compact: 'save your ledger with the tidemark `checkpoint` tool',
  // Only `ready` makes the ledger follow a /clear.
  clear: 'save your ledger with the tidemark `ready` tool',
  ledger: 'save your ledger with the tidemark `checkpoint` tool',
};

const NO_HURRY = 'so do not hurry or cut the task short';
const FORCED = 'Tidemark will compact the context between two calls and resume you';

const docsStep =
  'The user’s settings ask that the project’s existing docs be brought up to date with this work first; add no new ones.';

export const docsWanted = `[tidemark] ${docsStep}`;

export function readingLine(reading?: Reading, ceilingTokens?: number, handoffTokens?: number): string {
  const threshold = handoffTokens ? `; threshold ${formatTokens(handoffTokens)}` : '';
  return `[tidemark] Context: ${describeFill(reading, ceilingTokens)}${threshold}.`;
}

/** The share is of the ceiling, as in `tidemark status`. */
export function describeFill(reading?: Reading, ceilingTokens?: number): string {
  if (!reading) return 'unknown until the next answer';
  if (!ceilingTokens) return amount(reading);
  return `${amount(reading)}, ${formatPercent(reading.tokens / ceilingTokens)} of the ${formatTokens(ceilingTokens)} ceiling`;
}

/** No nudge names the ceiling or the room that is left: a model that believes it is running out cuts corners. */
export function nudge(reading: Reading, occasion: Occasion, { action, instant, docs }: Prospect): string | undefined {
  const { tier, boundary, notice } = occasion;
  if (action === 'no-tools') {
    const carried = `A record of the work is restored after any compaction, ${NO_HURRY}. Keep working.`;
    return tier && paragraph(reading, notice && `After a few more tool calls, ${FORCED}.`, carried);
  }
  if (tier === 'checkpoint' && !boundary) {
    const carried = `It comes back word for word after any compaction, ${NO_HURRY}.`;
    return paragraph(reading, `When it suits the work, ${STEPS.ledger}, then keep working.`, carried);
  }
  const step = STEPS[action];
  const advice = boundary
    ? `${BOUNDARIES[boundary]} is a natural boundary: a good moment to ${step}.`
    : tier === 'now'
      ? `Once the edit in hand is complete, ${step}, even in mid-task.`
      : `At the next natural boundary, ${step}.`;
  return paragraph(
    reading,
    advice,
    action === 'handoff' ? docs && docsStep : 'Then keep working.',
    notice && `Otherwise, after a few more tool calls, ${FORCED}.`,
    instant && 'A handoff with `ready` takes about a second.',
    `Your ledger carries over word for word, with a record of the work, ${NO_HURRY}.`,
  );
}

export function wrapUpAsk(reading: Reading, action: 'handoff' | 'compact' | 'clear', docs = false): string {
  const closing =
    action === 'handoff'
      ? 'Then close in one line, and repeat anything that awaits the user. Start nothing new.'
      : `Then tell the user in one line that this is a good moment to type /${action}. Start nothing new.`;
  const advice = `Your turn is over, which makes this a good moment to ${STEPS[action]}.`;
  return paragraph(reading, advice, docs && docsStep, closing);
}

export function ledgerForCommand(via: 'compact' | 'clear', docs = false): string {
  const closing = `Then tell the user in one line to type /${via}. Start nothing new.`;
  return [`[tidemark] The user is about to type /${via}, so ${STEPS[via]} now.`, docs && docsStep, closing]
    .filter(Boolean)
    .join(' ');
}

function paragraph(reading: Reading, ...sentences: (string | false | undefined)[]): string {
  return [readingLine(reading), ...sentences].filter(Boolean).join(' ');
}

function amount({ tokens, estimated }: Reading): string {
  return `${estimated ? 'an estimated ' : ''}${formatTokens(tokens)} tokens`;
}
