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

/** Of the items that share a key, only the last, in its own place. */
export function lastOfEach<T>(items: T[], keyOf: (item: T) => string): T[] {
  const last = new Map(items.map((item) => [keyOf(item), item]));
  return items.filter((item) => last.get(keyOf(item)) === item);
}

/** The items that are there, for a list in which each has a condition. */
export function present<T>(items: (T | false | 0 | '' | null | undefined)[]): T[] {
  return items.filter(Boolean) as T[];
}

/** The upper one, of an even number. */
export function median(values: number[]): number | undefined {
  return Float64Array.from(values).sort()[values.length >> 1];
}

export function sum(values: number[]): number {
  return values.reduce((total, value) => total + value, 0);
}
