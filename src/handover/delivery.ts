import { choicesOf, unmetChoices } from '../context/choices.ts';
import { describeKept } from '../context/kept-report.ts';
import { toolsAreAllowed } from '../launch/tools.ts';
import type { Conversation } from '../ledger/fields.ts';
import { isHistory, type Ledgers } from '../ledger/render.ts';
import { taskWasFinished } from '../prose/carrying.ts';
import { choicesNote } from '../prose/context.ts';
import { recallExists } from '../prose/recall.ts';
import { logError } from '../store/log.ts';
import { membershipOf } from './tasks.ts';

/** Tidemark's own lines under a ledger. `from` is the conversation that had it before a /clear. */
export function closingNotes({ session, project }: Conversation, { agent }: Ledgers, from = session): string[] {
  return orNothing(() => [
    ...(membershipOf(from)?.finished ? [taskWasFinished] : []),
    ...choicesNote(unmetChoices(choicesOf(from), agent?.fields, project)),
    // Naming a tool that is not allowed would lead an unattended agent into a permission dialog.
    ...(toolsAreAllowed(project, undefined, ['recall']) ? [recallExists] : []),
  ]);
}

/** What the person is shown of the files that a fresh ledger keeps. */
export function keptNotice({ project }: Conversation, ledgers?: Ledgers): { type: 'tell-person'; text: string }[] {
  const files = ledgers?.agent?.fields.files;
  if (!files || isHistory(ledgers)) return [];
  const edited = ledgers.mechanical?.facts.edits.flatMap(({ path, applied, earlier }) =>
    applied && !earlier ? path : [],
  );
  return orNothing(() => [{ type: 'tell-person', text: describeKept(files, project, edited).join(' ') }]);
}

/** The ledger must arrive whatever becomes of these extras. */
function orNothing<Item>(make: () => Item[]): Item[] {
  try {
    return make();
  } catch (error) {
    void logError('delivering a ledger', error);
    return [];
  }
}
