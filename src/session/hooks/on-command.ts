import type { Effect } from '../../claude/hooks.ts';
import * as prose from '../../core/texts/commands.ts';
import { ledgerForCommand } from '../../core/texts/nudges.ts';
import { watermarkOf } from '../../core/watermark/advice.ts';
import { explainConfig } from '../../lib/config.ts';
import { parseAt, saveConfigValue } from '../../lib/config-schema.ts';
import { userConfigPath } from '../../lib/paths.ts';
import { clip, oneLine } from '../../lib/text.ts';
import { contain, emit, type WantedHandoff } from '../feature.ts';
import { statusOf } from '../status.ts';
import { type Control, control, orderHandoff } from '../steer.ts';
import { findAgentAction, limitsOf, readingOf, readSettingsKey, updateWatermark } from '../watermark.ts';
import type { Hook } from './hook-io.ts';

const CONTROLS = new Map(Object.entries<Control>({ off: 'pause', on: 'resume', cancel: 'cancel' }));

/** A mistyped command or threshold must not start a handoff, with the typo as its focus. */
const MEANT_AS_COMMAND =
  /^(?:[\w%.,?-]+$|(?:at ?)?\d\S*(?: \S+)?$|(?:at|off|on|cancel|status|resume|keep|discard) [^\s:]+$)/;

/** /tidemark:handoff. Blocking its expansion shows the answer to the person, and makes no model request. */
export async function onCommand(hook: Hook): Promise<Effect[]> {
  if (hook.input.command_name !== 'tidemark:handoff') return [];
  const typed = oneLine(hook.input.command_args ?? '');
  try {
    const readings = await emit('handoffCommand', hook, typed);
    const answered = readings.find((reading) => 'answer' in reading);
    if (answered) return [{ type: 'block-prompt', text: answered.answer }];
    const reading = readings.find((one) => 'focus' in one);
    if (reading?.remarks.length || !MEANT_AS_COMMAND.test(typed.toLowerCase()))
      return await handOff(hook, reading ?? { focus: typed, remarks: [] });
    return [{ type: 'block-prompt', text: answer(hook, typed.toLowerCase()) }];
  } catch (error) {
    return [{ type: 'block-prompt', text: (error as Error).message }];
  }
}

async function handOff(hook: Hook, { focus, remarks, onRequested }: WantedHandoff): Promise<Effect[]> {
  const { journal, config } = hook;
  const action = findAgentAction(hook);
  // With nobody to type the request for a ledger, the command itself becomes that request.
  const asks = config.mode !== 'off' && (action === 'compact' || action === 'clear');
  const order = { focus: focus || undefined, skipLedger: action === 'no-tools', keepGoing: false };
  const placed = asks ? undefined : await orderHandoff(journal, order);
  if (onRequested) await contain('/tidemark:handoff', onRequested);
  if (!asks) return [{ type: 'block-prompt', text: [...remarks, placed?.message].join('\n') }];
  return [
    { type: 'tell-agent', text: ledgerForCommand(action, config.updateDocs) },
    ...(focus ? [{ type: 'tell-agent' as const, text: prose.focusForLedger(focus) }] : []),
    ...remarks.map((text) => ({ type: 'tell-person' as const, text })),
  ];
}

function answer(hook: Hook, words: string): string {
  const wanted = CONTROLS.get(words);
  if (wanted) return control(hook.journal, wanted);
  // /autocompact fires no hook, so this may be the first news of it.
  updateWatermark(hook.journal, { settings: readSettingsKey(hook, watermarkOf(hook.journal.read())) });
  return words === 'status' ? describe(hook) : setThreshold(hook, words);
}

function describe({ journal, config }: Hook): string {
  const client = journal.read();
  const { mode = config.mode, phase = 'idle', reason } = statusOf(journal) ?? {};
  const limits = limitsOf(client, config.at);
  return prose.status({ reading: readingOf(client), limits, mode, via: config.via, phase, reason });
}

function setThreshold({ journal, conversation }: Hook, words: string): string {
  // A bare number too small to be tokens is a percentage.
  const value = words.replace(/^at ?/, '').replace(/^\d{1,3}(\.\d+)?$/, '$&%');
  const at = parseAt(value);
  if (!at) return prose.usage(clip(words, 40));
  saveConfigValue('at', value);

  // Only where a flag or the project's config would win, so that a later edit of the config still takes effect.
  const overruledBy = explainConfig(conversation.project).sources.at;
  const overrules = overruledBy !== userConfigPath();
  updateWatermark(journal, { at: overrules ? at : undefined });
  const { ceiling, tiers } = limitsOf(journal.read(), at) ?? {};
  const tokens = 'share' in at ? (tiers?.heldFrom ?? tiers?.boundary) : undefined;
  const saved = prose.thresholdSaved(value, tokens, overrules ? overruledBy : undefined);
  if (!ceiling || !tiers?.heldFrom) return saved;
  updateWatermark(journal, { warned: [...(watermarkOf(journal.read()).warned ?? []), `at ${tiers.heldFrom}`] });
  return `${saved}\n${prose.thresholdHeld(tiers.heldFrom, tiers.boundary, ceiling.tokens)}`;
}
