import type { StyledChar } from '@alcalzone/ansi-tokenize';

const GREY = ['[2m', '[90m', '[38;5;8m'];

/** A suggestion is grey but for its first character, which carries the caret. */
export async function isGreyAfterCaret(styled: string, fromRow: number, toRow: number): Promise<boolean> {
  const rest = (await styledRows(styled)).slice(fromRow, toRow).flat().slice(3);
  const visible = rest.filter(({ value }) => value.trim());
  return visible.length > 0 && visible.every(({ styles }) => styles.some(({ code }) => GREY.includes(code.slice(1))));
}

/** Whether the label in a row stands on a coloured background. */
export async function hasColouredLabel(styled: string, row: number): Promise<boolean> {
  const label = (await styledRows(styled))[row]?.find(({ value }) => /[^─\s]/.test(value));
  return label?.styles.some(({ endCode }) => endCode.slice(1) === '[49m') ?? false;
}

/** The whole capture is parsed, as styles run on from line to line. */
async function styledRows(styled: string): Promise<StyledChar[][]> {
  const { styledCharsFromTokens, tokenize } = await import('@alcalzone/ansi-tokenize');
  const rows: StyledChar[][] = [[]];
  for (const character of styledCharsFromTokens(tokenize(styled))) {
    if (character.value === '\n') rows.push([]);
    else rows.at(-1)?.push(character);
  }
  return rows;
}
