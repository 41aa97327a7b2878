import { existsSync } from 'node:fs';
import type { Effect } from '../../claude/hooks.ts';
import { handoffOf } from '../../core/handoff/machine.ts';
import type { Conversation } from '../../core/ledger/fields.ts';
import { HOOK_LIMIT } from '../../core/parts.ts';
import { explainConfig } from '../../lib/config.ts';
import { logError, orLog } from '../../lib/log.ts';
import { oneLine } from '../../lib/text.ts';
import { emit } from '../feature.ts';
import { inheritLedgers } from '../ledger/inherit.ts';
import { rehydrate, saveMechanicalLedger } from '../ledger/rehydrate.ts';
import { ledgerPath, loadLedgers, readStored } from '../ledger/store.ts';
import { noteCompaction, safely } from '../watermark.ts';
import type { Hook } from './hook-io.ts';

/** Enough for a greeting's notices, however long the record is. */
const GREETING_ROOM = 500;

/** `predecessor` is the conversation that this one continues after a handoff's /clear. */
export async function onSessionStart(hook: Hook, predecessor?: Conversation): Promise<Effect[]> {
  const { input, conversation, config } = hook;
  const compacted = input.source === 'compact';
  if (compacted) await safely(() => noteCompaction(hook));
  if (config.mode === 'off') return configMistakes(conversation.project);

  const isNew = input.source === 'startup' || input.source === 'clear';
  const [offeredFrom] = isNew && !predecessor ? await emit('startedEmpty', hook) : [];
  if (!isNew && !existsSync(ledgerPath(conversation.session))) await inheritLedgers(conversation);
  const { text, notice } = compacted || predecessor ? await restore(hook, predecessor) : {};
  const room = Math.min(HOOK_LIMIT, hook.room - (text ? `${text}\n\n`.length : 0));
  const greetings = await emit('greeting', hook, { room, offeredFrom });
  const effects = [text, ...greetings].flatMap((said): Effect[] => (said ? [{ type: 'tell-agent', text: said }] : []));
  return notice ? [...effects, { type: 'tell-person', text: notice }] : effects;
}

/** Returns the ledger's text for the agent, and a notice for the person. */
async function restore(hook: Hook, predecessor?: Conversation): Promise<{ text?: string; notice?: string }> {
  const { journal, conversation, room } = hook;
  if (predecessor) await saveMechanicalLedger(predecessor).catch((error) => logError('/clear', error));
  const from = (predecessor ?? conversation).session;
  const closingLines = (await emit('ledgerNotes', { conversation, from, ledgers: loadLedgers(from) })).flat();
  const handoff = handoffOf(journal.read());
  const typed = predecessor ? undefined : readStored(from, 'compaction')?.focus;
  const focus = [handoff?.order?.focus, handoff?.focus, typed].join('\n');
  const restored = await rehydrate(conversation, { from, closingLines, focus, maxLength: room - GREETING_ROOM });
  const { text, ledgers = {}, source = 'none', ageMs, held } = restored ?? {};
  const ledger = { source, ageMs, held } as const;
  if (!predecessor) await orLog('SessionStart', () => journal.dispatch({ type: 'restored', ledger }));
  return { text, notice: (await emit('ledgerRestored', { conversation, from, ledgers })).flat().join(' ') };
}

/** A config that cannot be parsed switches Tidemark off, and a plain `claude` has no launcher to say so. */
function configMistakes(project: string): Effect[] {
  const { problems } = explainConfig(project);
  return problems.map(({ message }) => ({ type: 'tell-person', text: `Tidemark: ${oneLine(message)}` }));
}
