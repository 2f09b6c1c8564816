// A pin ties a contact's name to their key. The stored pins reveal no name, key, count or order.
import { base64 } from '@scure/base'
import { z } from 'zod'
import { normalizeName } from '../../state/normalize-name.ts'
import { storedValue } from '../../state/stored-value.ts'
import { SET_BYTES, KeyedHashFilter } from './keyed-hash-filter.ts'

/** `changed` means that this browser knows the name, with another key. */
export type ContactVerdict = 'new' | 'known' | 'compared' | 'changed'

export interface Pin {
  name: string
  key: string
  /** The two have read their code to each other. */
  compared: boolean
  /** A changed key was compared and accepted, so every other key under this name must be compared too. */
  disputed?: boolean
}

const table = storedValue(
  'localStorage',
  'sotto.contact-table',
  z.object({ version: z.literal(1), table: z.base64().length(4 * Math.ceil(SET_BYTES / 3)) }),
)

/** An older format with readable names, which is migrated to the table. All its 2,000 entries fit. */
const namedPins = storedValue(
  'localStorage',
  'sotto.contacts',
  z.object({
    version: z.literal(1),
    pins: z.array(z.object({ key: z.string(), name: z.string(), compared: z.boolean() })),
  }),
)

const itemOf = (name: string, ...more: string[]): string => JSON.stringify([normalizeName(name), ...more])

const itemsOf = ({ name, key, compared, disputed }: Pin): string[] => [
  itemOf(name),
  itemOf(name, key, compared ? 'compared' : 'known'),
  ...(disputed ? [itemOf(name, 'disputed')] : []),
]

export function verdictOn(pins: KeyedHashFilter, name: string, key: string): ContactVerdict {
  if (pins.has(itemOf(name, key, 'compared'))) return 'compared'
  if (pins.has(itemOf(name, key, 'known'))) return isDisputed(pins, name) ? 'changed' : 'known'
  return pins.has(itemOf(name)) ? 'changed' : 'new'
}

export const isDisputed = (pins: KeyedHashFilter, name: string): boolean => pins.has(itemOf(name, 'disputed'))

/** The stored table or a new one, with any pins in the older format and the `unsaved` added. */
export function readPins(unsaved: readonly Pin[] = []): KeyedHashFilter {
  const stored = table.read()
  const pins = stored ? new KeyedHashFilter(base64.decode(stored.table)) : KeyedHashFilter.empty()
  pins.add([...(namedPins.read()?.pins ?? []), ...unsaved].flatMap(itemsOf))
  return pins
}

/** Stores a table from `readPins`. Pins in the older format are erased only once that has succeeded. */
export function storePins(pins: KeyedHashFilter, added: readonly Pin[] = []): KeyedHashFilter {
  pins.add(added.flatMap(itemsOf))
  if (table.write({ version: 1, table: base64.encode(pins.bytes) }) && namedPins.read()) namedPins.remove()
  return pins
}

/** Runs as the app starts, so that readable names are erased without waiting for a meeting. */
export function migratePins(): void {
  if (namedPins.read()) storePins(readPins())
}
