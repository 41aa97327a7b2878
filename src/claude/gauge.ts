// Runs inside Claude Code, without Node: tells Tidemark the client's ceiling, and draws the line above the prompt.
import { ask, type ClientCeiling, type Engine, type HookEvent, type On } from './mod.ts';

/** Asking takes the client longer than all else that a tool call gains. */
const BATCHES_BETWEEN_ASKS = 10;

let reported = '';
let batchesToSkip = 0;
let line = '';

export function registerGauge(on: On): void {
  // The ceiling moves with a context's first answer, and with /model and /autocompact.
  on('classic.PostToolBatch', async ($, event, next) => {
    if (event.agent_id || batchesToSkip-- > 0) return next(event);
    batchesToSkip = BATCHES_BETWEEN_ASKS;
    await reportCeiling($);
    return next(event);
  });
  on('classic.Stop', async ($, event, next) => {
    if (!event.agent_id) await reportCeiling($);
    return next(event);
  });

  on('classic.UserPromptExpansion', beforePrompt);

  on('ui.render', { component: 'AbovePrompt' }, async ($, event, next) => {
    const { hasSurvey, view } = event.props;
    if (!line || hasSurvey || view?.agentId) return next(event);
    const { Text } = $.ui.resolve(event);
    // Indented and one row high: `readScreen` takes the last unindented row above the box for the spinner's.
    return Text({ dimColor: true, wrap: 'truncate-end', children: `  ${line}` });
  });
}

/** An empty text removes the line. */
export function showLine($: Engine, text: string): void {
  line = text;
  $.ui.invalidate('ui.render');
}

export function askAtNextBatch(): void {
  batchesToSkip = 0;
}

export async function beforePrompt<T>($: Engine, event: HookEvent, next: (event: HookEvent) => Promise<T>): Promise<T> {
  askAtNextBatch();
  await refreshCeiling($);
  return next(event);
}

/** Until its first answer, the client names the model's limit and not the window that it will use. */
export async function refreshCeiling($: Engine): Promise<void> {
  if (reported) await reportCeiling($);
}

/** It starts a process only when the answer has changed. */
async function reportCeiling($: Engine): Promise<void> {
  try {
    const { context } = await $.session.usage({ breakdown: 'summary' });
    const ceiling: ClientCeiling = { contextWindow: context.window, tokens: context.breakdown?.autoCompactThreshold };
    if (JSON.stringify(ceiling) === reported || context.tokens === undefined) return;
    reported = JSON.stringify(ceiling);
    await ask($, 'ceiling', ceiling);
  } catch {
    // The estimate stays. Claude Code would print the failure at each tool call.
  }
}
