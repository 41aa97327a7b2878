import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { styleText } from 'node:util';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { transcriptsDir } from '../../claude/transcript/files.ts';
import { loadConfig } from '../../lib/config.ts';
import { beginsWith, isVacant, realPath } from '../../lib/files.ts';
import { present } from '../../lib/lists.ts';
import { print, printJson, printJsonList, terminalWidth, warn } from '../../lib/output.ts';
import { flightLogPath } from '../../lib/paths.ts';
import { formatBytes, formatCount, formatPercent, oneLine, plural, wrap } from '../../lib/text.ts';
import { type Levels, levelsOf, loadConversations, type ReplayedConversation } from '../../recorder/conversations.ts';
import { ASSUMPTIONS, estimateCost, pricesOf } from '../../recorder/cost.ts';
import { type Filter, filterRecords, parseTime, TIME_FORM } from '../../recorder/filter.ts';
import { findings, headline, type ReportSection } from '../../recorder/findings.ts';
import { renderPage } from '../../recorder/html/page.ts';
import { type ImportResult, importTranscripts, type Progress } from '../../recorder/import.ts';
import { logEntry, logLines } from '../../recorder/log-view.ts';
import { reviewNight } from '../../recorder/night/gather.ts';
import { reviewText } from '../../recorder/night/terminal.ts';
import { reviewRecords } from '../../recorder/review.ts';
import { tokensSaved, waitingSaved } from '../../recorder/savings.ts';
import { newCommand } from '../../session/command.ts';
import { asRestart, type FlightRecord, readFlightLog, restartsIn } from '../../session/flight-log/read.ts';
import { keepRecent, samplesIn } from '../../session/flight-log/samples.ts';
import { runningClients } from '../../session/journal.ts';
import { describeWork, type Work } from '../../session/overview.ts';

type LogOptions = Filter & { json?: boolean; all?: boolean; limit?: number };

const LINES_ON_A_TERMINAL = 40;

export const logCommand: Command = addFilters(
  newCommand('log', 'List compactions, and how each went', {
    'tidemark log --project . --since 7d': 'This project in the last week',
    'tidemark log --all --since 12h': 'What happened overnight, waits included',
  }),
)
  .option('--all', 'add waits, and handoffs that were cancelled, dropped or failed')
  .addOption(limitOption('only the latest', `${LINES_ON_A_TERMINAL} on a terminal`))
  .option('--json', 'print an array, oldest first')
  .action(printLog);

function printLog(options: LogOptions): void {
  const { selected } = selectRecords(options);
  const records = options.all ? selected : selected.filter(asRestart);
  const limit = options.limit ?? (process.stdout.isTTY && !options.json ? LINES_ON_A_TERMINAL : Infinity);
  const shown = records.slice(-limit);
  if (options.json) printJsonList(shown, logEntry);
  else if (shown.length === 0) print(nothingFound(options));
  else {
    const [heading = '', ...lines] = logLines(shown);
    print(styleText('bold', heading));
    for (const line of lines) print(line);
    const hidden = records.length - shown.length;
    if (hidden > 0 && !options.limit) print(`${formatCount(hidden)} earlier: see them with --limit all.`);
  }
}

type ReportOptions = Filter & { json?: boolean; html?: string; limit?: number };

const CONVERSATIONS = 50;
/** Unless more is asked for, the cost is estimated from the latest transcripts up to this size. */
const QUICK_REPLAY_BYTES = 24_000_000;
const TITLE_WIDTH = 15;

export const reportCommand: Command = addFilters(
  newCommand('report', 'Show where compactions land, and the cost', {
    'tidemark report --since 7d': 'The last week, in a screenful',
    'tidemark report --session 0276a600': 'One conversation, and the threshold that would have been cheapest',
    'tidemark report --html report.html': 'Charts, and what each ledger held',
  }),
)
  .addOption(limitOption('how many conversations to replay and chart', `${CONVERSATIONS}`))
  .option('--json', 'print the figures as JSON')
  .option('--html <file>', 'write one self-contained page with a chart of each conversation')
  .action(report);

