import stringWidth from 'string-width';
import { oneLine } from './safe.ts';

/**
 * Rows of untrusted cells as aligned lines; a column that is empty below its heading is left out.
 * Written by hand because table libraries take minutes over 100,000 rows.
 */
export function alignColumns(rows: string[][], rightAligned: number[] = []): string[] {
  const widths: number[] = [];
  const used = new Set<number>();
  const cells = rows.map((row, line) =>
    row.map((raw, column) => {
      const cell = isPlain(raw) ? raw : oneLine(raw);
      widths[column] = Math.max(widths[column] ?? 0, widthOf(cell));
      if (cell && line > 0) used.add(column);
      return cell;
    }),
  );
  const columns = [...used].sort((a, b) => a - b);
  return cells.map((row) => {
    let line = '';
    for (const column of columns) {
      const cell = row[column] ?? '';
      const padding = ' '.repeat((widths[column] ?? 0) - widthOf(cell));
      line += rightAligned.includes(column) ? `${padding}${cell}  ` : `${cell}${padding}  `;
    }
    return line.trimEnd();
  });
}

function isPlain(text: string): boolean {
  return !/[^ -~]/.test(text);
}

function widthOf(text: string): number {
  return isPlain(text) ? text.length : stringWidth(text);
}

/** Breaks one line of text at spaces. A word longer than the width stays whole. */
export function wrap(text: string, width: number): string[] {
  return text.match(new RegExp(`\\S.{0,${width - 1}}(?= |$)|\\S+`, 'g')) ?? [];
}
