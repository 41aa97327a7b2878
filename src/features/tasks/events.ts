import { setImmediate as nextTick } from 'node:timers/promises';
import type { Effect } from '../../claude/hooks.ts';
import { isHistory } from '../../core/ledger/fields.ts';
import { KICKOFF } from '../../core/texts/handoff.ts';
import { isStoredFile, listDir } from '../../lib/files.ts';
import { logError } from '../../lib/log.ts';
import type { FeatureEvents, Stored } from '../../session/feature.ts';
import { offerAgain, offerKickoff, saveKickoff } from './kickoff.ts';
import { loadHandoff, takeWaitingLoad } from './load.ts';
import { fileLedger, handoffsDir, markDelivered, membershipOf, TaskJournal, tasksDir } from './tasks.ts';
import { taskWasFinished } from './texts.ts';

export const taskEvents: FeatureEvents = {
  ledgerSaved: fileLedger,
  startedEmpty: offerKickoff,
  ledgerNotes: ({ from }) => (membershipOf(from)?.finished ? [taskWasFinished] : []),
  handoffCommand: (hook, typed) => (typed.toLowerCase() === 'resume' ? { answer: offerAgain(hook) } : undefined),

  async dayEnded(conversation): Promise<string[]> {
    try {
      saveKickoff(conversation);
      return [];
    } catch (error) {
      await logError('saving a kickoff', error);
      return [`The next conversation will not be offered this ledger: ${(error as Error).message}. Tell the user.`];
    }
  },

  ledgerRestored({ conversation: { session }, from, ledgers }): string[] {
    markDelivered(session, from);
    const cleared = ledgers.agent && !isHistory(ledgers) && ledgers.agent.session !== session;
    const code = cleared && membershipOf(session)?.token;
    return code ? [`Load code: ${code}.`] : [];
  },

  // The ledger goes with a kickoff, which spares the agent a tool call. Without it, that prompt is of no use.
  async promptSubmitted({ input, conversation }): Promise<Effect[]> {
    const code = KICKOFF.exec(input.prompt ?? '')?.[1];
    if (!code) return takeWaitingLoad(conversation.session);
    try {
      return [{ type: 'tell-agent', text: await loadHandoff(conversation, code, { delivery: 'prompt' }) }];
    } catch (error) {
      const next = '/tidemark:handoff resume puts it back in the input box.';
      return [{ type: 'block-prompt', text: `The kickoff was not sent. ${(error as Error).message} ${next}` }];
    }
  },

  async pruning(runningSessions): Promise<Stored> {
    const needed = runningSessions.map((session) => ({ session, ...membershipOf(session) }));
    for (const task of listDir(tasksDir())) {
      await nextTick();
      const journal = new TaskJournal(task);
      const state = isStoredFile(journal.path) ? journal.read() : undefined;
      if (state?.session && !state.finished) needed.push({ ...state, task });
    }
    return {
      kinds: [
        { folder: handoffsDir(), name: /^\w{4}-\w{4}\.json(\.\d+\.tmp)?$/, isOwn: isStoredFile },
        { folder: tasksDir(), name: /^\w{4}-\w{4}$/, isOwn: isStoredFile },
      ],
      sessions: needed.map(({ session }) => session),
      entries: needed.flatMap(({ task = '', token }) => [task, `${token}.json`]),
    };
  },
};
