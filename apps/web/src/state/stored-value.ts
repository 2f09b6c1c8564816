import { orUndefined } from '@sotto/protocol'
import type { z } from 'zod'

export interface StoredValue<T> {
  /** Undefined if there is no value, or none that this version can read. */
  read(): T | undefined
  /** Returns whether it was stored. An unreadable value may be a newer version's, and is never overwritten. */
  write(value: T): boolean
  remove(): void
}

/** Storage can be forbidden, full or damaged. No method throws, so that a meeting goes on from memory. */
export function storedValue<T>(
  area: 'localStorage' | 'sessionStorage',
  key: string,
  schema: z.ZodType<T>,
): StoredValue<T> {
  let written: string | undefined
  const stored = (): string | null | undefined => orUndefined(() => window[area].getItem(key))
  function read(): T | undefined {
    const text = stored()
    if (text !== written) written = undefined
    return orUndefined(() => schema.parse(JSON.parse(text ?? '')))
  }
  return {
    read,
    write(value) {
      const text = JSON.stringify(value)
      // Site data can be cleared under an open page.
      if (!stored()) written = undefined
      if (text === written) return true
      orUndefined(() => {
        schema.parse(value)
        if (written === undefined && stored() !== null && read() === undefined) return
        window[area].setItem(key, text)
        written = text
      })
      return text === written
    },
    remove() {
      written = undefined
      orUndefined(() => window[area].removeItem(key))
    },
  }
}

export function storedKeys(prefix: string): string[] {
  return orUndefined(() => Object.keys(localStorage).filter((key) => key.startsWith(prefix))) ?? []
}

/** Browsers may evict storage unless they are asked to keep it. Safari does so after a week without a visit. */
export function askToPersist(): void {
  navigator.storage?.persist?.().catch(() => {})
}
