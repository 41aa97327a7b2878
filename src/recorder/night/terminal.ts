import { styleText } from 'node:util';
import { groupBy, present } from '../../lib/lists.ts';
import {
  cellsOf,
  firstCells,
  formatPercent,
  formatTime,
  formatTokens,
  oneLine,
  padColumns,
  plural,
  wrap,
} from '../../lib/text.ts';
import type { Overview } from '../../session/overview.ts';
import { STATE_FLAGS, type Status } from '../../session/status.ts';
import type { Night, Story } from './gather.ts';
import * as words from './wording.ts';

const GAP = '  ';
const INDENT = '    ';
/** More would push those that need the person off the screen. */
const ENDED_SHOWN = 3;

/** One row a conversation, and under it what it awaits. */
export function statusTable(overviews: Overview[], width: number, nowMs = Date.now()): string {
  if (overviews.length === 0) return 'No supervised conversation is running. Start one with `tidemark run`.';
  const cells = overviews.map((one) => [
    ...stateCells(one, nowMs),
    targetOf(one),
    placeCell(one, width),
    fillOf(one),
    one.task ?? '',
  ]);
  const [heading = '', ...rows] = columns([['  STATE', 'FOR', 'PANE', 'WHERE', 'FILL', 'TASK'], ...cells], width);
  const blocks = overviews.flatMap((one, index) => [
    paint(one, rows[index] ?? ''),
    ...detail([...words.awaitLines(one), ...notes(one)].join(' · '), width, 3),
  ]);
  const remarks = overviews.flatMap((one) => setUpNotes(one).map((note) => ({ note, target: targetOf(one) })));
  const footer = [...groupBy(remarks, ({ note }) => note)]
    .flatMap(([note, all]) => wrap(oneLine(`${all.map(({ target }) => target).join(' ')}: ${note}`), width))
    .map((line) => styleText('dim', line));
  return [styleText('dim', heading), ...blocks, ...(footer.length > 0 ? ['', ...footer] : [])].join('\n');
}

export function reviewText(night: Night, width: number, { all = false, height = Infinity } = {}): string {
  const { conversations, since, now } = night;
  if (conversations.length === 0)
    return `No supervised conversation has run since ${formatTime(since)}. Look further back with --since 7d.`;
  const hidden = all ? [] : conversations.filter(({ agent }) => agent === 'ended').slice(ENDED_SHOWN);
  const shown = conversations.filter((story) => !hidden.includes(story));
  const cells = shown.map((story) => [
    ...stateCells(story, Date.parse(now)),
    placeCell(story, width),
    story.task ?? '',
  ]);
  const rows = columns(cells, width);
  const blocks = shown.flatMap((story, index) => [
    ...(index === 0 || story.needsYou !== shown[index - 1]?.needsYou ? [''] : []),
    paint(story, rows[index] ?? ''),
    ...storyLines(story, width, all),
  ]);
  const lines = [
    ...wrap(words.countStates(conversations), width).map((line) => styleText('bold', line)),
    ...wrap(words.nightTotals(night), width),
    ...blocks,
    ...(hidden.length > 0 ? ['', `${hidden.length} more ended earlier: see them with --all.`] : []),
  ];
  // In a short terminal the top has scrolled away by now.
  const names = conversations.filter(({ needsYou }) => needsYou).map(({ repository }) => oneLine(repository));
  const reminder =
    names.length > 0 ? `${plural(names.length, 'needs you', 'need you')}: ${names.join(', ')}` : 'Nothing needs you';
  return [...lines, ...(lines.length >= height - 1 ? ['', styleText('bold', cutTo(reminder, width))] : [])].join('\n');
}

