import { renameSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Conversation } from '../../core/ledger/fields.ts';
import { isWithin } from '../../core/ledger/paths.ts';
import { kickoffLine } from '../../core/texts/handoff.ts';
import { readVersioned, unlessMissing, writeVersioned } from '../../lib/files.ts';
import { stateDir } from '../../lib/paths.ts';
import { clip } from '../../lib/text.ts';
import type { Hook } from '../../session/hooks/hook-io.ts';
import { whyNeverTypes } from '../../session/requests.ts';
import { plainWords } from '../../session/submissions.ts';
import { membershipOf, readHandoff, TaskJournal } from './tasks.ts';

type Kickoff = { token: string; project: string };

/** The line for the input box, and the conversation whose ledger it brings. */
type Offer = { text: string; from: string };

/** With the fixed words, far below the length at which the input box folds a paste away. */
const NOTE_LENGTH = 240;

/** Leaves the conversation's ledger, and its task, for the next one in this project and worktree. */
export function saveKickoff(conversation: Conversation): void {
  const { session } = conversation;
  const { task, token } = membershipOf(session) ?? {};
  if (!task || !token) throw new Error('the ledger has no load code');
  new TaskJournal(task).accepts({ type: 'parked', session });
  writeVersioned(pathOf(conversation, 'waiting'), { token, project: conversation.project } satisfies Kickoff);
  rmSync(pathOf(conversation, 'offered'), { force: true });
}

/** Puts the line in the input box of a conversation that starts empty. Returns the conversation that left it. */
export function offerKickoff({ journal, conversation }: Hook): string | undefined {
  if (process.env.TIDEMARK_UNATTENDED || whyNeverTypes(journal.read())) return undefined;
  const offer = claimKickoff(conversation);
  if (offer) journal.dispatch({ type: 'draft-wanted', text: offer.text });
  return offer?.from;
}

/** The same line, even if it was offered before. Returns what to tell the person. */
export function offerAgain({ journal, conversation }: Hook): string {
  const { text } = claimKickoff(conversation) ?? readOffer(conversation, 'offered') ?? {};
  if (!text) return 'No kickoff is saved for this project. /tidemark:wrap-up leaves one.';
  const reason = whyNeverTypes(journal.read());
  if (reason) return `Send this yourself, since ${reason}:\n${text}`;
  journal.dispatch({ type: 'draft-wanted', text });
  return 'The kickoff will be in the input box once you have stopped typing for a few seconds.';
}

/** Of any number of conversations that ask at once, one gets it. */
function claimKickoff(conversation: Conversation): Offer | undefined {
  const offer = readOffer(conversation, 'waiting');
  if (!offer) return undefined;
  return unlessMissing(() => {
    renameSync(pathOf(conversation, 'waiting'), pathOf(conversation, 'offered'));
    return offer;
  });
}

function readOffer(conversation: Conversation, stage: 'waiting' | 'offered'): Offer | undefined {
  const kickoff = readVersioned<Kickoff>(pathOf(conversation, stage));
  if (!kickoff) return undefined;
  // The folder's name is the same for `a-b` and `a/b`. A worktree lies inside its project.
  const areNested = isWithin(kickoff.project, conversation.project) || isWithin(conversation.project, kickoff.project);
  const handoff = areNested && readHandoff(kickoff.token);
  if (!handoff) return undefined;
  const { token, task: id, ledger } = handoff;
  const task = new TaskJournal(id).read();
  // Once it is loaded, revised or finished, the work has moved on.
  if (task.finished || task.token !== token || task.session !== ledger.session) return undefined;
  // Claude Code acts on a few words wherever they stand in a prompt, and all of them begin so.
  const note = plainWords(ledger.fields.next).replace(/\b(ultra)(?=\w)/gi, '$1-');
  return { text: kickoffLine(token, ledger.savedAt, clip(note, NOTE_LENGTH, '...')), from: ledger.session };
}

/** Claude Code keeps one folder of transcripts for each project and worktree, and moves a conversation between them. */
function pathOf({ transcript }: Conversation, stage: 'waiting' | 'offered'): string {
  return join(stateDir(), 'kickoffs', basename(dirname(transcript)), `${stage}.json`);
}
