/** The upper one, of an even number. */
export function median(values: number[]): number | undefined {
  return Float64Array.from(values).sort()[values.length >> 1];
}

export function sum(values: number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

/** `Map.groupBy`, which Node 20 lacks. */
export function groupBy<T, Key>(items: T[], keyOf: (item: T) => Key): Map<Key, T[]> {
  const groups = new Map<Key, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}
