import { bytesToHex } from '@noble/curves/utils.js'
import {
  foldName,
  LIMITS,
  MAIN_ROOM,
  type Membership,
  sanitizeSingleLine,
  type Status,
  t,
  UserError,
} from '@sotto/protocol'
import type { MemberRecord } from '../leader-state.ts'
import type { PairChannel } from '../pair-channel.ts'

const MAX_MEMBER = 0xffff

/** Someone who is in the meeting on one connection. What must outlast that connection is in `record`. */
export interface SeatedMember {
  readonly record: MemberRecord
  readonly seat: number
  /** The name in their knock, and the one that everyone sees. */
  readonly joinedAs: string
  name: string
  readonly messageKey: Uint8Array | undefined
  readonly bot: boolean
  /** The hash of the knock by which they were admitted, and the membership that it showed. */
  readonly knockHash: Uint8Array
  readonly membership: Membership | undefined
  readonly host: boolean
  /** Whether this is the leader's own seat. */
  readonly leads: boolean
  readonly pair: PairChannel
  /** Whether their welcome has gone out, so that keys can follow it. */
  welcomed: boolean
  status: Pick<Status, 'muted' | 'hand' | 'help'>
  /** The numbers of the raised hand and the request for help that the host has last dealt with. */
  readonly cleared: { hand: number; help: number }
  /** What the masks in force do. */
  silenced: boolean
  heardByAll: boolean
}

/** Everyone whom the leader has admitted, present or not. A person is identified by their signing key. */
export class Roster {
  readonly renameTriedAt = new WeakMap<MemberRecord, number>()
  readonly #records: Map<string, MemberRecord>
  readonly #bySeat = new Map<number, SeatedMember>()
  readonly #byPerson = new Map<MemberRecord, SeatedMember>()
  /** The names in knocks are never stored or replicated, so they last only as long as this leader. */
  readonly #names = new WeakMap<MemberRecord, string>()
  readonly #byFoldedName = new Map<string, SeatedMember>()
  #present: readonly SeatedMember[] | undefined
  #highestReserved = 0

  constructor(records: readonly MemberRecord[]) {
    this.#records = new Map(records.map((person) => [person.signingKey, { ...person }]))
  }

  get records(): MemberRecord[] {
    return [...this.#records.values()]
  }

  /** Sorted by seat. The server assigned the seats, so uploads in this order tell it nothing. */
  get present(): readonly SeatedMember[] {
    return (this.#present ??= [...this.#bySeat.values()].sort((a, b) => a.seat - b.seat))
  }

  get speakerCount(): number {
    return this.present.filter(({ record }) => !record.audience).length
  }

  /** Whoever has been away longest comes first. */
  get absent(): MemberRecord[] {
    return this.records.filter((record) => !this.#byPerson.has(record))
  }

  get leader(): SeatedMember | undefined {
    return this.present.find(({ leads }) => leads)
  }

  findSeated(record: MemberRecord): SeatedMember | undefined {
    return this.#byPerson.get(record)
  }

  lastNameOf(record: MemberRecord): string | undefined {
    return this.#names.get(record)
  }

  atSeat(seat: number): SeatedMember | undefined {
    return this.#bySeat.get(seat)
  }

  requireSeated(member: number): SeatedMember {
    const seated = this.present.find(({ record }) => record.member === member)
    if (!seated) throw new UserError('not-found', t('That person is no longer in the meeting.'))
    return seated
  }

  /** Finds someone who has not been removed, whether or not they are present. */
  requireRecord(member: number): MemberRecord {
    const record = this.records.find((person) => person.member === member && !person.removed)
    if (!record) throw new UserError('not-found', t('That person is no longer in the meeting.'))
    return record
  }

  findRecord(signingKey: Uint8Array): MemberRecord | undefined {
    return this.#records.get(bytesToHex(signingKey))
  }

  /** They keep the number that they had under an earlier leader, if it is free. */
  addRecord(signingKey: Uint8Array, muted: boolean, earlierNumber?: number): MemberRecord {
    const free = earlierNumber !== undefined && !this.records.some(({ member }) => member === earlierNumber)
    const record = {
      signingKey: bytesToHex(signingKey),
      member: free ? earlierNumber : this.#freeNumber(),
      muted,
      room: MAIN_ROOM,
      roomNow: MAIN_ROOM,
      removed: false,
    }
    this.#records.set(record.signingKey, record)
    return record
  }

  /** Keeps newcomers from numbers that an earlier leader gave out, and this one has no record of. */
  reserveNumbers(numbers: readonly number[]): void {
    this.#highestReserved = Math.max(this.#highestReserved, ...numbers)
  }

  /** The seat must be free. Returns the same person's earlier connection, if it was still seated. */
  seat(seated: SeatedMember): SeatedMember | undefined {
    const earlier = this.#byPerson.get(seated.record)
    this.#setName(seated, this.#freeName(seated))
    this.#byPerson.set(seated.record, seated)
    this.#present = undefined
    if (earlier) this.#bySeat.delete(earlier.seat)
    this.#bySeat.set(seated.seat, seated)
    return earlier
  }

  rename(seated: SeatedMember, name: string): void {
    if (this.#isTaken(name, seated)) throw new UserError('invalid', t('Someone here has that name already.'))
    this.#setName(seated, name)
  }

  /** If too many people are absent, whoever left first is forgotten, and must be admitted again. */
  vacate(seat: number): void {
    const seated = this.#bySeat.get(seat)
    if (!seated) return
    this.#bySeat.delete(seat)
    this.#byPerson.delete(seated.record)
    this.#byFoldedName.delete(foldName(seated.name))
    this.#present = undefined
    this.#records.delete(seated.record.signingKey)
    this.#records.set(seated.record.signingKey, seated.record)
    if (this.#records.size - this.#bySeat.size <= LIMITS.absent) return
    // Removals are forgotten last, or someone could erase theirs by having many others come and go.
    const { absent } = this
    this.#records.delete((absent.find(({ removed }) => !removed) ?? absent[0]!).signingKey)
  }

  #setName(seated: SeatedMember, name: string): void {
    const earlier = this.#byPerson.get(seated.record)
    if (earlier) this.#byFoldedName.delete(foldName(earlier.name))
    seated.name = name
    seated.record.alias = name === seated.joinedAs ? undefined : name
    this.#names.set(seated.record, name)
    this.#byFoldedName.set(foldName(name), seated)
  }

  #isTaken(name: string, { record }: SeatedMember): boolean {
    const other = this.#byFoldedName.get(foldName(name))
    return other !== undefined && other.record !== record
  }

  /** The second of two people with one name gets a number, and keeps it. */
  #freeName(seated: SeatedMember): string {
    let free = seated.name
    for (let copy = 2; this.#isTaken(free, seated); copy++)
      free = `${sanitizeSingleLine(seated.name.slice(0, LIMITS.nameLength - ` (${copy})`.length))} (${copy})`
    return free
  }

  #freeNumber(): number {
    let highest = this.#highestReserved
    for (const { member } of this.#records.values()) highest = Math.max(highest, member)
    if (highest < MAX_MEMBER) return highest + 1
    const taken = new Set(this.records.map(({ member }) => member))
    let member = 1
    while (taken.has(member)) member++
    return member
  }
}
