// Runs inside Claude Code, and asks the hook entry what to do. If anything here throws, the summary runs.
// Use only events that 2.1.287 has: an unknown one rejects the whole module.
import { askAtNextBatch, beforePrompt, refreshCeiling, registerGauge } from '../claude/gauge.ts';
import type { CompactionAnswer, CompactionQuestion, Replacement, SubagentAnswer } from '../claude/mod.ts';
import { ask, type Engine, type HookEvent, type ModState, modVariable, type On } from '../claude/mod.ts';
import { SUMMARY_IS_NEVER } from '../core/summary.ts';
import { registerSubmitting, whyCalledOff } from '../submit/in-client.ts';

export function register(on: On): void {
  let held: Replacement | undefined;
  /** Whose compaction began last. The main conversation's stands until its SessionStart, which must not be lost. */
  let compacting: { agentId?: string } | undefined;
  /** 2.1.287 does not say that a compaction hook is a subagent's. */
  const isSubagents = (event: HookEvent): boolean => !event.agent_id && compacting?.agentId !== undefined;
  registerSubmitting(on);
  registerGauge(on);

  on('classic.UserPromptSubmit', async ($, event, next) => {
    const block = whyCalledOff(event.prompt);
    return block ? { block } : beforePrompt($, event, next);
  });

  // The hook answers by blocking the command, and Claude Code puts what a mod saw blocked back in the input box.
  on('command.run', { command: 'tidemark:handoff' }, async ($, event, next) => {
    await refreshCeiling($);
    const { text } = await ask<{ text?: string }>($, 'command', { args: event.args });
    return text ? { text, isTextDisplayOnly: true } : next(event);
  });

  on('session.compact', async ($, event, next) => {
    const { trigger, messages, agentId } = event;
    const skip = trigger === 'manual' && whyCalledOff(`/compact ${event.instructions}`);
    if (skip) return { skip };
    const lastRow = messages.at(-1)?.handle;
    if (trigger !== 'precompute' && (!agentId || !compacting || compacting.agentId)) compacting = { agentId };
    if (agentId) {
      const { text, skipsSummary } = await ask<SubagentAnswer>($, 'subagent', { agentId, lastRow });
      if (skipsSummary && trigger === 'precompute') return { skip: SUMMARY_IS_NEVER };
      const result = skipsSummary ? { messages: [] } : await next(event);
      if (!text || !('messages' in result)) return result;
      return { ...result, messages: [{ role: 'user', text, toolUses: [] }, ...result.messages] };
    }
    held = undefined;
    askAtNextBatch();
    const session = await $.session.id();
    const call = messages.flatMap(({ toolUses }) => toolUses).at(-1);
    const lastCall = call && { tool: call.tool, input: { command: call.input?.command }, isError: call.isError };
    const question: CompactionQuestion = { session, trigger, focus: event.instructions, lastCall, lastRow };
    const answer = await ask<CompactionAnswer>($, 'mod', question);
    if (answer.skip) return { skip: answer.skip };
    held = answer.replacement;
    if (held) return { messages: [{ role: 'user', text: held.note, toolUses: [] }] };
    if (!answer.instructions) return next(event);
    const instructions = [event.instructions, answer.instructions].filter(Boolean).join('\n\n');
    return tellHooks($, session, 'instructing', () => next({ ...event, instructions }));
  });

  on('classic.PreCompact', async ($, event, next) =>
    isSubagents(event) ? tellHooks($, event.session_id, 'subagent', () => next(event)) : next(event),
  );

  // Context added here is not printed, and has no cap.
  on('classic.SessionStart', async ($, event, next) => {
    if (event.agent_id) return next(event);
    if (event.source === 'compact' && isSubagents(event))
      return tellHooks($, event.session_id, 'subagent', () => next(event));
    compacting = undefined;
    const replacement = event.source === 'compact' ? held : undefined;
    held = undefined;
    const result = await tellHooks($, event.session_id, replacement ? 'delivering' : 'loaded', () => next(event));
    if (!replacement) return result;
    if (replacement.notice) $.ui.log(replacement.notice);
    return { ...result, additionalContext: [...(result.additionalContext ?? []), ...replacement.context] };
  });
}

async function tellHooks<T>($: Engine, session: string, state: ModState, during: () => Promise<T>): Promise<T> {
  await $.env.set('TIDEMARK_MOD', modVariable(session, state));
  try {
    return await during();
  } finally {
    await $.env.set('TIDEMARK_MOD', modVariable(session, 'loaded'));
  }
}
