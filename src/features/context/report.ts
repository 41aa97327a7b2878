import { readLiveHistory } from '../../claude/transcript/history.ts';
import { readLiveRequests, readOccupancy } from '../../claude/transcript/usage.ts';
import type { Conversation } from '../../core/ledger/fields.ts';
import { inProject } from '../../core/ledger/paths.ts';
import { present, sum } from '../../lib/lists.ts';
import { redactAll } from '../../lib/redact.ts';
import { alignColumns, clip, formatTokens, oneLine, plural } from '../../lib/text.ts';
import { loadLedger } from '../../session/ledger/store.ts';
import { type Breakdown, breakDown, type NamedCost } from './breakdown.ts';
import { applyChoices, type Choices, choicesOf, leftOut } from './choices.ts';
import { choicesNote, type NotKept, notKept } from './texts.ts';

/** `kept` is the ledger's list of files, or the one proposed, as it would be saved now. */
type ContextReport = Breakdown & { choices: Choices; kept: string[]; notKept: NotKept; remarks: string[] };

const MAX_ROWS = 25;
const NUMBER_COLUMNS = [1, 2, 3, 4];

export function contextReport(conversation: Conversation, proposed?: string[]): Promise<ContextReport> {
  const { session, transcript, project } = conversation;
  const tokens = readOccupancy(transcript)?.tokens;
  const breakdown = breakDown(readLiveHistory(transcript), tokens, readLiveRequests(transcript));
  const named = proposed?.map((path) => ({ path })) ?? loadLedger(session)?.fields.files;
  const { fields, remarks } = applyChoices(conversation, { task: '', next: '', files: named });
  const kept = (fields.files ?? []).map(({ path }) => path);
  return redactAll({
    ...breakdown,
    files: breakdown.files.map((file) => ({ ...file, path: inProject(file.path, project) })),
    choices: choicesOf(conversation),
    kept,
    notKept: leftOut(fields.files ?? [], project, breakdown.files),
    remarks,
  });
}

export function renderContext(report: ContextReport): string {
  const { kept, otherTokens } = report;
  const files = report.files.map(({ path, tokens, reads, rereads, edits, symbols }) => ({
    name: path,
    tokens,
    cells: [reads, rereads, edits, clip(symbols.join(', '), 100)],
  }));
  const named = (costs: NamedCost[]): Row[] => costs.map((cost) => ({ ...cost, cells: [cost.uses] }));
  const other =
    otherTokens > 0 ? [{ name: 'system prompt, tools, memories, thinking', tokens: otherTokens, cells: [] }] : [];
  return present([
    describeWeight(report),
    table(['FILE', 'READS', 'RE-READS', 'EDITS', 'SYMBOLS'], files),
    table(['SKILL', 'LOADS'], named(report.skills)),
    table(['TOOL', 'CALLS'], named(report.tools)),
    table(['OTHER', 'MESSAGES'], [...named(report.conversation), ...other]),
    [...report.remarks, ...(kept.length > 0 ? notKept(report.notKept) : []), ...choicesNote(report.choices)].join('\n'),
  ]).join('\n\n');
}

function describeWeight({ tokens, freshTokens, requestsToPay }: Breakdown): string {
  if (tokens === null) return 'The size of the context is not known until the next answer.';
  const sizes = `The context holds ${formatTokens(tokens)} tokens; after a handoff and its re-reading it would hold about ${formatTokens(freshTokens)}.`;
  if (requestsToPay === null) return `${sizes} It is still too light for a handoff to pay.`;
  return `${sizes} A handoff would pay for itself in about ${plural(requestsToPay, 'request')}.`;
}

type Row = { name: string; tokens: number; cells: (string | number)[] };

function table([title = '', ...headings]: string[], all: Row[]): string {
  if (all.length === 0) return '';
  const rest = all.slice(MAX_ROWS);
  const restRow = { name: `${rest.length} more`, tokens: sum(rest.map(({ tokens }) => tokens)), cells: [] };
  const shown: Row[] = rest.length > 0 ? [...all.slice(0, MAX_ROWS), restRow] : all;
  const rows = shown.map((row) => [clip(oneLine(row.name), 160), formatTokens(row.tokens), ...row.cells.map(String)]);
  return alignColumns([[title, 'TOKENS', ...headings], ...rows], NUMBER_COLUMNS).join('\n');
}
