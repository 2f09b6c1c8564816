import { type KeyBundle, LIMITS, MAIN_ROOM, type Membership, type Status, UserError } from '@sotto/protocol'
import { bytesToHex } from '../crypto.ts'
import type { Acquaintance } from '../ledger.ts'
import type { PairChannel } from '../pair-channel.ts'

const MAX_MEMBER = 0xffff

/** Someone who is in the meeting now. What must outlast their connection is in `known`. */
export interface Attendee {
  readonly known: Acquaintance
  readonly seat: number
  readonly name: string
  readonly bot: boolean
  /** The hash of the knock that they were let in by, and the membership that it showed. */
  readonly knockHash: Uint8Array
  readonly membership: Membership | undefined
  readonly host: boolean
  /** This is the leader's own seat. */
  readonly leads: boolean
  readonly pair: PairChannel
  /** Whether their welcome has gone out, so that keys can follow it. */
  welcomed: boolean
  /** What they last reported. */
  status: Pick<Status, 'muted' | 'hand' | 'help'>
  /** The first that they reported. */
  card?: KeyBundle
  /** The raisings that the host has dealt with. */
  readonly cleared: { hand: number; help: number }
  /** What the masks in force do. */
  silenced: boolean
  heardByAll: boolean
}

/** Everyone whom the leader has let in, present or not. A person is their signing key. */
export class Roster {
  readonly #known: Map<string, Acquaintance>
  readonly #bySeat = new Map<number, Attendee>()
  readonly #byPerson = new Map<Acquaintance, Attendee>()
  /** They are in no ledger, so they last only as long as this leader. */
  readonly #names = new WeakMap<Acquaintance, string>()
  #present: readonly Attendee[] | undefined

  constructor(known: readonly Acquaintance[]) {
    this.#known = new Map(known.map((person) => [person.signingKey, { ...person }]))
  }

  get known(): Acquaintance[] {
    return [...this.#known.values()]
  }

  /** In the order of their seats, which the server dealt, so the order tells it nothing. */
  get present(): readonly Attendee[] {
    return (this.#present ??= [...this.#bySeat.values()].sort((a, b) => a.seat - b.seat))
  }

  get speakerCount(): number {
    return this.present.filter(({ known }) => !known.audience).length
  }

  /** Whoever has been away longest comes first. */
  get absent(): Acquaintance[] {
    return this.known.filter((known) => !this.#byPerson.has(known))
  }

  get leader(): Attendee | undefined {
    return this.present.find(({ leads }) => leads)
  }

  attendeeOf(known: Acquaintance): Attendee | undefined {
    return this.#byPerson.get(known)
  }

  lastNameOf(known: Acquaintance): string | undefined {
    return this.#names.get(known)
  }

  at(seat: number): Attendee | undefined {
    return this.#bySeat.get(seat)
  }

  require(member: number): Attendee {
    const attendee = this.present.find(({ known }) => known.member === member)
    if (!attendee) throw new UserError('not-found', 'That person is no longer in the meeting.')
    return attendee
  }

  /** Present or not. */
  requireKnown(member: number): Acquaintance {
    const known = this.known.find((person) => person.member === member && !person.removed)
    if (!known) throw new UserError('not-found', 'That person is no longer in the meeting.')
    return known
  }

  recognise(signingKey: Uint8Array): Acquaintance | undefined {
    return this.#known.get(bytesToHex(signingKey))
  }

  /** They keep the number that they had under an earlier leader, if it is free. */
  enrol(signingKey: Uint8Array, muted: boolean, earlierNumber?: number): Acquaintance {
    const free = earlierNumber !== undefined && !this.known.some(({ member }) => member === earlierNumber)
    const known = {
      signingKey: bytesToHex(signingKey),
      member: free ? earlierNumber : this.#freeNumber(),
      muted,
      room: MAIN_ROOM,
      roomNow: MAIN_ROOM,
      removed: false,
    }
    this.#known.set(known.signingKey, known)
    return known
  }

  /** Gives the same person's earlier connection, if it was still there. */
  seat(attendee: Attendee): Attendee | undefined {
    // Only a server that cheats gives one seat to two people.
    this.vacate(attendee.seat)
    const earlier = this.#byPerson.get(attendee.known)
    this.#names.set(attendee.known, attendee.name)
    this.#byPerson.set(attendee.known, attendee)
    this.#present = undefined
    if (earlier) this.#bySeat.delete(earlier.seat)
    this.#bySeat.set(attendee.seat, attendee)
    return earlier
  }

  /** Gives whoever sat there. Beyond the limit, whoever has been away longest must be admitted again. */
  vacate(seat: number): Attendee | undefined {
    const attendee = this.#bySeat.get(seat)
    if (!attendee) return undefined
    this.#bySeat.delete(seat)
    this.#byPerson.delete(attendee.known)
    this.#present = undefined
    this.#known.delete(attendee.known.signingKey)
    this.#known.set(attendee.known.signingKey, attendee.known)
    if (this.#known.size - this.#bySeat.size > LIMITS.absent) this.#forgetOne()
    return attendee
  }

  /** A removal is forgotten last. */
  #forgetOne(): void {
    const { absent } = this
    this.#known.delete((absent.find(({ removed }) => !removed) ?? absent[0]!).signingKey)
  }

  #freeNumber(): number {
    let highest = 0
    for (const { member } of this.#known.values()) highest = Math.max(highest, member)
    if (highest < MAX_MEMBER) return highest + 1
    const taken = new Set(this.known.map(({ member }) => member))
    let member = 1
    while (taken.has(member)) member++
    return member
  }
}
