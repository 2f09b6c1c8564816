import { contactKeyFor, type Lines, type LinesView, type Party } from '@sotto/client'
import { normalizeName } from '../../state/normalize-name.ts'
import { Observable } from '../../state/observable.ts'
import { IdentityRecord, lastingIdentity } from '../../state/storage.ts'
import { storedValue } from '../../state/stored-value.ts'
import { type ContactVerdict, isDisputed, type Pin, readPins, storePins, verdictOn } from './pins.ts'
import type { KeyedHashFilter } from './keyed-hash-filter.ts'

const contactIdentity = storedValue('localStorage', 'sotto.contact-key', IdentityRecord)

/** The key by which contacts recognise this user. Each name has its own, so two names cannot be linked. */
export function ownContactKey(name: string): string {
  return contactKeyFor(lastingIdentity(contactIdentity), normalizeName(name))
}

/** Checks each caller's key against the one pinned for their name (trust on first use). */
export class ContactKeyVerifier extends Observable<KeyedHashFilter | undefined> {
  /** Keys first seen in this visit. They still show as new, which exposes a look-alike of a known name. */
  readonly #justMet = new Set<string>()
  /** This visit's pins, kept in memory in case the browser stores nothing. */
  readonly #pinned = new Map<string, Pin>()
  #checkedCall: string | undefined
  /** The key of the last call that the user answered. Any warning about it was on the screen by then. */
  #answered: string | undefined

  constructor() {
    super(undefined)
  }

  verdictOn({ name, contactKey }: Party): ContactVerdict {
    const verdict = this.view ? verdictOn(this.view, name, contactKey) : 'new'
    return verdict === 'known' && this.#justMet.has(contactKey) ? 'new' : verdict
  }

  answer(lines: Lines, { member, contactKey }: Party): void {
    this.#answered = contactKey
    lines.answer(member)
  }

  /**
   * Run this at each change of the view. A caller sees the other's key only as the call begins, so a changed
   * key mutes the line before any voice is sent. It is not pinned until the two have compared their code.
   */
  checkCall(lines: Pick<Lines, 'setMuted'>, { on, call }: LinesView): void {
    // Everyone stores a table, so that having one does not show that a call was made.
    if (on && !this.view) this.set(storePins(readPins()))
    if (!call?.contactKey || this.#checkedCall === `${call.since} ${call.contactKey}`) return
    const { name, contactKey: key, since } = call
    const warned = this.#answered === key
    this.#checkedCall = `${since} ${key}`
    this.#answered = undefined
    // Another tab may have pinned a key since.
    const pins = readPins([...this.#pinned.values()])
    const verdict = verdictOn(pins, name, key)
    if (verdict === 'new') this.#justMet.add(key)
    // Pinning again restores any copies that later pins have written over.
    const pin = { name, key, compared: verdict === 'compared', disputed: isDisputed(pins, name) }
    if (verdict !== 'changed') return this.#pin(pins, pin)
    this.set(pins)
    if (!warned) lines.setMuted(true)
  }

  confirm({ name, contactKey: key }: Party): void {
    const pins = readPins([...this.#pinned.values()])
    const disputed = isDisputed(pins, name) || verdictOn(pins, name, key) === 'changed'
    this.#pin(pins, { name, key, compared: true, disputed })
  }

  #pin(pins: KeyedHashFilter, pin: Pin): void {
    this.#pinned.set(`${pin.key} ${pin.name}`, pin)
    this.set(storePins(pins, [pin]))
  }
}