function storyLines(story: Story, width: number, all: boolean): string[] {
  const { commits, done, stops, command } = story;
  // The latest come first, since the end of the line is cut.
  const latest = [...done.toReversed(), ...commits.toReversed().flatMap(({ subject }) => subject ?? [])];
  const figures = words.counts([story]).join(', ');
  const everything = [
    figures,
    ...commits.map(({ hash, subject }) => ['commit', hash, subject].filter(Boolean).join(' ')),
    ...done.map((item) => `done: ${item}`),
    ...stops.map(({ at, reason }) => `stop at ${formatTime(at)}: ${reason}`),
  ];
  const deeds = all ? everything : [[figures, latest.join('; ')].filter(Boolean).join(' · ')];
  const awaits = words.awaitLines(story).flatMap((line) => detail(line, width, all ? Infinity : 2));
  const lines = [...awaits, ...deeds.filter(Boolean).flatMap((line) => detail(line, width, all ? Infinity : 1))];
  const painted = lines.map((line, index) => (index < awaits.length ? line : styleText('dim', line)));
  if (!command) return painted;

  // A command is never cut or wrapped, so that it can be copied. It goes beside a line with room, never inside what is awaited.
  const go = styleText('cyan', `$ ${command}`);
  const spare = lines.map((line) => width - cellsOf(line) - cellsOf(go));
  const roomy = spare.findIndex((cells, index) => cells >= GAP.length && index >= awaits.length - 1);
  if (roomy === -1) return [...painted, ' '.repeat(Math.max(INDENT.length, width - cellsOf(go))) + go];
  return painted.with(roomy, painted[roomy] + ' '.repeat(spare[roomy] ?? 0) + go);
}

/** The mark tells who needs the person where there is no colour. */
function stateCells(one: words.Standing, nowMs: number): string[] {
  return [`${one.needsYou ? '!' : ' '} ${words.stateName(one)}`, words.stateAge(one, nowMs)];
}

function placeCell(one: words.Standing, width: number): string {
  return cutTo(oneLine(words.placeName(one)), Math.max(12, Math.floor(width * 0.28)));
}

/** What `--pane` or `--session` takes. */
function targetOf({ pane, session, agent }: Overview): string {
  return pane && agent !== 'exited' ? pane : session.slice(0, 8);
}

function fillOf({ tokens, ceiling }: Status): string {
  if (tokens === null) return '-';
  return ceiling ? formatPercent(tokens / ceiling) : formatTokens(tokens);
}

function notes({ agent, phase, reason, awaits, agentReason, stalled, server, watcherPid, mode }: Overview): string[] {
  if (agent === 'exited') return [];
  const isNews =
    reason && reason !== agentReason && reason !== awaits && !(agentReason && reason.includes(agentReason));
  const step = stalled ? 'STALLED' : phase !== 'idle' && phase !== 'recovering' && phase;
  return present([
    (isNews || !stalled) && [step, isNews && reason].filter(Boolean).join(': '),
    server === 'lost' && 'the MCP server is not running',
    watcherPid === null && mode !== 'off' && 'the watcher is not running; the next hook starts it',
  ]);
}

/** These tend to be the same for every conversation, so each is said once, under the table. */
function setUpNotes({ agent, mode, summary }: Overview): string[] {
  const handoffs = `handoffs ${summary.skipped ? 'without' : 'with'} a summary: ${summary.reason}`;
  return agent === 'exited' ? [] : present([mode !== 'auto' && `${mode} mode`, mode !== 'off' && handoffs]);
}

function paint({ agent, needsYou }: words.Standing, row: string): string {
  // Given a list of styles, Node 20 colours a pipe too.
  const bold = styleText('bold', row);
  return needsYou ? styleText(agent === 'failed' || agent === 'exited' ? 'red' : 'yellow', bold) : bold;
}

/** The last column takes the room that is left. The first is Tidemark's own text, and keeps its spaces. */
function columns(rows: string[][], width: number): string[] {
  const clean = rows.map(([first = '', ...rest]) => [first, ...rest.map(oneLine)]);
  return padColumns(clean).map((line) => cutTo(line, width));
}

function detail(text: string, width: number, maxLines: number): string[] {
  const room = width - INDENT.length;
  const lines: string[] = [];
  let rest = oneLine(text);
  while (cellsOf(rest) > room && lines.length < maxLines - 1) {
    const start = cutTo(rest, room).slice(0, -1);
    const line = start.replace(/ \S*$/, '');
    lines.push(line);
    rest = rest.slice(line.length).trimStart();
  }
  return [...lines, cutTo(rest, room)].filter(Boolean).map((line) => INDENT + line);
}

function cutTo(text: string, cells: number): string {
  return cellsOf(text) <= cells ? text : `${firstCells(text, cells - 1)}…`;
}

export function segmentText(status: Status): string {
  const { tokens, agent, phase, stalled } = status;
  const state = stalled ? 'STALLED' : (STATE_FLAGS[agent] ?? (phase !== 'idle' && phase));
  return ['tidemark', tokens !== null && fillOf(status), state].filter(Boolean).join(' ');
}
