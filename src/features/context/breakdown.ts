import { contentTokens, type Tariff, type TimedRequest } from '../../claude/transcript/usage.ts';
import type { FileUse, HistoryEvent } from '../../core/history.ts';
import { sum } from '../../lib/lists.ts';
import { ASSUMPTIONS, pricesOf } from '../../recorder/cost.ts';

/** A re-read is of a part that was read before, with no edit in between. */
export type FileCost = {
  path: string;
  tokens: number;
  reads: number;
  rereads: number;
  edits: number;
  symbols: string[];
};
export type NamedCost = { name: string; tokens: number; uses: number };

/** Lists are largest first. No token is in two of them. */
export type Breakdown = {
  /** Null until the API has counted the context. */
  tokens: number | null;
  /** What a handoff would leave, once the agent has read its files again. */
  freshTokens: number;
  /** Null if the context is too light for a handoff to pay. */
  requestsToPay: number | null;
  files: FileCost[];
  skills: NamedCost[];
  tools: NamedCost[];
  conversation: NamedCost[];
  /** The system prompt, tool definitions, memories and thinking. */
  otherTokens: number;
};

/** Few stretches of work between two handoffs are longer. */
const MAX_REQUESTS_TO_PAY = 50;
const MAX_SYMBOLS = 40;

/** `history` and `requests` are those since the last compaction. */
export function breakDown(history: Iterable<HistoryEvent>, tokens?: number, requests: TimedRequest[] = []): Breakdown {
  const files = new Map<string, FileCost & { ranges: Set<string> }>();
  const skills = new Map<string, NamedCost>();
  const tools = new Map<string, NamedCost>();
  const said = new Map<string, NamedCost>();
  for (const event of history) {
    if ('file' in event && event.file) countFile(files, event.file, Math.round(event.tokens));
    else if (event.kind === 'call') count(tools, event.call.tool, event.tokens);
    else if (event.kind === 'inserted') count(event.what === 'skill' ? skills : said, event.name, event.tokens);
    else if (event.kind === 'prompt') count(said, 'prompts', contentTokens(event.prompt.text));
    else if (event.kind === 'reply') count(said, 'replies', contentTokens(event.text));
  }
  const counted = sum([files, skills, tools, said].flatMap((costs) => [...costs.values()].map((cost) => cost.tokens)));
  const summaryTokens = said.has('summary') ? 0 : ASSUMPTIONS.summaryTokens;
  const freshTokens = (requests[0]?.tokens ?? 0) + summaryTokens + ASSUMPTIONS.rereadTokens;
  return {
    tokens: tokens ?? null,
    freshTokens,
    requestsToPay: requestsToPay(tokens ?? 0, freshTokens, requests.at(-1) ?? {}),
    files: largestFirst(files).map(({ ranges: _, ...file }) => file),
    skills: largestFirst(skills),
    tools: largestFirst(tools),
    conversation: largestFirst(said),
    otherTokens: Math.max(0, (tokens ?? 0) - counted),
  };
}

/** A handoff pays for a summary and a new cache once, and then saves on every request. */
function requestsToPay(tokens: number, freshTokens: number, tariff: Tariff): number | null {
  const { cacheRead, cacheWrite, output } = pricesOf(tariff);
  const price = tokens * cacheRead + ASSUMPTIONS.summaryTokens * output + freshTokens * cacheWrite;
  const requests = Math.ceil(price / ((tokens - freshTokens) * cacheRead));
  return requests > 0 && requests <= MAX_REQUESTS_TO_PAY ? requests : null;
}

function countFile(files: Map<string, FileCost & { ranges: Set<string> }>, use: FileUse, tokens: number): void {
  const { path } = use;
  const file = files.get(path) ?? { path, tokens: 0, reads: 0, rereads: 0, edits: 0, symbols: [], ranges: new Set() };
  files.set(path, file);
  file.tokens += tokens;
  if (use.action === 'edit') {
    file.edits++;
    file.ranges.clear();
  } else {
    file.reads++;
    if (file.ranges.has(use.range) || file.ranges.has('')) file.rereads++;
    file.ranges.add(use.range);
  }
  // To read a whole file is to single out none of it.
  const touched = use.action === 'edit' ? use.changes.flatMap(symbolsChanged) : use.range ? symbolsIn(use.text) : [];
  file.symbols = [...new Set([...touched, ...file.symbols])].slice(0, MAX_SYMBOLS);
}

function count(costs: Map<string, NamedCost>, name: string, tokens: number): void {
  const before = costs.get(name) ?? { tokens: 0, uses: 0 };
  costs.set(name, { name, tokens: before.tokens + Math.round(tokens), uses: before.uses + 1 });
}

function largestFirst<Cost extends { tokens: number }>(costs: Map<string, Cost>): Cost[] {
  return [...costs.values()].sort((a, b) => b.tokens - a.tokens);
}

const MODIFIERS = String.raw`(?:(?:export|default|declare|abstract|async|static|final|public|private|protected|override|pub(?:\(\w+\))?) )*`;
const DECLARATIONS = [
  String.raw`^\s*${MODIFIERS}(?:function\*?|class|interface|enum|struct|trait|impl|module|def|fn|fun|func(?: \([^)]*\))?) ([\w$]+)`,
  // Indented, these are local variables.
  String.raw`^${MODIFIERS}(?:const|let|var|type) ([\w$]+)`,
  String.raw`^\s*${MODIFIERS}(?!(?:if|for|while|switch|catch|return|else|await|new)\b)(?:[\w<>[\]]+ \*?)?([#\w$]+)\([^()]*\)[^=;()]*\{$`,
].map((source) => new RegExp(source));

/** Longer lines are data or minified. */
const MAX_LINE_LENGTH = 300;

/** A guess, from the shape of the lines, that holds for most languages with braces or indentation. */
function symbolsIn(text: string): string[] {
  return text.split('\n').flatMap((line) => declaredOn(line) ?? []);
}

/** What a change declares or, failing that, the declaration that it lies in. */
export function symbolsChanged({ textAbove, text }: { textAbove: string; text: string }): string[] {
  const lineStart = textAbove.lastIndexOf('\n') + 1;
  const changed = textAbove.slice(lineStart) + text;
  const declared = symbolsIn(changed);
  if (declared.length > 0) return declared;
  let depth = changed.replace(/^\s*\n/, '').search(/\S/);
  for (const line of textAbove.slice(0, lineStart).split('\n').reverse()) {
    const indent = line.search(/[^\s)]/);
    if (indent === -1 || indent >= depth) continue;
    const name = declaredOn(line);
    if (name) return [name];
    depth = indent;
  }
  return [];
}

function declaredOn(line: string): string | undefined {
  if (line.length > MAX_LINE_LENGTH) return undefined;
  return DECLARATIONS.map((pattern) => pattern.exec(line.trimEnd())?.[1]).find(Boolean);
}
