import { basename } from 'node:path';
import { clip } from '../text/clip.ts';
import { alignColumns } from '../text/columns.ts';
import { formatDuration, formatTime, formatTokens } from '../text/format.ts';
import type { CompactionRecord, FlightRecord } from './records.ts';

const HEADINGS = [
  'WHEN',
  'PROJECT',
  'SESSION',
  'BY',
  'BEFORE',
  'AFTER',
  'LANDED',
  'LEDGER',
  'WAITED',
  'TOOK',
  'OUTCOME',
];
const NUMERIC_COLUMNS = [4, 5, 8, 9];

/** The heading, then a line per record. */
export function logLines(records: FlightRecord[]): string[] {
  const rows = records.map((record) => [
    formatTime(record.at),
    clip(basename(record.project), 24),
    record.session.slice(0, 8),
    ...details(record),
  ]);
  return alignColumns([HEADINGS, ...rows], NUMERIC_COLUMNS);
}

/** The public form of a record: every field is there, as null if it is not known. */
export function logEntry(record: FlightRecord): object {
  const { kind, id, at, session, project } = record;
  if (kind === 'wait') return { kind, id, at, session, project, reason: record.reason };
  if (kind === 'headroom') {
    const { version = null, model = null, tokens } = record;
    return { kind, id, at, session, project, version, model, tokens };
  }
  if (kind === 'handoff') {
    const { via, waitedMs, tookMs = null, outcome, reason = null } = record;
    return { kind, id, at, session, project, via, waitedMs, tookMs, outcome, reason };
  }
  return {
    kind,
    id,
    at,
    session,
    project,
    version: record.version ?? null,
    model: record.model ?? null,
    trigger: record.trigger,
    preTokens: record.preTokens ?? null,
    postTokens: record.postTokens ?? null,
    midTask: record.midTask ?? false,
    tool: (record.midTask && record.tool) || null,
    ledger: record.ledger,
    ledgerAgeMs: record.ledgerAgeMs ?? null,
    waitedMs: record.handoff?.waitedMs ?? null,
    tookMs: record.handoff?.tookMs ?? null,
    outcome: record.handoff?.outcome ?? null,
    reason: record.handoff?.reason ?? null,
  };
}

export function describeLanding({ midTask, tool, trigger }: CompactionRecord): string {
  if (midTask) return tool ? `mid-task: ${clip(shortToolName(tool), 24)}` : 'mid-task';
  if (trigger === 'tidemark') return 'at a boundary';
  return midTask === undefined ? '?' : 'between turns';
}

export function describeLedger({ ledger, ledgerAgeMs }: CompactionRecord): string {
  return ledger === 'agent' && ledgerAgeMs !== undefined ? `agent, ${formatDuration(ledgerAgeMs)} old` : `${ledger}`;
}

export function describeOutcome({ outcome = '', reason }: { outcome?: string; reason?: string } = {}): string {
  return reason ? `${outcome}: ${reason}` : outcome;
}

export function tokensOrUnknown(tokens: number | undefined): string {
  return tokens === undefined ? '?' : formatTokens(tokens);
}

export function shortToolName(tool: string): string {
  return tool.replace(/^mcp__.*__/, '');
}

function details(record: FlightRecord): string[] {
  switch (record.kind) {
    case 'compaction':
      return [
        `${record.trigger}`,
        tokensOrUnknown(record.preTokens),
        tokensOrUnknown(record.postTokens),
        describeLanding(record),
        describeLedger(record),
        ...timing(record.handoff),
      ];
    case 'handoff':
      return ['tidemark', '', '', '', '', ...timing(record)];
    case 'wait':
      return ['tidemark', '', '', '', '', ...timing({ outcome: 'waiting', reason: record.reason })];
    case 'headroom':
      return ['', formatTokens(record.tokens), '', '', '', ...timing({ outcome: 'ceiling raised' })];
  }
}

function timing(result: { waitedMs?: number; tookMs?: number; outcome?: string; reason?: string } = {}): string[] {
  const duration = (ms?: number): string => (typeof ms === 'number' ? formatDuration(ms) : '');
  return [duration(result.waitedMs), duration(result.tookMs), describeOutcome(result)];
}
