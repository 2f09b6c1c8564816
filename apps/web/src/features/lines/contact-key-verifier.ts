import {
  contactKeyFor,
  createIdentity,
  Identity,
  type Lines,
  type LinesView,
  type Party,
} from '@sotto/client'
import { z } from 'zod'
import { normalizeName } from '../../state/normalize-name.ts'
import { Observable } from '../../state/observable.ts'
import { storedValue } from '../../state/stored-value.ts'
import { type ContactVerdict, isDisputed, type Pin, readPins, storePins, verdictOn } from './pins.ts'
import type { UnlistableSet } from './unlistable-set.ts'

const contactIdentity = storedValue(
  'localStorage',
  'sotto.contact-key',
  z.object({ version: z.literal(1), identity: Identity }),
)

/** The key by which contacts know this browser's owner. Each name has its own, so that a contact cannot link two. */
export function ownContactKey(name: string): string {
  const kept = contactIdentity.read() ?? { version: 1, identity: createIdentity() }
  contactIdentity.write(kept)
  return contactKeyFor(kept.identity, normalizeName(name))
}

/** The keys of those whom this browser has had a call with. The first key under a name is trusted. */
export class ContactKeyVerifier extends Observable<UnlistableSet | undefined> {
  /** Keys that were first seen in this visit. A name that only looks like a contact's gives itself away by being new. */
  readonly #justMet = new Set<string>()
  /** This visit's pins, which hold until it ends even if the browser stores nothing. */
  readonly #pinned = new Map<string, Pin>()
  /** The call whose key has been dealt with. */
  #checkedCall: string | undefined
  /** The key of the ring that was last answered. Its warning, if any, was on the screen. */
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
   * Call at each change of the view. A caller sees the other's key only as the call begins, so one that has changed mutes
   * the line before any voice has gone. It is not pinned until the two have compared their code.
   */
  checkCall(lines: Pick<Lines, 'setMuted'>, { on, call }: LinesView): void {
    // Everyone stores a table, so that having one shows no call.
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
    if (verdict !== 'changed')
      return this.#pin(pins, {
        name,
        key,
        compared: verdict === 'compared',
        disputed: isDisputed(pins, name),
      })
    this.set(pins)
    if (!warned) lines.setMuted(true)
  }

  confirm({ name, contactKey: key }: Party): void {
    const pins = readPins([...this.#pinned.values()])
    const disputed = isDisputed(pins, name) || verdictOn(pins, name, key) === 'changed'
    this.#pin(pins, { name, key, compared: true, disputed })
  }

  #pin(pins: UnlistableSet, pin: Pin): void {
    this.#pinned.set(`${pin.key} ${pin.name}`, pin)
    this.set(storePins(pins, [pin]))
  }
}
