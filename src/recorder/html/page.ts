import type { LedgerHeld } from '../../core/handoff/state.ts';
import { clip, formatCount, formatDuration, formatTime } from '../../lib/text.ts';
import type { Restart } from '../../session/flight-log/read.ts';
import type { Work } from '../../session/overview.ts';
import { type Levels, type ReplayedConversation, skippedSummary } from '../conversations.ts';
import { type CostEstimate, estimateCost } from '../cost.ts';
import { costLines, findings, headline } from '../findings.ts';
import { describeLanding, describeLedger, describeOutcome, tokensOrUnknown } from '../log-view.ts';
import type { Night, Story } from '../night/gather.ts';
import { awaitLines, countStates, counts, nightTotals, placeName, stateAge, stateName } from '../night/wording.ts';
import type { Review } from '../review.ts';
import type { Savings } from '../savings.ts';
import { renderChart } from './chart.ts';
import { html, Markup } from './markup.ts';
import { STYLE } from './style.ts';

type PageData = {
  review: Review;
  cost: CostEstimate;
  night?: Night;
  conversations: (ReplayedConversation & Work)[];
  savings: Savings;
  levelsOf: (conversation: ReplayedConversation) => Levels;
};

/** The page has no script and loads nothing, and its own policy forbids both. */
export function renderPage({ night, review, cost, savings, conversations, levelsOf }: PageData): string {
  const leftOut = review.conversations - conversations.length;
  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Tidemark report</title>
<style>${new Markup(STYLE)}</style>
</head>
<body>
<header><h1>Tidemark report</h1><p>${headline(review)}</p></header>
<main>
${night && renderNight(night)}
<dl class="findings">
${findings(review, cost, savings).map(({ title, lines }) => html`<dt>${title}</dt><dd>${lines.map(paragraph)}</dd>\n`)}</dl>
${conversations.length > 0 && LEGEND}
${conversations.map((conversation) => section(conversation, levelsOf(conversation)))}
${leftOut > 0 && html`<p class="note">${formatCount(leftOut)} earlier not shown: add <code>--limit all</code>.</p>`}
</main>
</body>
</html>
`.text;
}

const LEGEND = html`<p class="legend">
<span><b data-trigger="auto"></b> Claude Code's own</span>
<span><b data-trigger="manual"></b> by hand</span>
<span><b data-trigger="tidemark"></b> by Tidemark</span>
<span><i></i> a long pause, shortened</span>
<span>Ceilings and tiers are as known today.</span>
</p>`;

function section(conversation: ReplayedConversation & Work, levels: Levels): Markup {
  const { session, project, compactions, requests } = conversation;
  const { model, version } = compactions.at(-1) ?? {};
  const task = conversation.task ?? compactions.findLast(({ ledgerHeld }) => ledgerHeld?.task)?.ledgerHeld?.task;
  const place = placeName(conversation) || 'Unknown project';
  const note =
    requests.length > 0
      ? `Cost estimate: ${costLines(estimateCost([requests])).join(' ')}`
      : 'The transcript is gone, so the line joins only the recorded compactions.';
  return html`<section>
<h2>${task ? html`${clip(task, 100)} <small>${place}</small>` : place}</h2>
<p class="note">${[project, session, model, version && `Claude Code ${version}`].filter(Boolean).join(' · ')}</p>
<div class="wide">${renderChart(conversation, levels)}
<table>
<thead><tr>${['#', 'When', 'By', 'Tokens', 'Landed', 'Ledger', 'Outcome'].map((name) => html`<th>${name}</th>`)}</tr></thead>
${compactions.map(rows)}</table></div>
<p class="note">${note}</p>
</section>
`;
}

function rows(record: Restart, index: number): Markup {
  const { handoff, ledgerHeld } = record;
  const took = handoff?.tookMs === undefined ? '' : `, took ${formatDuration(handoff.tookMs)}`;
  const cells = [
    formatTime(record.at),
    record.trigger,
    `${tokensOrUnknown(record.preTokens)} → ${tokensOrUnknown(record.postTokens)}`,
    describeLanding(record),
    `${describeLedger(record)}${skippedSummary(record) ? ', no summary' : ''}`,
    handoff
      ? `${describeOutcome(handoff)} (waited ${formatDuration(handoff.waitedMs)}${took})`
      : record.imported && 'imported',
  ];
  return html`<tbody><tr><td><b data-trigger="${record.trigger}">${index + 1}</b></td>${cells.map((cell) => html`<td>${cell}</td>`)}</tr>${ledgerHeld && held(ledgerHeld)}</tbody>\n`;
}

function held({ task, next, counts }: LedgerHeld): Markup {
  const items = Object.entries(counts ?? {}).flatMap(([field, count]) => (count > 0 ? `${field} ${count}` : []));
  const parts = Object.entries({ Task: task, Next: next, Held: items.join(', ') }).filter(([, text]) => text);
  return html`<tr><td></td><td colspan="6"><dl class="ledger">${parts.map(([name, text]) => html`<dt>${name}</dt><dd>${text}</dd>`)}</dl></td></tr>`;
}

/** Backticks in a finding mark a command. */
function paragraph(line: string): Markup {
  return html`<p>${line.split('`').map((part, index) => (index % 2 === 1 ? html`<code>${part}</code>` : part))}</p>`;
}

export function renderNight(night: Night): Markup | false {
  const { conversations, now } = night;
  return (
    conversations.length > 0 &&
    html`<div class="night">
<h2>${countStates(conversations)}</h2>
<p class="note">${nightTotals(night)}. As of ${formatTime(now)}.</p>
${conversations.map((story) => article(story, Date.parse(now)))}</div>`
  );
}

function article(story: Story, nowMs: number): Markup {
  const { commits, done, stops, command } = story;
  const items = [
    ...commits.map(({ hash, subject }) => html`<code>${hash ?? 'commit'}</code> ${subject ?? ''}`),
    ...done.map((item) => html`Done: ${item}`),
    ...stops.map(
      ({ at, reason, lostMs }) => html`Stopped at ${formatTime(at)} for ${formatDuration(lostMs)}: ${reason}`,
    ),
  ];
  return html`<article data-needs-you="${`${story.needsYou}`}">
<p class="state"><b>${stateName(story)}</b> <small>${stateAge(story, nowMs)}</small></p>
<div><h3>${story.task ?? 'No task yet'}</h3>
<p class="note">${[placeName(story), ...counts([story])].join(' · ')}</p>
${awaitLines(story).map((line) => html`<p class="awaits">${line}</p>`)}
${items.length > 0 && html`<ul>${items.map((item) => html`<li>${item}</li>`)}</ul>`}
${command !== null && html`<p><code class="command">${command}</code></p>`}</div>
</article>
`;
}
