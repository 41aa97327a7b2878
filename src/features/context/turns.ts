import { existsSync } from 'node:fs';
import { readLiveHistory } from '../../claude/transcript/history.ts';
import { liveStart } from '../../claude/transcript/rows.ts';
import type { Conversation } from '../../core/ledger/fields.ts';
import { sha256 } from '../../lib/files.ts';
import { redact, redactAll } from '../../lib/redact.ts';
import { clip, formatCount, formatTime, oneLine, plural } from '../../lib/text.ts';
import { addNotes, notesOf } from '../../session/turn-notes.ts';

/** Without a prompt, it is the work that went on after a handoff. */
type Turn = { offset: number; atMs: number; prompt?: string; calls: number; edited: Set<string> };

const MAX_TURNS_SHOWN = 80;
const MAX_NOTE_LENGTH = 2_000;

/** The turns in the live context, numbered from 1, under the id of this snapshot. */
export async function listTurns(conversation: Conversation): Promise<string> {
  const turns = liveTurns(conversation.transcript);
  const notes = notesOf(conversation);
  const hidden = Math.max(0, turns.length - MAX_TURNS_SHOWN);
  const cut = hidden > 0 ? ` The first ${plural(hidden, 'turn')} are not shown.` : '';
  const lines = [
    `Snapshot ${snapshotOf(conversation, turns)}: the turns since the last compaction, with the start of each prompt as data.${cut} Notes are optional. One says what its turn found or decided that the repository does not show; send them as \`notes\` with this \`snapshot\`.`,
  ];
  for (const [index, { offset, atMs, prompt, calls, edited }] of turns.slice(hidden).entries()) {
    const opening = prompt ? JSON.stringify(clip(oneLine(await redact(prompt)), 80)) : '(carried on)';
    const work = [
      plural(calls, 'call'),
      edited.size && `${plural(edited.size, 'file')} edited`,
      notes[offset] && 'noted',
    ];
    lines.push(`${hidden + index + 1}. ${formatTime(atMs)} ${opening}: ${work.filter(Boolean).join(', ')}`);
  }
  return lines.join('\n');
}

/** Saves all of the notes, or none. They are keyed by turn number. */
export async function saveTurnNotes(
  conversation: Conversation,
  snapshot: string | undefined,
  notes: Record<string, unknown>,
): Promise<string> {
  if (!snapshot)
    throw new Error(
      'Nothing was saved: notes need the `snapshot` that they were written for. List the turns to get it.',
    );
  const turns = liveTurns(conversation.transcript);
  if (snapshot.trim().toLowerCase() !== snapshotOf(conversation, turns))
    throw new Error(
      'Nothing was saved: that snapshot is not the current one, as a prompt or a compaction has come since. List the turns again, and send the notes with the new snapshot.',
    );
  const given = Object.entries(notes).map(([number, note]) => ({ number, note, turn: turns[Number(number) - 1] }));
  const problems = given.flatMap(({ number, note, turn }) => {
    const problem = turn ? faultIn(note) : `there is no such turn; they run from 1 to ${turns.length}`;
    return problem ? `turn ${clip(oneLine(number), 20)}: ${problem}` : [];
  });
  const listed = problems.slice(0, MAX_TURNS_SHOWN).join('\n');
  if (listed) throw new Error(`Nothing was saved. Correct these and send all the notes again:\n${listed}`);
  addNotes(conversation, await redactAll(Object.fromEntries(given.map(({ turn, note }) => [turn?.offset, note]))));
  return `Saved ${plural(given.length, 'note')}. \`recall\` shows and searches them after the next compaction or clear.`;
}

function faultIn(note: unknown): string | undefined {
  if (typeof note !== 'string') return 'the note must be a string';
  if (!note.trim()) return 'the note is empty; leave the turn out instead';
  if (note.length <= MAX_NOTE_LENGTH) return undefined;
  return `the note has ${formatCount(note.length)} characters, and the limit is ${formatCount(MAX_NOTE_LENGTH)}`;
}

function liveTurns(transcript: string): Turn[] {
  if (!existsSync(transcript)) return [];
  const from = liveStart(transcript);
  const turns: Turn[] = [];
  for (const event of readLiveHistory(transcript)) {
    const { kind, offset, atMs } = event;
    const prompt = kind === 'prompt' && ['typed', 'plan'].includes(event.prompt.form) ? event.prompt.text : undefined;
    const carriesOn = turns.length === 0 && (kind === 'reply' || kind === 'call');
    if (prompt || carriesOn) turns.push({ offset: prompt ? offset : from, atMs, prompt, calls: 0, edited: new Set() });
    const turn = turns.at(-1);
    if (turn && kind === 'call') turn.calls++;
    if (kind === 'edit' && event.applied) turn?.edited.add(event.path);
  }
  // Work that carries on may so far be only the call for this list, which has no result yet.
  return turns.length > 0 ? turns : [{ offset: from, atMs: Date.now(), calls: 0, edited: new Set() }];
}

/** Further work in the last turn leaves it as it is; a new turn or a compaction does not. */
function snapshotOf({ session }: Conversation, turns: Turn[]): string {
  const offsets = turns.map(({ offset }) => offset);
  return sha256(`${session} ${offsets}`).slice(0, 8);
}
