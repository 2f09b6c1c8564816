import { contactKeyFor, createIdentity, type Party } from '@sotto/client'
import { likeness } from './likeness.ts'
import { Observable } from './observable.ts'
import { contactIdentity, type Pin, pinnedContacts } from './storage.ts'

const MOST_PINS = 2000

/** `changed` means that this browser knows the name, with another key. */
export type ContactVerdict = 'new' | 'known' | 'compared' | 'changed'
export type Pins = ReadonlyMap<string, Pin[]>

const stored = (): Pin[] => pinnedContacts.read()?.pins ?? []
const byName = (pins: Pin[]): Pins => Map.groupBy(pins, ({ name }) => likeness(name))

/** The key by which contacts know this browser's owner. Each name has its own, so that a host cannot link two. */
export function ownContactKey(name: string): string {
  const kept = contactIdentity.read() ?? { version: 1, identity: createIdentity() }
  contactIdentity.write(kept)
  return contactKeyFor(kept.identity, likeness(name))
}

export function verdictOn(pins: Pins, { name, contactKey }: Omit<Party, 'member'>): ContactVerdict {
  const underName = pins.get(likeness(name))
  const pin = underName?.find(({ key }) => key === contactKey)
  if (pin) return pin.compared ? 'compared' : 'known'
  return underName ? 'changed' : 'new'
}

/** The keys of those whom this browser has had a call with. The first key under a name is trusted. */
export class Contacts extends Observable<Pins> {
  /** Keys that were pinned in this visit. A name that only looks like a contact's gives itself away by being new. */
  readonly justMet = new Set<string>()

  constructor() {
    super(byName(stored()))
  }

  /** A key that has changed is not pinned until the two have compared their code. */
  meet(party: Party): void {
    this.set(byName(stored()))
    if (verdictOn(this.view, party) !== 'new') return
    this.justMet.add(party.contactKey)
    this.#pin(party, false)
  }

  confirm(party: Party): void {
    this.#pin(party, true)
  }

  #pin({ name, contactKey: key }: Party, compared: boolean): void {
    const others = stored().filter((pin) => pin.key !== key || pin.name !== name)
    const pins = [...others, { key, name, compared }].slice(-MOST_PINS)
    pinnedContacts.write({ version: 1, pins })
    this.set(byName(pins))
  }
}
