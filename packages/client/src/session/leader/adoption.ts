import {
  type Clock,
  DoorState,
  type Handover,
  isLater,
  MAIN_ROOM,
  type Membership,
  membershipTranscript,
  type Removal,
  removalTranscript,
  type Row,
  type Settings,
  type SignedSnapshot,
  type Snapshot,
  unpackRows,
} from '@sotto/protocol'
import type { Authority } from '../authority.ts'
import { bytesToHex, equalBytes, hexToBytes, type Signer, verify } from '../crypto.ts'
import { type Acquaintance, newerLinks } from '../ledger.ts'
import type { Fact, OrderLog } from '../order-log.ts'
import { readSignedSnapshot } from '../snapshot-channel.ts'
import type { Admissions } from './admissions.ts'
import type { Breakouts } from './breakouts.ts'
import type { Visitor } from './door.ts'
import type { DoorSeal } from './door-seal.ts'
import type { Lineage } from './lineage.ts'
import type { Attendee, Roster } from './roster.ts'

/** Time for those who are present to show which row is theirs. */
const AUDIT_AFTER_MS = 1500
const SWITCHES = ['waitingRoom', 'locked', 'muteOnEntry', 'audienceOnEntry'] as const

export interface AdoptionOptions {
  meeting: Uint8Array
  settings: Settings
  authority: Authority
  signer: Signer
  ownKey: Uint8Array
  endedEra: number
  roster: Roster
  admissions: Admissions
  breakouts: Breakouts
  lineage: Lineage
  doorSeal: DoorSeal
  orders: OrderLog
  now: () => number
  remove(known: Acquaintance): void
  setAudience(attendee: Attendee, on: boolean): void
  setLines(on: boolean): void
  /** The leader's key is in use on a device that its owner moved to later. */
  superseded(): void
}

/** The last snapshot that was adopted. Each row waits for the member who can show that it is theirs. */
interface Adopted extends Pick<SignedSnapshot, 'session' | 'leaderKey'> {
  rows: Map<number, Row>
  withRooms: boolean
  isOwn: (fact: Fact) => boolean
}

/** Brings a leader's state up to what members can prove that an earlier leader decided. */
export class Adoption {
  readonly #options: AdoptionOptions
  #adopted: Adopted | undefined
  /** This leader's orders up to here had gone out before it last lost its connection. */
  #published: Clock = [0, 0]

  #auditAt = Infinity

  constructor(options: AdoptionOptions) {
    this.#options = options
  }

  reconnected(): void {
    this.#published = this.#options.orders.confirmed
  }

  /** Gives whether a snapshot was adopted. */
  take({ snapshot, removals }: Handover): boolean {
    const adopted = snapshot !== undefined && this.#takeSnapshot(snapshot)
    for (const removal of removals) this.#takeRemoval(removal)
    this.#auditAt = Math.min(this.#auditAt, this.#options.now() + AUDIT_AFTER_MS)
    return adopted
  }

  /** True once after each handover, when the leader's own earlier orders should be held against what came of it. */
  isDueForAudit(): boolean {
    const due = this.#options.now() >= this.#auditAt
    if (due) this.#auditAt = Infinity
    return due
  }

  /** Lets someone in, with their mute and room, whom the adopted snapshot shows as having been in. */
  recognise({
    signingKey,
    nameHash,
    membership,
  }: Pick<Visitor, 'signingKey' | 'nameHash' | 'membership'>): void {
    const { roster, breakouts, lineage } = this.#options
    const row = this.#rowOf(signingKey, nameHash, membership)
    if (!row) return
    const { rows, withRooms, isOwn } = this.#adopted!
    const known = roster.recognise(signingKey) ?? roster.enrol(signingKey, true, row.member)
    const key = known.signingKey
    rows.delete(row.member)
    lineage.advance()
    known.nameHash = nameHash
    if (!isOwn(`audience ${key}`)) this.#seatInAudience(known, row.audience ?? false)
    if (!isOwn(`muted ${key}`)) known.muted = row.hostMuted || (known.audience ?? false)
    if (!withRooms || known.audience || isOwn(`room ${key}`)) return
    const existing = (room: number): number => (room <= breakouts.names.length ? room : MAIN_ROOM)
    if (breakouts.open) known.room = existing(row.nextRoom)
    known.roomNow = existing(row.room)
  }

  #rowOf(signingKey: Uint8Array, nameHash: string, membership: Membership | undefined): Row | undefined {
    const adopted = this.#adopted
    if (!adopted || !membership || !equalBytes(membership.session, adopted.session)) return undefined
    const signed = membershipTranscript(this.#options.meeting, membership, signingKey, hexToBytes(nameHash))
    const row = adopted.rows.get(membership.member)
    const holds = row && this.#options.authority.mayLead(adopted.leaderKey)
    return holds && verify(membership.signature, signed, adopted.leaderKey) ? row : undefined
  }

