import { existsSync } from 'node:fs';
import { transcriptSize } from '../../claude/transcript/milestones.ts';
import { liveStart } from '../../claude/transcript/rows.ts';
import { describeCall, type Search, searchHistory } from '../../claude/transcript/search.ts';
import { isOwnTool } from '../../claude/transcript/tools.ts';
import { type Happening, passageId, SESSION_LETTERS } from '../../core/history.ts';
import type { Conversation } from '../../core/ledger/fields.ts';
import { inert, VOICE_TAGS } from '../../core/texts/ledger.ts';
import { redact } from '../../lib/redact.ts';
import { clip, formatTime, oneLine, printable } from '../../lib/text.ts';
import { loadLedgers, loadPredecessors } from '../../session/ledger/store.ts';
import { notesOf } from '../../session/turn-notes.ts';

/** The part of one conversation's transcript that is no longer in the context. */
export type Stretch = { session: string; transcript: string; to: number; gone: boolean };

/** A piece of an entry's text. `what` is asked only of a part that is shown, since it may read the transcript. */
export type Part = { kind: keyof typeof VOICES; text: string; what?: () => string; isOwnSearch?: boolean };

/** All that was said or done at one place in a transcript. */
export type RecallEntry = { stretch: Stretch; offset: number; at?: string; parts: Part[] };

/** `skip` counts the characters of the entry that were shown already. */
export type PassageStart = { index: number; offset: number; skip: number };

/** Oldest first. */
export function stretchesOf({ session, transcript }: Conversation): Stretch[] {
  const earlier = loadPredecessors(session).map((one) => {
    // A transcript moves when its conversation is resumed in a worktree.
    const path = existsSync(one.transcript) ? one.transcript : (loadLedgers(one.session).mechanical ?? one).transcript;
    return { session: one.session, transcript: path, to: transcriptSize(path), gone: !existsSync(path) };
  });
  const to = liveStart(transcript);
  return to > 0 ? [...earlier, { session, transcript, to, gone: false }] : earlier;
}

/** Every entry in the range, each with the note on the turn that it begins. Many have no parts. */
export function* entriesIn(stretch: Stretch, search: Search): Generator<RecallEntry> {
  if (stretch.gone) return;
  const notes = notesOf(stretch);
  for (const { offset, at, events } of searchHistory(stretch.transcript, { ...search, always: (at) => at in notes })) {
    const parts = events.flatMap((event) => partOf(event, stretch.transcript, offset) ?? []);
    // The user's words come before an output that shares their place, however long that is.
    parts.sort((a, b) => Number(a.kind === 'output') - Number(b.kind === 'output'));
    if (notes[offset]) parts.push({ kind: 'note', text: notes[offset] });
    yield { stretch, offset, at, parts };
  }
}

function partOf(event: Happening, transcript: string, offset: number): Part | undefined {
  if (event.kind === 'compaction') return { kind: 'compaction', text: '' };
  if (event.kind === 'reply') return { kind: 'reply', text: event.text };
  if (event.kind === 'prompt')
    return { kind: event.prompt.form === 'plan' ? 'plan' : 'prompt', text: event.prompt.text };
  if (event.kind === 'output') {
    const lead = event.failed ? 'error from' : 'output of';
    const what = (): string => `${lead} ${describeCall(transcript, event.callId, offset) ?? 'a tool'}`;
    return { kind: 'output', text: event.output, what };
  }
  if (event.kind !== 'call-start') return undefined;
  const { tool, input } = event.call;
  // Strings stay as they were written, so that a command or an edit can be copied out.
  const lines = Object.entries(input).map(
    ([name, value]) => `${name}: ${typeof value === 'string' ? value : JSON.stringify(value)}`,
  );
  return {
    kind: 'call',
    text: lines.join('\n'),
    what: () => `call of ${tool}`,
    isOwnSearch: isOwnTool(tool, 'recall'),
  };
}

/** Before any cutting or matching: half a secret is not recognised, and a match would give one away. */
export function cleanText({ text }: { text: string }): Promise<string> {
  return redact(printable(text));
}

export function idOf({ stretch, offset }: RecallEntry, skip = 0): string {
  return `${passageId(stretch.session, offset)}${skip > 0 ? `+${skip}` : ''}`;
}

export function placeOf(id: string, stretches: Stretch[]): PassageStart {
  const [, letters, position = '', skip = 0] = /^([\w-]+)\.([\da-z]{1,10})(?:\+(\d{1,10}))?$/.exec(id.trim()) ?? [];
  const index = stretches.findIndex(({ session }) => session.slice(0, SESSION_LETTERS) === letters);
  const offset = Number.parseInt(position, 36);
  if (offset < (stretches[index]?.to ?? 0)) return { index, offset, skip: Number(skip) };
  const quoted = JSON.stringify(clip(id, 40));
  throw new Error(`${quoted} is not an id in this line of work. Copy one from a result of \`recall\`.`);
}

/** About 2,000 tokens. */
export const PAGE_LENGTH = 8_000;

const { user, agent, record } = VOICE_TAGS;
const VOICES = {
  prompt: user,
  plan: agent,
  reply: agent,
  note: agent,
  call: agent,
  output: record,
  compaction: record,
};

/** Clean text of this part, inside the tag that says whose it is. */
export async function quote(entry: RecallEntry, part: Part, text: string): Promise<string> {
  const tag = VOICES[part.kind];
  const time = entry.at ? ` time="${formatTime(entry.at)}"` : '';
  const what = JSON.stringify(clip(oneLine(await cleanText({ text: part.what?.() ?? part.kind })), 120));
  const head = `${tag} id="${idOf(entry)}"${time} what=${inert(what)}`;
  return text ? `<${head}>\n${inert(text)}\n</${tag}>` : `<${head}/>`;
}
