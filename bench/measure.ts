import { readFileSync } from 'node:fs';
import { alignColumns } from '../src/text/columns.ts';

export const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1];
export const ms = (value: number) => `${value.toFixed(value < 20 ? 1 : 0)} ms`;
export const times = (value: number, baseline: number) => `${(value / baseline).toFixed(2)}x`;

export function show(title: string, rows: string[][]) {
  const columns = Math.max(...rows.map((row) => row.length));
  const full = rows.map((row) => Array.from({ length: columns }, (_, index) => row[index] ?? ''));
  console.log(`\n${title}\n${[...alignColumns(full, [1, 2, 3])].join('\n')}\n`);
}

/** Linux only. `resident` counts the pages of the node binary, which every Node process shares; `own` does not. */
export function usageOf(pid: number) {
  const megabytes = (field: string) =>
    Number(new RegExp(`${field}:\\s+(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 1024;
  return {
    resident: megabytes('VmRSS'),
    own: megabytes('RssAnon'),
    cpuMs: Number(readFileSync(`/proc/${pid}/schedstat`, 'utf8').split(' ')[0]) / 1e6,
  };
}
