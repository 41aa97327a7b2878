import { existsSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { awaitOpenCall } from '../claude/transcript/latest.ts';
import { growthSince, readOccupancy } from '../claude/transcript/usage.ts';
import type { Request } from '../core/handoff/events.ts';
import { MIN_GROWTH_TOKENS, REQUEST_LIFE_MS } from '../core/handoff/limits.ts';
import { handoffOf } from '../core/handoff/machine.ts';
import type { Conversation, LedgerFields } from '../core/ledger/fields.ts';
import { LEDGER_SCHEMAS, type LedgerCall, type LedgerTool } from '../core/ledger/schema.ts';
import * as prose from '../core/texts/handoff.ts';
import { failedAfterSaving, listsCarried, noHandoffRequested } from '../core/texts/ledger.ts';
import { orLog } from '../lib/log.ts';
import { redact } from '../lib/redact.ts';
import { lookAt, whyKeyboardIsTaken } from '../submit/keyboard.ts';
import { readActivity } from './activity.ts';
import { contain, emit, type Saved } from './feature.ts';
import type { ClientJournal } from './journal.ts';
import { inheritLedgers } from './ledger/inherit.ts';
import { ledgerPath, saveLedger, writeReadable } from './ledger/store.ts';
import { describeRequest, modCanSubmit, whyNeverSubmits } from './requests.ts';
import { commandFits } from './submissions.ts';
import { defineTool, type Tool, type ToolCall } from './tool.ts';
import { updateWatermark } from './watermark.ts';

const NO_NEXT_TURN = 'this headless run ends with your answer';

type Signaller = ToolCall & { conversation: Conversation };

export const checkpointTool: Tool = ledgerTool('checkpoint');
export const readyTool: Tool = ledgerTool('ready');

function ledgerTool(name: LedgerTool): Tool {
  return defineTool({
    name,
    description: prose.TOOL_DESCRIPTIONS[name],
    schema: LEDGER_SCHEMAS[name],
    isAlwaysLoaded: true,
    savesLedger: true,
    run: (call, by) =>
      // The readable copy is made from what was saved, so the answer need not wait for it.
      signal(name, call, by).finally(() =>
        setImmediate(orLog, 'copying a ledger', () => writeReadable(by.conversation.session)),
      ),
  });
}

/** Returns the answer for the caller, or throws it. */
async function signal(tool: LedgerTool, call: LedgerCall, by: Signaller): Promise<string> {
  const { journal, conversation } = by;
  const handsOff = tool === 'ready' && call.then !== 'end';
  const leaves = handsOff ? (handoffOf(journal.read()) ?? journal.read().settings).via === 'clear' : tool === 'ready';
  const remarks = await save(conversation, call.fields, { byReady: tool === 'ready', leaves }).catch((error: Error) => {
    throw new Error(prose.saveFailed(error.message), { cause: error });
  });
  if (tool === 'checkpoint')
    return [prose.checkpointSaved, ...(call.then ? [noHandoffRequested] : []), ...remarks].join(' ');
  const answer = await (handsOff ? requestHandoff(call, by) : endDay(by)).catch((error: Error) => {
    throw new Error(failedAfterSaving(error.message), { cause: error });
  });
  return [answer, ...remarks].join(' ');
}

async function endDay({ journal, conversation }: Signaller): Promise<string> {
  journal.dispatch({ type: 'day-ended' });
  updateWatermark(journal, { endingDay: true });
  return [prose.dayEnded, ...(await emit('dayEnded', conversation)).flat()].join(' ');
}

async function requestHandoff(call: LedgerCall, by: Signaller): Promise<string> {
  const { journal, caller } = by;
  const [focus, growthTokens] = await Promise.all([call.focus && redact(call.focus), measureGrowth(by)]);
  const client = journal.read();
  const next = call.then === 'end' ? undefined : call.then;
  if (next === 'wait' && client.settings.headless === 'hands-off') return prose.handoffRefused(NO_NEXT_TURN);
  const request = describeRequest(
    client,
    caller === 'agent' || readActivity(client) === 'working',
    handoffOf(client)?.via,
  );
  // The mod needs no input box. If something else holds it up, the hook that follows this call tells the agent.
  const heldUpBy = request.offer || !modCanSubmit(client) ? await checkInputBox(journal, request) : undefined;
  const [answer] = journal.dispatch({ type: 'ready', ...request, next, focus, growthTokens, heldUp: !!heldUpBy });
  if (answer?.type === 'refuse') return prose.handoffRefused(answer.reason, answer.byHand);
  if (answer?.type !== 'accept') throw new Error('the request could not be recorded');
  if (!answer.resume) return prose.handoffWillWait;
  return heldUpBy ? prose.handoffHeldUp(heldUpBy, '') : prose.handoffWillResume;
}

/** Returns why typing has to wait. If it can never be done, notes that in the request. */
async function checkInputBox(journal: ClientJournal, request: Request): Promise<string | undefined> {
  const seen = await lookAt(journal);
  const client = journal.read();
  const tooSmall = seen.box && !commandFits(client, request, seen.box);
  request.cannotSubmit = whyNeverSubmits(client, seen.obstacle) ?? (tooSmall ? prose.PANE_TOO_SMALL : undefined);
  return whyKeyboardIsTaken({ ...seen, lastKeyMs: 0 }, Date.now());
}

async function measureGrowth({
  journal,
  conversation: { transcript },
  toolUseId,
}: Signaller): Promise<number | undefined> {
  const { lastAttemptAtMs, phase } = journal.read();
  if (lastAttemptAtMs === undefined || phase.name !== 'idle') return undefined;
  const growth = growthSince(transcript, lastAttemptAtMs);
  if (growth >= MIN_GROWTH_TOKENS || !toolUseId) return growth;
  await awaitOpenCall(transcript, ({ id }) => id === toolUseId);
  // With no reading, time has to stand in for growth.
  if (!readOccupancy(transcript) && Date.now() - lastAttemptAtMs > REQUEST_LIFE_MS) return undefined;
  return growthSince(transcript, lastAttemptAtMs);
}

/** Returns sentences for the answer. The ledger is on disk before any feature sees it. If it throws, nothing was saved. */
export async function save(
  conversation: Conversation,
  given: LedgerFields,
  how: Omit<Saved, 'ledger'>,
): Promise<string[]> {
  if (!existsSync(ledgerPath(conversation.session))) await inheritLedgers(conversation);
  let ledger = await saveLedger(conversation, given);
  const remarks = ledger.carried ? [listsCarried(Object.keys(ledger.carried))] : [];
  for (const { fields, remarks: more } of await emit('reviseLedger', conversation, given)) {
    const revised = isDeepStrictEqual(fields, given)
      ? ledger
      : await contain('revising a ledger', () => saveLedger(conversation, fields));
    if (!revised) continue;
    ledger = revised;
    remarks.unshift(...more);
  }
  return [...(await emit('ledgerSaved', { ...how, ledger })).flat(), ...remarks];
}