async function report(options: ReportOptions): Promise<void> {
  const page = options.html === undefined ? undefined : pagePath(options.html);
  const { all, selected } = selectRecords(options);
  const review = reviewRecords(selected, autoIsInUse());
  const maxBytes = page || options.session || options.limit ? Infinity : QUICK_REPLAY_BYTES;
  const restarts = restartsIn(selected);
  const conversations = loadConversations(restarts, options.limit ?? CONVERSATIONS, maxBytes);
  const cost = estimateCost(conversations.map(({ requests }) => requests));
  // Ceilings are learned from the whole flight log, whatever the filters.
  const samples = keepRecent(samplesIn(all));
  const savings = {
    waiting: waitingSaved(restarts, restartsIn(all)),
    tokens: tokensSaved(conversations, (conversation) => levelsOf(conversation, samples).ceiling),
  };

  if (page) {
    const { at } = loadConfig(process.cwd());
    // The review is of the present, and is read later in some other terminal.
    const night = options.until ? undefined : await reviewNight(options, { TMUX_TMPDIR: process.env.TMUX_TMPDIR });
    const named = await Promise.all(conversations.map(withWork));
    mkdirSync(dirname(page), { recursive: true });
    const levels = (one: ReplayedConversation): Levels => levelsOf(one, samples, at);
    const text = renderPage({ night, review, cost, savings, conversations: named, levelsOf: levels });
    writeFileSync(page, text, { mode: 0o600 });
  }
  const { cacheLifeMs, ...priceRatios } = cost.prices[0] ?? pricesOf({});
  if (options.json)
    printJson({ ...review, savings, cost: { estimate: true, ...cost, priceRatios, cacheLifeMs, ...ASSUMPTIONS } });
  else if (page) print(`Wrote ${oneLine(page)}: ${plural(conversations.length, 'conversation')}.`);
  else if (selected.length === 0) print(nothingFound(options));
  else print([styleText('bold', headline(review)), '', ...findings(review, cost, savings).flatMap(layOut)].join('\n'));
}

function autoIsInUse(): boolean {
  const { mode } = loadConfig(process.cwd());
  return mode === 'auto' || runningClients().some((journal) => journal.read().settings.mode === 'auto');
}

async function withWork(conversation: ReplayedConversation): Promise<ReplayedConversation & Work> {
  const transcript = conversation.compactions.findLast((record) => record.transcript)?.transcript ?? '';
  return { ...conversation, ...(await describeWork({ ...conversation, transcript }, false)) };
}

function pagePath(file: string): string {
  const path = resolve(file);
  const target = realPath(path);
  if (!isVacant(target) && !beginsWith(target, /<title>Tidemark report<\/title>/)) {
    throw new Error(`--html will not replace ${path}, which is not a Tidemark report. Give a new file.`);
  }
  return path;
}

function layOut({ title, lines }: ReportSection): string[] {
  const width = Math.max(40, Math.min(process.stdout.columns || 100, 110)) - TITLE_WIDTH;
  const margin = (index: number): string => styleText('bold', (index === 0 ? title : '').padEnd(TITLE_WIDTH));
  return lines.flatMap((line) => wrap(oneLine(line), width)).map((line, index) => margin(index) + line);
}

const ERASE_LINE = '\r\x1b[K';

export const importCommand: Command = newCommand('import', 'Record the compactions in existing transcripts', {
  'tidemark import': 'Learn from the conversations on this machine',
  'tidemark import ~/backup/projects': 'Add those in a folder; what is recorded already is skipped',
})
  .argument('[paths...]', "transcripts, or folders to search for them (default: Claude Code's own)")
  .option('--json', 'print the counts as JSON')
  .action(runImport);

