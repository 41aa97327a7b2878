import { scaleLinear } from 'd3-scale';
import { area, line } from 'd3-shape';
import { formatTime, formatTokens } from '../../lib/text.ts';
import type { Restart } from '../../session/flight-log/read.ts';
import type { Levels, ReplayedConversation } from '../conversations.ts';
import { describeLanding, tokensOrUnknown } from '../log-view.ts';
import { html, type Markup } from './markup.ts';

type Point = { atMs: number; tokens: number; compaction?: Restart };
type Placed = Point & { activeMs: number; afterPause: boolean };

const PLOT = { left: 46, right: 850, top: 14, bottom: 232 };
/** A conversation can rest for days. Long pauses are drawn short, so that the work is what shows. */
const LONG_PAUSE_MS = 10 * 60_000;
const PAUSE_MS = 2 * 60_000;
const LABEL_HEIGHT = 13;

/** Occupancy over time, with the ceiling, the tiers and a numbered mark on each compaction. */
export function renderChart(conversation: ReplayedConversation, levels: Levels): Markup {
  const points = place(conversation);
  const peak = points.reduce((most, { tokens }) => Math.max(most, tokens), Math.max(levels.ceiling, levels.tiers.now));
  const x = scaleLinear([0, points.at(-1)?.activeMs || 1], [PLOT.left, PLOT.right]);
  const y = scaleLinear([0, peak * 1.08], [PLOT.bottom, PLOT.top]);
  const xOf = ({ activeMs }: Placed): number => Math.round(x(activeMs));
  const yOf = ({ tokens }: { tokens: number }): number => Math.round(y(tokens));
  // Two points a pixel are all that can be seen.
  const drawn = points.filter((point, index) => {
    const neighbours = [points[index - 1], points[index + 1]];
    return point.compaction || neighbours.some((other) => !other || other.compaction || xOf(other) !== xOf(point));
  });
  const pauses = new Set(
    points.filter(({ afterPause }) => afterPause).map(({ activeMs }) => Math.round(x(activeMs - PAUSE_MS))),
  );
  const marks = points.flatMap((point) =>
    point.compaction ? mark(point.compaction, conversation, xOf(point), yOf(point)) : [],
  );
  const summary = `Occupancy over time, against a ceiling of ${formatTokens(levels.ceiling)}`;

  return html`<svg viewBox="0 0 980 256" role="img" aria-label="${summary}">
${[...pauses].map((start) => html`<rect class="pause" x="${start}" y="${PLOT.top}" width="${Math.ceil(x(PAUSE_MS) - x(0))}" height="${PLOT.bottom - PLOT.top}"/>`)}
${y.ticks(4).map((tokens) => html`<path class="grid" d="${across(yOf({ tokens }))}"/><text x="${PLOT.left - 8}" y="${yOf({ tokens }) + 4}" text-anchor="end">${formatTokens(tokens)}</text>`)}
<path class="fill" d="${area(xOf, PLOT.bottom, yOf)(drawn) ?? ''}"/>
<path class="occupancy" d="${line(xOf, yOf)(drawn) ?? ''}"/>
${levelLines(levels, (tokens) => yOf({ tokens }))}
${timeLabels(points, xOf)}
${marks}
</svg>`;
}

function place({ requests, compactions }: ReplayedConversation): Placed[] {
  const falls = compactions.flatMap((compaction): Point[] => {
    const atMs = Date.parse(compaction.at) || 0;
    const before = { atMs, tokens: compaction.preTokens ?? 0, compaction };
    return compaction.postTokens ? [before, { atMs, tokens: compaction.postTokens }] : [before];
  });
  // A request names the compaction before it, which has its own point and must not be marked again.
  const readings = requests.map(({ atMs, tokens }): Point => ({ atMs, tokens }));
  let activeMs = 0;
  return [...readings, ...falls]
    .sort((a, b) => a.atMs - b.atMs)
    .map((point, index, sorted) => {
      const gapMs = point.atMs - (sorted[index - 1] ?? point).atMs;
      activeMs += gapMs > LONG_PAUSE_MS ? PAUSE_MS : gapMs;
      return { ...point, activeMs, afterPause: gapMs > LONG_PAUSE_MS && requests.length > 0 };
    });
}

function levelLines({ ceiling, tiers }: Levels, y: (tokens: number) => number): Markup[] {
  const levels = [
    { kind: 'ceiling', name: 'ceiling', tokens: ceiling },
    { kind: 'tier', name: 'now', tokens: tiers.now },
    { kind: 'tier', name: 'next boundary', tokens: tiers.boundary },
    { kind: 'tier', name: 'checkpoint', tokens: tiers.checkpoint },
  ].sort((a, b) => b.tokens - a.tokens);
  let labelY = 0;
  return levels.map(({ kind, name, tokens }) => {
    labelY = Math.max(y(tokens) + 4, labelY + LABEL_HEIGHT);
    return html`<g class="${kind}"><path d="${across(y(tokens))}"/><text x="${PLOT.right + 12}" y="${labelY}">${formatTokens(tokens)} ${name}</text></g>`;
  });
}

/** Labels sit on real points, since the axis skips pauses. The date is given whenever it changes. */
function timeLabels(points: Placed[], xOf: (point: Placed) => number): Markup[] {
  const labels: Markup[] = [];
  let free = 0;
  let last = '';
  for (const point of points) {
    if (xOf(point) < free) continue;
    const time = formatTime(point.atMs);
    if (time === last) continue;
    const label = time.slice(0, 10) === last.slice(0, 10) ? time.slice(11) : time;
    labels.push(
      html`<path class="tick" d="M${xOf(point)},${PLOT.bottom}v5"/><text x="${xOf(point) - 14}" y="${PLOT.bottom + 19}">${label}</text>`,
    );
    free = xOf(point) + 150;
    last = time;
  }
  return labels;
}

function mark(record: Restart, { compactions }: ReplayedConversation, x: number, y: number): Markup {
  const tip = `${formatTime(record.at)}, ${record.trigger}, ${tokensOrUnknown(record.preTokens)}, ${describeLanding(record)}`;
  return html`<g class="mark" data-trigger="${record.trigger}" transform="translate(${x},${y})"><title>${tip}</title><circle r="9"/><text y="4">${compactions.indexOf(record) + 1}</text></g>`;
}

function across(y: number): string {
  return `M${PLOT.left},${y}H${PLOT.right}`;
}
