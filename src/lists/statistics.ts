/** The upper one, of an even number. */
export function median(values: number[]): number | undefined {
  return Float64Array.from(values).sort()[values.length >> 1];
}

export function sum(values: number[]): number {
  return values.reduce((total, value) => total + value, 0);
}
