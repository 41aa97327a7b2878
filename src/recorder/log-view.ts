import { alignColumns, clip, formatDuration, formatTime, formatTokens } from '../lib/text.ts';
import { asRestart, type FlightRecord, type HandoffResult, type Restart } from '../session/flight-log/read.ts';
import { skippedSummary } from './conversations.ts';

const HEADINGS = 'WHEN PROJECT SESSION BY BEFORE AFTER LANDED LEDGER SUMMARY WAITED TOOK OUTCOME'.split(' ');
const STOP_ENDINGS = {
  tidemark: 'recovered',
  client: 'went on by itself',
  person: 'stopped until you came',
  exit: 'stopped',
};
const NUMERIC_COLUMNS = [4, 5, 9, 10];

/** The heading, then a line per record. */
export function logLines(records: FlightRecord[]): string[] {
  return alignColumns([HEADINGS, ...records.map(cells)], NUMERIC_COLUMNS);
}

const withCommonFields = (own: string): string[] => `kind id at session project ${own}`.split(' ');

const PUBLIC_FIELDS = {
  wait: withCommonFields('reason'),
  stop: withCommonFields('cause reason tries endedBy lastedMs'),
  headroom: withCommonFields('version model tokens'),
  handoff: withCommonFields('via summary preTokens ledger ledgerAgeMs waitedMs tookMs outcome reason'),
  compaction: withCommonFields(
    'version model trigger preTokens postTokens carriedTokens summary midTask tool ledger ledgerAgeMs waitedMs tookMs outcome reason',
  ),
};

/** The public form of a record: every field is there, as null if it is not known. */
export function logEntry(record: FlightRecord): object {
  const known: Record<string, unknown> = { summary: false, ...record };
  if (record.kind === 'compaction') {
    const { midTask = false, tool, handoff } = record;
    Object.assign(known, handoff, {
      id: record.id,
      summary: !skippedSummary(record),
      midTask,
      tool: midTask ? tool : null,
    });
  }
  return Object.fromEntries(PUBLIC_FIELDS[record.kind].map((field) => [field, known[field] ?? null]));
}

export function describeLanding({ midTask, tool, trigger }: Restart): string {
  if (midTask) return tool ? `mid-task: ${clip(shortToolName(tool), 24)}` : 'mid-task';
  if (trigger === 'tidemark') return 'at a boundary';
  return midTask === undefined ? '?' : 'between turns';
}

export function describeLedger({ ledger, ledgerAgeMs }: Restart): string {
  return ledger === 'agent' && ledgerAgeMs !== undefined
    ? `agent, ${formatDuration(ledgerAgeMs)} old`
    : `${ledger ?? '?'}`;
}

export function describeOutcome({ outcome = '', reason }: Partial<HandoffResult>): string {
  return reason ? `${outcome}: ${reason}` : outcome;
}

export function tokensOrUnknown(tokens?: number | null): string {
  return typeof tokens === 'number' ? formatTokens(tokens) : '?';
}

export function shortToolName(tool: string): string {
  return tool.startsWith('mcp__') ? tool.slice(tool.lastIndexOf('__') + 2) : tool;
}

function cells(record: FlightRecord): string[] {
  const compaction = asRestart(record);
  const result = resultOf(record);
  return [
    formatTime(record.at),
    clip(record.project.slice(record.project.lastIndexOf('/') + 1), 24),
    record.session.slice(0, 8),
    `${compaction ? compaction.trigger : 'tidemark'}`,
    compaction ? tokensOrUnknown(compaction.preTokens) : '',
    compaction ? tokensOrUnknown(compaction.postTokens) : '',
    compaction ? describeLanding(compaction) : '',
    compaction ? describeLedger(compaction) : '',
    compaction ? (skippedSummary(compaction) ? 'skipped' : 'ran') : '',
    result?.waitedMs === undefined ? '' : formatDuration(result.waitedMs),
    result?.tookMs === undefined ? '' : formatDuration(result.tookMs),
    result ? describeOutcome(result) : '',
  ];
}

function resultOf(record: FlightRecord): Partial<HandoffResult> | undefined {
  if (record.kind === 'wait') return { outcome: 'waiting', reason: record.reason };
  if (record.kind === 'stop')
    return { outcome: STOP_ENDINGS[record.endedBy ?? 'exit'], reason: record.reason, waitedMs: record.lastedMs };
  if (record.kind === 'headroom') return { outcome: 'ceiling raised', reason: `${formatTokens(record.tokens)} fitted` };
  return record.kind === 'handoff' ? record : record.handoff;
}