  #takeRemoval({ key, era, leaderKey, signature }: Removal): void {
    const { meeting, authority, roster, lineage, ownKey, endedEra } = this.#options
    const signingKey = bytesToHex(key)
    if (era <= endedEra || roster.recognise(key)?.removed || !authority.mayLead(leaderKey)) return
    if (!verify(signature, removalTranscript(meeting, key, era), leaderKey)) return
    // It is the host alone who removes a co-host, as they may have done on another device.
    const byAndToHost = authority.meetingKey && equalBytes(leaderKey, authority.meetingKey.publicKey)
    const immune = equalBytes(key, ownKey) || signingKey === authority.hostKey
    if (immune || (authority.coHosts.includes(signingKey) && !byAndToHost)) lineage.doubts.add('handover')
    else this.#options.remove(roster.recognise(key) ?? roster.enrol(key, true))
  }

  #takeSnapshot(signed: SignedSnapshot): boolean {
    const { authority, signer, lineage, orders } = this.#options
    const snapshot = readSignedSnapshot(this.#options, signed)
    if (!snapshot || !lineage.isNews({ ...signed, ...snapshot })) return false
    const trusted = authority.mayLead(signed.leaderKey)
    if (!trusted || !lineage.isOpen) lineage.doubts.add('handover')
    if (!trusted) return false
    if (equalBytes(signed.leaderKey, signer.publicKey) && lineage.isSupersededBy(snapshot.clock)) {
      this.#options.superseded()
      return false
    }
    // A leader who came later had the chance to change what this one had published.
    const since: Clock = isLater(snapshot.clock, this.#published) ? this.#published : [0, 0]
    const isOwn = (fact: Fact): boolean => orders.decidedAfter(fact, since)
    this.#takeDoor(snapshot, isOwn)
    // Otherwise a co-host could rearrange a meeting that the host is leading, by showing a snapshot of its own making.
    if (!lineage.isOpen) return false

    lineage.adopt(snapshot.clock)
    if (!isOwn('lines')) this.#options.setLines(snapshot.lines ?? false)
    const rows = new Map(unpackRows(snapshot.rows).map((row) => [row.member, row]))
    const withRooms = !isOwn('rooms')
    this.#adopted = { session: signed.session, leaderKey: signed.leaderKey, rows, withRooms, isOwn }
    if (withRooms) this.#takeRooms(snapshot, [...rows.values()], isOwn)
    // A mute holds even for someone who shows no membership. Those who show theirs get their own row.
    for (const known of this.#options.roster.known)
      if (!isOwn(`muted ${known.signingKey}`)) known.muted ||= rows.get(known.member)?.hostMuted ?? false
    for (const { known, membership } of this.#options.roster.present)
      this.recognise({ signingKey: hexToBytes(known.signingKey), nameHash: known.nameHash!, membership })
    return true
  }

  /** When it comes too late to be taken whole, it can still shut the door. */
  #takeDoor({ door }: Snapshot, isOwn: Adopted['isOwn']): void {
    const { admissions, lineage, doorSeal } = this.#options
    const state = door && doorSeal.keyFor(door.version)?.open(DoorState, door.body)
    if (!state || state.away > 0) lineage.doubts.add('handover')
    if (!state) return
    const [own, told] = [admissions.door.links, { ...state, secrets: state.secrets.map(bytesToHex) }]
    // A link that this leader has only just made stays the current one.
    admissions.door.links = isOwn('link')
      ? newerLinks({ ...own, replaced: Math.max(own.replaced, told.replaced) }, told)
      : newerLinks(told, own)
    for (const name of SWITCHES)
      if (!isOwn(name) && (lineage.isOpen || state[name])) admissions[name] = state[name]
    lineage.advance()
  }

  #takeRooms(
    { rooms, notes, secondsLeft, roomsOpen = false }: Snapshot,
    rows: readonly Row[],
    isOwn: Adopted['isOwn'],
  ): void {
    const { breakouts, roster, now } = this.#options
    if (rooms > 0) {
      const named = new Map(notes.flatMap((note) => (note.type === 'room' ? [[note.room, note.name]] : [])))
      const length = Math.max(rooms, breakouts.names.length)
      breakouts.takeNames(
        Array.from({ length }, (_, i) => named.get(i + 1) ?? breakouts.names[i] ?? `Room ${i + 1}`),
      )
    }
    if (!roomsOpen || rooms === 0) return breakouts.close()
    // A number alone does not show whose row it is, so nobody is put into a room until they show their membership.
    const present = new Set(rows.map(({ member }) => member))
    for (const known of roster.known)
      if ((present.has(known.member) || !breakouts.open) && !isOwn(`room ${known.signingKey}`))
        known.room = known.roomNow = MAIN_ROOM
    breakouts.open = true
    breakouts.drafting = false
    if (!isOwn('timer'))
      breakouts.closesAt = secondsLeft === undefined ? undefined : now() + 1000 * secondsLeft
  }

  #seatInAudience(known: Acquaintance, on: boolean): void {
    const attendee = this.#options.roster.attendeeOf(known)
    if (attendee) this.#options.setAudience(attendee, on && !attendee.leads && !attendee.host)
    else known.audience = on || undefined
  }
}
