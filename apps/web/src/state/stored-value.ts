import type { z } from 'zod'

/** One value in the browser's storage. */
export interface StoredValue<T> {
  /** Nothing if there is none, or none that this version can read. */
  read(): T | undefined
  /** False if it was not kept. What this version cannot read is never written over: a newer one may have made it. */
  write(value: T): boolean
  remove(): void
}

export function storedValue<T>(
  area: 'localStorage' | 'sessionStorage',
  key: string,
  schema: z.ZodType<T>,
): StoredValue<T> {
  let written: string | undefined
  const read = (): T | undefined => orNothing(() => schema.parse(JSON.parse(window[area].getItem(key) ?? '')))
  return {
    read,
    write(value) {
      const text = JSON.stringify(value)
      if (text === written) return true
      orNothing(() => {
        schema.parse(value)
        if (written === undefined && window[area].getItem(key) !== null && read() === undefined) return
        window[area].setItem(key, text)
        written = text
      })
      return text === written
    },
    remove() {
      written = undefined
      orNothing(() => window[area].removeItem(key))
    },
  }
}

export function storedKeys(prefix: string): string[] {
  return orNothing(() => Object.keys(localStorage).filter((key) => key.startsWith(prefix))) ?? []
}

/** Storage can be forbidden, full or damaged. A meeting then goes on from memory. */
function orNothing<T>(attempt: () => T): T | undefined {
  try {
    return attempt()
  } catch {
    return undefined
  }
}
