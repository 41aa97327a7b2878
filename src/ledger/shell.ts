/** One simple command of a command line. */
export type Step = {
  /** Without redirections, and with single spaces. */
  text: string;
  /** If the whole line exits 0, so did this. Not so before `|`, `;` or `||`. */
  decides: boolean;
};

const TOKEN =
  /"(?:[^"\\]|\\[\s\S]){0,5000}"|'[^']{0,5000}'|\\[\s\S]|&&|\|\||\d?>&\d|&>|[|;&\n]|[^"'\\|;&\n>\d]+|[\s\S]/g;
const OPERATORS = ['&&', '||', '|', ';', '&', '\n'];
const REDIRECTION = / ?(?:\d?>&\d|[\d&]?>>? ?\S+)/g;
const INCIDENTAL = /^(?:cd|echo|true|set|export|sleep|head|tail|tee|cat|grep|sort|wc)(?: |$)/;

/** Enough of the shell's grammar to tell which commands a line ran. It never runs anything. */
export function stepsOf(line: string): Step[] {
  // What follows the line that opens a here-document is data.
  const hereDocument = /<<[^\n]{0,200}\n/.exec(line);
  const parts = [{ text: '', before: '' }];
  for (const token of (hereDocument ? line.slice(0, hereDocument.index) : line).trim().match(TOKEN) ?? []) {
    const last = parts.at(-1) as (typeof parts)[number];
    if (!OPERATORS.includes(token)) last.text += token === '\\\n' ? ' ' : token;
    else if (last.text.trim()) parts.push({ text: '', before: token });
  }
  if (parts.at(-1)?.text.trim() === '' && parts.at(-1)?.before === ';') parts.pop();
  const masks = (before: string): boolean => before !== '&&' && !(before === '|' && line.includes('pipefail'));
  const lastMask = parts.findLastIndex(({ before }) => masks(before));
  return parts.map(({ text, before }, index) => ({
    text: text.replace(/\s+/g, ' ').replace(REDIRECTION, '').trim(),
    decides: !hereDocument && index >= lastMask && before !== '||',
  }));
}

/** The step that a line was run for: its last, not counting filters and the like. */
export function mainStep(line: string): string {
  const steps = stepsOf(line).map(({ text }) => text);
  return steps.findLast((text) => text && !INCIDENTAL.test(text)) ?? steps.join('; ');
}
