import { basename } from 'node:path';
import { type Effect, type HookInput, textOf } from '../../claude/hooks.ts';
import type {
  CompactionAnswer,
  CompactionQuestion,
  Replacement,
  SubagentAnswer,
  SubagentQuestion,
} from '../../claude/mod.ts';
import { savesLedger } from '../../claude/permissions.ts';
import { subagentTranscripts } from '../../claude/transcript/files.ts';
import { readSubagent } from '../../claude/transcript/history.ts';
import { awaitRow, rewoundSince } from '../../claude/transcript/latest.ts';
import { readInForce } from '../../claude/transcript/standing.ts';
import type { Client } from '../../core/handoff/state.ts';
import { learn, noFacts } from '../../core/ledger/facts.ts';
import { asMechanical } from '../../core/ledger/fields.ts';
import { carryBytes } from '../../core/record/budget.ts';
import { selectRecord } from '../../core/record/record.ts';
import { SUMMARY_IS_NEVER, skipsSummary } from '../../core/summary.ts';
import { noSummary } from '../../core/texts/instant.ts';
import { renderBrief, SUBAGENT_PREAMBLE } from '../../core/texts/record.ts';
import { loadConfig } from '../../lib/config.ts';
import { present } from '../../lib/lists.ts';
import type { ClientJournal } from '../journal.ts';
import { saveMechanicalLedger } from '../ledger/rehydrate.ts';
import { handleHook } from './hook.ts';
import { instructionsFor, saveFocus } from './on-compact.ts';

/** The mod asks this before each compaction of the main conversation. If it throws, the summary runs. */
export async function answerCompaction(
  journal: ClientJournal,
  question: CompactionQuestion,
): Promise<CompactionAnswer> {
  const { conversation } = journal.read();
  if (conversation?.session !== question.session) return {};
  const { mode, summary } = loadConfig(conversation.project);
  journal.dispatch({ type: 'configured', settings: { mode, summary, mod: 'loaded' } });
  if (mode === 'off') return {};
  const rewoundSinceMs = question.lastRow ? rewoundSince(conversation.transcript, question.lastRow) : undefined;
  if (rewoundSinceMs) await saveMechanicalLedger(conversation, rewoundSinceMs);
  if (question.trigger !== 'precompute') await saveFocus(conversation, question.focus);
  if (skipsSummary(journal.read(), question.trigger, savesLedger(question.lastCall))) {
    if (question.trigger === 'precompute') return { skip: SUMMARY_IS_NEVER };
    if (question.lastRow && !rewoundSinceMs) await awaitRow(conversation.transcript, question.lastRow);
    const replacement = await replace(journal, conversation.transcript, question.trigger, summary === 'auto');
    if (replacement) return { replacement };
  }
  return { instructions: instructionsFor(journal.read()) };
}

/** The text is made before the conversation is given up, so that the summary can still run if there is none. */
async function replace(
  journal: ClientJournal,
  transcript: string,
  trigger: string,
  needsLedger: boolean,
): Promise<Replacement | undefined> {
  const inForce = readInForce(transcript, trigger === 'auto');
  const effects = await runAsHook(journal, { hook_event_name: 'SessionStart', source: 'compact' });
  const text = textOf(effects, 'tell-agent');
  const { restored } = journal.read();
  if (!text || !restored || restored.source === 'none' || (needsLedger && restored.source !== 'agent'))
    return undefined;

  // No PreCompact hook will say so.
  if (trigger === 'manual') journal.dispatch({ type: 'compaction-began' });
  journal.dispatch({ type: 'restored', ledger: { ...restored, instant: true } });
  return { note: noSummary(trigger === 'auto'), context: [...inForce, text], notice: textOf(effects, 'tell-person') };
}

/** The answer to /tidemark:handoff. With none, the command becomes a prompt, and its own hook adds what is wanted. */
export async function answerCommand(journal: ClientJournal, args: string): Promise<string | undefined> {
  const command = { hook_event_name: 'UserPromptExpansion', command_name: 'tidemark:handoff', command_args: args };
  return textOf(await runAsHook(journal, command), 'block-prompt');
}

/** What the mod delivers has no cap. */
async function runAsHook(
  journal: ClientJournal,
  event: Partial<HookInput> & { hook_event_name: string },
): Promise<Effect[]> {
  const { conversation, settings } = journal.read();
  if (!conversation) return [];
  const { session: session_id, transcript: transcript_path, project: cwd } = conversation;
  const known = { session_id, transcript_path, cwd, permission_mode: settings.permissionMode };
  return handleHook(journal, { ...event, ...known }, Infinity);
}

/** The mod asks this before a subagent's compaction. It reads that subagent's transcript, and writes nothing. */
export async function answerSubagent({ conversation }: Client, question: SubagentQuestion): Promise<SubagentAnswer> {
  if (!conversation) return {};
  const { mode, summary, carry } = loadConfig(conversation.project);
  const name = `agent-${question.agentId}.jsonl`;
  const transcript = subagentTranscripts(conversation.transcript).find((path) => basename(path) === name);
  if (mode === 'off' || !transcript) return {};
  if (question.lastRow) await awaitRow(transcript, question.lastRow);
  const { briefs, events } = readSubagent(transcript) ?? {};
  if (!briefs || !events) return {};

  const facts = noFacts();
  for (const event of events) learn(facts, event);

  const record = selectRecord({
    ledgers: { mechanical: asMechanical({ ...conversation, transcript }, facts) },
    histories: [{ events }],
    // Its model may have a smaller window than the main conversation's.
    maxBytes: carryBytes(carry),
    focus: briefs.join('\n'),
    preamble: SUBAGENT_PREAMBLE,
  });
  const skips = summary === 'never';
  const opening = skips ? [noSummary(true), ...readInForce(transcript, true)] : [];
  return { text: present([...opening, ...briefs.map(renderBrief), record]).join('\n\n'), skipsSummary: skips };
}
