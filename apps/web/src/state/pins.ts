// Which key belongs to which contact's name. What is stored lists no name and no key, and shows no count and no order.
import { base64 } from '@scure/base'
import { z } from 'zod'
import { HIDDEN_SET_BYTES, HiddenSet } from './hidden-set.ts'
import { likeness } from './likeness.ts'
import { slot } from './slot.ts'

/** `changed` means that this browser knows the name, with another key. */
export type ContactVerdict = 'new' | 'known' | 'compared' | 'changed'

export interface Pin {
  name: string
  key: string
  /** The two have read their code to each other. */
  compared: boolean
}

const table = slot(
  'localStorage',
  'sotto.contact-table',
  z.object({ version: z.literal(1), table: z.base64().length(4 * Math.ceil(HIDDEN_SET_BYTES / 3)) }),
)

/** The list that browsers kept before the table. Its 2,000 entries at most all fit. */
const namedPins = slot(
  'localStorage',
  'sotto.contacts',
  z.object({
    version: z.literal(1),
    pins: z.array(z.object({ key: z.string(), name: z.string(), compared: z.boolean() })),
  }),
)

const itemOf = (name: string, ...more: string[]): string => JSON.stringify([likeness(name), ...more])

const itemsOf = ({ name, key, compared }: Pin): string[] => [
  itemOf(name),
  itemOf(name, key, compared ? 'compared' : 'known'),
]

export function verdictOn(pins: HiddenSet, name: string, key: string): ContactVerdict {
  const pinned = (['compared', 'known'] as const).find((verdict) => pins.has(itemOf(name, key, verdict)))
  return pinned ?? (pins.has(itemOf(name)) ? 'changed' : 'new')
}

/**
 * The stored table, with the `added` pins. It is made if there is none, so that having one shows no call. A list with names
 * moves into it, and is erased once the table is safely stored.
 */
export function loadPins(added: readonly Pin[] = []): HiddenSet {
  const [stored, named] = [table.read(), namedPins.read()]
  const pins = stored ? new HiddenSet(base64.decode(stored.table)) : HiddenSet.empty()
  pins.add([...(named?.pins ?? []), ...added].flatMap(itemsOf))
  if (stored && !named && added.length === 0) return pins
  if (table.write({ version: 1, table: base64.encode(pins.bytes) }) && named) namedPins.remove()
  return pins
}

/** Call as the app starts, so that names do not wait for the next meeting to be erased. */
export function migratePins(): void {
  if (namedPins.read()) loadPins()
}
