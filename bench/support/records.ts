/** The same keys, each with its value mapped. */
export function mapValues<K extends string, A, B>(record: Record<K, A>, map: (value: A) => B): Record<K, B> {
  const entries = Object.entries<A>(record).map(([key, value]) => [key, map(value)])
  return Object.fromEntries(entries) as Record<K, B>
}

/** Turns a list of records, which must not be empty, into one list for each key. */
export function columnsOf<T extends object>(items: T[]): { [K in keyof T]: T[K][] } {
  const keys = Object.keys(items[0]!) as (keyof T)[]
  const columns = keys.map((key) => [key, items.map((item) => item[key])])
  return Object.fromEntries(columns) as { [K in keyof T]: T[K][] }
}
