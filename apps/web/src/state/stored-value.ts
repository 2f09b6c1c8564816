import type { z } from 'zod'

export interface StoredValue<T> {
  /** Undefined if there is no value, or none that this version can read. */
  read(): T | undefined
  /** Returns whether it was stored. An unreadable value may be a newer version's, and is never overwritten. */
  write(value: T): boolean
  remove(): void
}

export function storedValue<T>(
  area: 'localStorage' | 'sessionStorage',
  key: string,
  schema: z.ZodType<T>,
): StoredValue<T> {
  let written: string | undefined
  const read = (): T | undefined =>
    ignoringErrors(() => schema.parse(JSON.parse(window[area].getItem(key) ?? '')))
  return {
    read,
    write(value) {
      const text = JSON.stringify(value)
      if (text === written) return true
      ignoringErrors(() => {
        schema.parse(value)
        if (written === undefined && window[area].getItem(key) !== null && read() === undefined) return
        window[area].setItem(key, text)
        written = text
      })
      return text === written
    },
    remove() {
      written = undefined
      ignoringErrors(() => window[area].removeItem(key))
    },
  }
}

export function storedKeys(prefix: string): string[] {
  return ignoringErrors(() => Object.keys(localStorage).filter((key) => key.startsWith(prefix))) ?? []
}

/** Storage can be forbidden, full or damaged. A meeting then goes on from memory. */
function ignoringErrors<T>(attempt: () => T): T | undefined {
  try {
    return attempt()
  } catch {
    return undefined
  }
}
