import { describeFile, type LedgerFields, LIST_FIELDS, TEXT_FIELDS, type Worktree } from '../../core/ledger/fields.ts';
import { inert } from '../../core/texts/ledger.ts';
import { present } from '../../lib/lists.ts';
import { oneLine } from '../../lib/text.ts';
import { splitLines } from './backlog/format.ts';
import { HANDOVER_HEADINGS, handoverText } from './texts.ts';

type Handover = { fields: LedgerFields; writtenAt: string; worktree?: Worktree; backlogNotes: string[] };

const MAX_UNCOMMITTED = 30;
const STALE = /^\s*#\s*STALE\b/i;

/** The ledger's own sections as Markdown. The user's prompts stay out: this file may be published. */
export function renderHandover({ fields, writtenAt, worktree, backlogNotes }: Handover): string {
  const sections = [
    ...[...TEXT_FIELDS, ...LIST_FIELDS].map((name) => ({ name, texts: [fields[name] ?? []].flat().map(inert) })),
    { name: 'files', texts: (fields.files ?? []).map(describeFile).map(inert) },
    { name: 'worktree', texts: worktree ? describeWorktree(worktree) : [] },
    { name: 'backlog', texts: backlogNotes },
  ];
  const blocks = sections
    .filter(({ texts }) => texts.length > 0)
    .map(({ name, texts }) => `## ${HANDOVER_HEADINGS[name] ?? name}\n\n${texts.map(bullet).join('\n')}`);
  return `${[handoverText.title(writtenAt), handoverText.intro, ...blocks, '---', handoverText.expiry].join('\n\n')}\n`;
}

export function isStale(text: string): boolean {
  return STALE.test(text);
}

/** A title is replaced. Any other first line says something, and stays. */
export function markStale(text: string, day: string): string {
  const [, mark = '', title = ''] = /^(\ufeff?)(# [^\r\n]*)?/.exec(text) ?? [];
  const newline = title ? '' : (/\r\n?|\n/.exec(text)?.[0] ?? '\n');
  return mark + handoverText.stale(day) + newline + text.slice(mark.length + title.length);
}

/** Later lines are indented, so no text can pass for a heading or an item of its own. */
function bullet(text: string): string {
  return `- ${text.trim().replace(/\n(?=.)/g, '\n  ')}`;
}

function describeWorktree({ branch, uncommitted }: Worktree): string[] {
  const rest = uncommitted.length - MAX_UNCOMMITTED;
  const shown = uncommitted.slice(0, MAX_UNCOMMITTED);
  return present([handoverText.branch(branch, uncommitted.length), ...shown, rest > 0 && `and ${rest} more`]);
}

export type OpenItem = { kind: 'task' | 'next' | 'awaiting' | 'other'; text: string };

const OPEN_HEADING =
  /\b(?:in[ -]?flight|in progress|open|next|to[ -]?dos?|pending|awaiting|waiting|block(?:ed|ers?)|unresolved|remaining|unfinished|outstanding|follow[ -]?ups?)\b/i;
const SETTLED_HEADING = /\b(?:lessons?|decided|decisions?|files|verify)\b/i;
const HEADING = /^\ufeff?(?:(#{1,6})\s+(.*)|\*\*([^*]{1,80})\*\*:?\s*$)/;
const NOTHING = /^[(_*]*(?:none|nothing|n\/a)[.)_*]*$/i;
const LIST_ITEM = /^(?:[-*+•]|\d{1,9}[.)])\s+(?:\[([ xX])\]\s+)?/;

/**
 * What a handover leaves unfinished, whoever wrote it: each bullet or paragraph under a heading for open work, and
 * each unticked box anywhere.
 */
export function openItemsOf(handover: string): OpenItem[] {
  const items: OpenItem[] = [];
  let section: { kind: OpenItem['kind']; level: number } | undefined;
  /** Takes the lines that continue a bullet or a paragraph, even one that is not kept. */
  let current: OpenItem | undefined;
  let afterBlank = false;
  let fenced = false;
  for (const line of splitLines(handover)) {
    const heading = !fenced && HEADING.exec(line);
    const listed = !fenced && LIST_ITEM.exec(line);
    const isFence = /^(?:```|~~~)/.test(line);
    if (isFence) fenced = !fenced;
    else if (heading) {
      const level = heading[1]?.length ?? 6;
      const title = (heading[2] ?? heading[3] ?? '').trim();
      // A subheading stays within the open section above it.
      if (!section || level <= section.level || SETTLED_HEADING.test(title)) {
        const kind = level > 1 || !/hand-?o(?:ver|ff)|stale/i.test(title) ? kindOf(title) : undefined;
        section = kind && { kind, level };
      }
      current = undefined;
    } else if (!fenced && /^-{3,}\s*$/.test(line)) section = current = undefined;
    else if (line.trim() && !listed && current && (fenced || !afterBlank || /^\s/.test(line))) current.text += line;
    else if (line.trim()) {
      const box = listed ? listed[1] : undefined;
      current = { kind: section?.kind ?? 'other', text: line.slice(listed ? listed[0].length : 0) };
      if (box ? box === ' ' || section?.kind === 'task' : section) items.push(current);
    }
    afterBlank = !line.trim();
  }
  return items
    .map(({ kind, text }) => ({ kind, text: oneLine(text) }))
    .filter(({ text }) => /[\p{L}\p{N}]/u.test(text) && !NOTHING.test(text));
}

function kindOf(title: string): OpenItem['kind'] | undefined {
  const own = Object.keys(HANDOVER_HEADINGS).find((name) => HANDOVER_HEADINGS[name] === title);
  if (own === 'task' || own === 'next' || own === 'awaiting') return own;
  return OPEN_HEADING.test(title) && !SETTLED_HEADING.test(title) ? 'other' : undefined;
}
