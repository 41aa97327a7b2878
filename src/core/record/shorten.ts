import { sum } from '../../lib/lists.ts';
import { clip, clipStart } from '../../lib/text.ts';

/** A little over 200 characters, so that a shortened prompt still shows 200. */
export const OPENING = 205;

/** Only a hint of what to keep from the middle of an output. One in any language keeps its two ends. */
export const ERROR = /\b(?:error|fail(?:ed|ure)?|fatal|panic|expected|want)\b|(?:Error|Exception)\b/i;

/** An ASCII full stop needs a space after it, or it would end a sentence within a file's name. */
const SENTENCE = /\S.*?(?:[.!?](?=\s)|(?![.!?])\p{Sentence_Terminal}|$)/gmu;

/** Length counts twice: a short prompt takes less room, and is likelier to be a rule than a task. */
export function likelyRulesFirst<Said extends { text: string }>(prompts: Said[]): Said[] {
  const openingOf = ({ text }: Said): string => text.slice(0, OPENING);
  return mostNovelFirst(prompts, openingOf, (prompt) => (OPENING / 3 + openingOf(prompt).length) ** 2);
}

/**
 * Returns what cuts a text to about a length: its two ends, and between them the sentences that match, or with no
 * pattern those that are least like the rest.
 */
export function shortener(text: string, telling?: RegExp): (length: number) => string {
  let sentences: RegExpExecArray[] | undefined;
  return (length) => {
    if (text.length <= length + OPENING) return text;
    sentences ??= tellingSentences(text, telling);
    const ends = Math.max(length * 0.6, length - sentences.reduce((total, [one]) => total + one.length, 0));
    const start = Math.floor(Math.max(OPENING, ends * 0.6));
    const end = Math.floor(Math.max(OPENING / 2, ends * 0.4));
    let room = Math.max(telling ? OPENING : OPENING / 2, length - ends);
    const kept = sentences.filter(({ 0: sentence, index }) => {
      if (index + sentence.length < start || index > text.length - end || room <= 0) return false;
      room -= sentence.length;
      return true;
    });
    const middle = kept.sort((a, b) => a.index - b.index).map(([sentence]) => `${sentence} …`);
    const short = [clip(text, start), ...middle, clipStart(text, end)].join('\n');
    return short.length + OPENING / 2 < text.length ? short : text;
  };
}

function tellingSentences(text: string, telling?: RegExp): RegExpExecArray[] {
  const all = [...text.matchAll(SENTENCE)].filter(([one]) => one.length < 2 * OPENING);
  return telling ? all.filter(([one]) => telling.test(one)) : mostNovelFirst(all, ([one]) => one);
}

const RUN_LENGTH = 3;
/** Tickets, hashes and line numbers differ each time, and say nothing new. */
const NUMBERED = /[\w-]*\d[\w.-]*|\s+/g;

/**
 * How little each text shares with the others, from near 0 to 1. A rule is said once, while routine requests and the
 * lines of a log resemble each other. It compares runs of characters, so it needs no word of any language.
 */
function noveltyOf(texts: string[]): number[] {
  const runs = texts.map(runsIn);
  const counts = new Map<string, number>();
  for (const run of runs.flat()) counts.set(run, (counts.get(run) ?? 0) + 1);
  return runs.map((own) => sum(own.map((run) => 1 / (counts.get(run) ?? 1))) / (own.length || 1));
}

/** For their cost. Among equals, the order is kept. */
function mostNovelFirst<T>(items: T[], textOf: (item: T) => string, costOf = (_: T): number => 1): T[] {
  const novelty = noveltyOf(items.map(textOf));
  const rated = items.map((item, index) => ({ item, novelty: (novelty[index] ?? 0) / costOf(item) }));
  return rated.sort((a, b) => b.novelty - a.novelty).map(({ item }) => item);
}

function runsIn(text: string): string[] {
  const plain = ` ${text.toLowerCase().replace(NUMBERED, ' ')} `;
  return Array.from({ length: plain.length - RUN_LENGTH + 1 }, (_, at) => plain.slice(at, at + RUN_LENGTH));
}
