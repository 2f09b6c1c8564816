// Which key belongs to which contact's name. What is stored lists no name and no key, and shows no count and no order.
import { base64 } from '@scure/base'
import { z } from 'zod'
import { normalizeName } from '../../state/normalize-name.ts'
import { storedValue } from '../../state/stored-value.ts'
import { SET_BYTES, UnlistableSet } from './unlistable-set.ts'

/** `changed` means that this browser knows the name, with another key. */
export type ContactVerdict = 'new' | 'known' | 'compared' | 'changed'

export interface Pin {
  name: string
  key: string
  /** The two have read their code to each other. */
  compared: boolean
  /** A key that had changed has passed that test, so any other under this name must pass it too. */
  disputed?: boolean
}

const table = storedValue(
  'localStorage',
  'sotto.contact-table',
  z.object({ version: z.literal(1), table: z.base64().length(4 * Math.ceil(SET_BYTES / 3)) }),
)

/** The list that browsers kept before the table. Its 2,000 entries at most all fit. */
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

export function verdictOn(pins: UnlistableSet, name: string, key: string): ContactVerdict {
  if (pins.has(itemOf(name, key, 'compared'))) return 'compared'
  if (pins.has(itemOf(name, key, 'known'))) return isDisputed(pins, name) ? 'changed' : 'known'
  return pins.has(itemOf(name)) ? 'changed' : 'new'
}

export const isDisputed = (pins: UnlistableSet, name: string): boolean => pins.has(itemOf(name, 'disputed'))

/** The stored table, or a new one. It is given the pins of any list with names, and the `unsaved`. */
export function readPins(unsaved: readonly Pin[] = []): UnlistableSet {
  const stored = table.read()
  const pins = stored ? new UnlistableSet(base64.decode(stored.table)) : UnlistableSet.empty()
  pins.add([...(namedPins.read()?.pins ?? []), ...unsaved].flatMap(itemsOf))
  return pins
}

/** Takes what `readPins` gave. A list with names is erased once the table is safely stored. */
export function storePins(pins: UnlistableSet, added: readonly Pin[] = []): UnlistableSet {
  pins.add(added.flatMap(itemsOf))
  if (table.write({ version: 1, table: base64.encode(pins.bytes) }) && namedPins.read()) namedPins.remove()
  return pins
}

/** Call as the app starts, so that names do not wait for the next meeting to be erased. */
export function migratePins(): void {
  if (namedPins.read()) storePins(readPins())
}