function runImport(paths: string[], { json }: { json?: boolean }): void {
  const missing = paths.find((path) => !existsSync(path));
  if (missing !== undefined)
    throw new Error(`${missing} does not exist. Give a transcript (.jsonl) or a folder of them.`);
  const sources = paths.length > 0 ? paths : [transcriptsDir()];
  const result = importTranscripts(sources.filter(existsSync), progressPrinter());
  if (process.stderr.isTTY) process.stderr.write(ERASE_LINE);

  for (const { path, error } of result.unreadable) warn(`skipped ${path}, which cannot be read: ${error}.`);
  if (result.unreadable.length > 0) process.exitCode = 1;
  if (json) printJson(result);
  else if (result.transcripts > 0) print(importSummary(result));
  else print(`No transcripts of main conversations were read from ${oneLine(sources.join(', '))}.`);
}

/** One line that redraws itself on a terminal. A log gets a line every two seconds, so a short import is silent. */
function progressPrinter(): (progress: Progress) => void {
  const { isTTY } = process.stderr;
  let dueMs = isTTY ? 0 : performance.now() + 2_000;
  return ({ bytes, totalBytes }) => {
    if (performance.now() < dueMs) return;
    dueMs = performance.now() + (isTTY ? 100 : 2_000);
    const text = `Reading transcripts: ${formatPercent(Math.min(1, bytes / (totalBytes || 1)))} of ${formatBytes(totalBytes)}`;
    process.stderr.write(isTTY ? `${ERASE_LINE}${text}` : `${text}\n`);
  };
}

function importSummary({ transcripts, bytes, added, alreadyRecorded, damagedLines }: ImportResult): string {
  return present([
    `Imported ${plural(added, 'compaction')} from ${plural(transcripts, 'transcript')} (${formatBytes(bytes)}).`,
    alreadyRecorded > 0 && `Already recorded: ${formatCount(alreadyRecorded)}.`,
    damagedLines > 0 && `Skipped ${plural(damagedLines, 'damaged line')}.`,
    added > 0 && 'See them with `tidemark report`.',
  ]).join(' ');
}

function addFilters(command: Command): Command {
  return command
    .option('--project <folder>', 'only this folder and those below it; a path, or a folder name')
    .option('--session <id>', 'only this conversation; the start of its id is enough')
    .option('--since <time>', `from ${TIME_FORM}`, (text) => time(text, 'start'))
    .option('--until <time>', 'up to a time, or to the end of a date', (text) => time(text, 'end'));
}

function limitOption(meaning: string, usual: string): Option {
  return new Option('-n, --limit <count>', `${meaning}, or "all" (default: ${usual})`).argParser(parseLimit);
}

function parseLimit(text: string): number {
  if (text === 'all') return Infinity;
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('It takes a whole number from 1, or "all".');
  return Number(text);
}

function selectRecords(filter: Filter): { all: FlightRecord[]; selected: FlightRecord[] } {
  const { records, damagedLines } = readFlightLog();
  if (damagedLines > 0) warn(`skipped ${plural(damagedLines, 'damaged line')} in ${flightLogPath()}.`);
  return { all: records, selected: filterRecords(records, filter) };
}

function nothingFound({ project, session, since, until }: Filter): string {
  return (project ?? session ?? since ?? until) === undefined
    ? 'No compactions are recorded yet. `tidemark import` adds those in your existing transcripts.'
    : 'No compactions match these filters.';
}

function time(text: string, edge: 'start' | 'end'): string {
  const parsed = parseTime(text, edge);
  if (!parsed) throw new InvalidArgumentError(`It takes ${TIME_FORM}.`);
  return parsed;
}

export const reviewCommand: Command = newCommand('review', 'Tell what happened, and what needs you', {
  'tidemark review': 'The last 24 hours, in a screenful',
  'tidemark review --since 3d --all': 'The weekend, with every commit and stop',
})
  .option('--since <time>', `from ${TIME_FORM} (default: 24h)`, (text) => time(text, 'start'))
  .option('--all', 'list every conversation, commit and stop')
  .option('--json', 'print all of it as JSON')
  .action(async ({ since, all, json }: { since?: string; all?: boolean; json?: boolean }) => {
    const night = await reviewNight({ since });
    if (json) printJson(night);
    else print(reviewText(night, terminalWidth(), { all, height: process.stdout.rows }));
  });
