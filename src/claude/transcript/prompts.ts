import { asRecord, asText, type Happening, type Prompt } from '../../core/history.ts';
import { KICKOFF } from '../../core/texts/handoff.ts';
import { isAtLeast } from '../../lib/versions.ts';
import { blocksOf, type Row, textOf, textsOf } from './rows.ts';
import { backgroundEnd } from './tools.ts';

/** Older releases do not say who wrote a user row, so the client's own are known by how they begin. */
const CLIENT_TEXT = new RegExp(
  `^(?:${[
    /<(?:local-command-\w+|bash-std(?:out|err)|(?:task|bash|agent)-notification|[\w-]{1,40}-hook|tick)>/,
    /<(?:teammate-message|cross-session-message|channel|scheduled-task)[ >]/,
    /(?:Another Claude|A peer) session sent a message(?: while you were working)?:\n/,
    /Activity was observed in the bound conversation(?: while you were working)?:/,
    /\[Request interrupted by user[^\]]{0,40}\]$/,
    /\[Image: (?:source|original)/,
    /\w{1,30} hook (?:feedback|blocking error)/,
    /Caveat: The messages below were generated/,
    /This session is being continued from a previous conversation/,
    /Base directory for this skill: /,
  ]
    .map(({ source }) => source)
    .join('|')})`,
);
const CLIENT_PREFACE = /^(?:\s*<(system-reminder|ide_\w+)>[\s\S]*?<\/\1>)+/;
const TYPED_BY_TIDEMARK = /^(?:<pasted_content[^>]*>\s*|The tidemark plugin sent a message:\s*)?\[tidemark\]/;

/** From this release on, every prompt that the person sends is marked as theirs. */
const MARKS_PROMPTS_FROM = '2.1.240';
/** The person's slash commands and `!` commands get no such mark. */
const COMMAND = /^<(?:command-name|command-message|bash-input)>/;

/** Who wrote a user row or a queued prompt. Undefined if only its text can tell. */
export function originOf(row: Row): unknown {
  const { isMeta, origin, promptSource, commandMode = 'prompt' } = row.attachment ?? row;
  if (isMeta || promptSource === 'system' || commandMode !== 'prompt') return { kind: 'client' };
  if (origin || promptSource) return origin;
  const wouldBeMarked = isAtLeast(asText(row.version) || '0', MARKS_PROMPTS_FROM);
  const text = textOf(row.attachment?.prompt ?? row.message?.content);
  return wouldBeMarked && !COMMAND.test(text) ? { kind: 'unknown' } : undefined;
}

/** The row that follows a plan accepted with "clear context". Only the feedback in it is the person's own. */
export function* readPlan(row: Row, place: Pick<Prompt, 'id' | 'parent'>): Generator<Happening> {
  const plan = asText(row.planContent);
  yield { kind: 'prompt', prompt: { ...place, form: 'plan', text: plan } };
  const rest = textOf(row.message?.content).replace(plan, '');
  const text = asText(row.planFeedback ?? /\n\nUser feedback on this plan: ([\s\S]+)/.exec(rest)?.[1]).trim();
  if (text) yield { kind: 'prompt', prompt: { id: `${place.id}.feedback`, form: 'typed', text } };
}

/** What a message in the user's role holds: the user's words, news of background work, or nothing of note. */
export function* readMessage(
  content: unknown,
  origin: unknown,
  place: Pick<Prompt, 'id' | 'parent'>,
): Generator<Happening> {
  const blocks = blocksOf(content);
  const texts = textsOf(blocks);
  yield* texts.flatMap(endedInBackground);
  if ((asRecord(origin).kind ?? 'human') !== 'human') return;

  const own = texts.map((text) => text.replace(CLIENT_PREFACE, '').replace(KICKOFF, '').trim());
  const text = own.filter((part) => part && !CLIENT_TEXT.test(part)).join('\n');
  if (TYPED_BY_TIDEMARK.test(text)) return;
  const words = asTyped(text || (blocks.some(({ type }) => type === 'image') ? '[Image]' : ''));
  // The focus of a /compact may be the agent's, typed by Tidemark.
  if (words.text && !/^\/compact(\s|$)/.test(words.text)) yield { kind: 'prompt', prompt: { ...place, ...words } };
}

export function endedInBackground(text: string): Happening[] {
  if (!/^\s*<(task|bash|agent)-notification>/.test(text)) return [];
  const id = tagged('task-id', text) ?? tagged('shell-id', text) ?? tagged('agent-id', text);
  const status = tagged('status', text);
  if (!id || !status || status === 'running') return [];
  // The summary quotes the agent's description first, so only its end can be trusted.
  const code = /exit code (\d+)\)?\.?$/.exec(tagged('summary', text) ?? '')?.[1];
  return [backgroundEnd(id, code && Number(code))];
}

function asTyped(text: string): Pick<Prompt, 'form' | 'text'> {
  if (text.startsWith('<bash-input>')) return { form: 'shell', text: `!${tagged('bash-input', text) ?? ''}` };
  if (!/^<command-(name|message)>/.test(text)) return { form: 'typed', text };
  const name = tagged('command-name', text)?.replace(/^\/?/, '/');
  const args = tagged('command-args', text) ?? '';
  // A command that becomes a prompt leads with its message; one that the client handles itself, with its name.
  const form = text.startsWith('<command-name>') ? 'setting' : 'typed';
  return { form, text: name && (args || form === 'typed') ? `${name} ${args}`.trim() : '' };
}

function tagged(tag: string, text: string): string | undefined {
  const start = text.indexOf(`<${tag}>`);
  const end = text.indexOf(`</${tag}>`, start);
  return start === -1 || end === -1 ? undefined : text.slice(start + tag.length + 2, end).trim();
}

export type Author = 'person' | 'tidemark' | 'client';

/** Going by its text alone, and by the transcript's own note of its origin if there is one. */
export function authorOf(content: unknown, origin?: unknown): Author {
  if (TYPED_BY_TIDEMARK.test(textOf(content))) return 'tidemark';
  const spoken = [...readMessage(content, origin, { id: '' })].some(({ kind }) => kind === 'prompt');
  return spoken ? 'person' : 'client';
}
