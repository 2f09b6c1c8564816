import {
  type LogicalClock,
  EntryRules,
  type Handover,
  isLater,
  MAIN_ROOM,
  membershipTranscript,
  type Removal,
  removalTranscript,
  type RosterEntry,
  type Settings,
  type SignedSnapshot,
  type Snapshot,
  unpackRoster,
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

type Person = Pick<Visitor, 'signingKey' | 'nameHash' | 'membership'>

/** The last snapshot that was adopted. Each row waits for the member who can show that it is theirs. */
interface Adopted extends Pick<SignedSnapshot, 'session' | 'leaderKey'> {
  rows: Map<number, RosterEntry>
  /** The arrangement of the rooms that its rows are about, unless this leader has one of its own. */
  arrangement: number | undefined
  isOwn: (fact: Fact) => boolean
}

/** Brings a leader's state up to what members can prove that an earlier leader decided. */
export class Adoption {
  readonly #options: AdoptionOptions
  #adopted: Adopted | undefined
  /** This leader's orders up to here had gone out before it last lost its connection. */
  #published: LogicalClock = [0, 0]

  #auditAt = Infinity

  constructor(options: AdoptionOptions) {
    this.#options = options
  }

  reconnected(): void {
    this.#published = this.#options.orders.confirmed
  }

  /** Gives whether a snapshot was adopted. */
  take({ snapshot, current, removals }: Handover, fromMember: boolean): boolean {
    const adopted = snapshot !== undefined && this.#takeSnapshot(snapshot, current, fromMember)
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

  /** Takes what a knock shows, once any handover of its own has been taken. Gives whether a leader that this one missed let them in. */
  meet(visitor: Visitor, isOwn: boolean): boolean {
    const { roster, lineage, signer } = this.#options
    const { signingKey, membership, offer } = visitor
    const known = roster.recognise(signingKey)
    const isNews = membership && lineage.isNews({ ...membership, clock: [membership.era, 0] })
    const isAdopted = membership && this.#adopted && equalBytes(membership.session, this.#adopted.session)
    const genuine = Boolean(isNews || isAdopted) && this.#isGenuine(visitor)
    // A membership outlasts a reload, and the snapshot that would say what that leader decided does not.
    const missed = genuine && isNews ? membership : undefined
    if (missed && equalBytes(missed.leaderKey, signer.publicKey) && lineage.isSupersededBy(missed.era)) {
      this.#options.superseded()
      return genuine
    }
    if (known?.removed || (!known && !genuine)) return false
    if (missed) lineage.hearOf(missed.era)
    if (offer?.snapshot && lineage.isNews(offer.snapshot)) lineage.doubts.add('handover')
    if (offer?.snapshot && !isOwn) lineage.confirm(offer.snapshot)
    if (genuine && (known || lineage.confirmed)) this.#takeRow(visitor)
    return genuine
  }

  #isGenuine({ signingKey, nameHash, membership }: Person): boolean {
    const { meeting, authority } = this.#options
    if (!membership || !authority.mayLead(membership.leaderKey)) return false
    const signed = membershipTranscript(meeting, membership, signingKey, hexToBytes(nameHash))
    return verify(membership.signature, signed, membership.leaderKey)
  }

  /** Lets someone in, with their mute and room, whom the adopted snapshot shows as having been in. */
  #takeRow({ signingKey, nameHash, membership }: Person): void {
    const { roster, breakouts, lineage } = this.#options
    const adopted = this.#adopted
    const { session, leaderKey, member } = membership!
    const row = adopted?.rows.get(member)
    if (
      !adopted ||
      !row ||
      !equalBytes(session, adopted.session) ||
      !equalBytes(leaderKey, adopted.leaderKey)
    )
      return
    const { rows, arrangement, isOwn } = adopted
    const known = roster.recognise(signingKey) ?? roster.enrol(signingKey, true, member)
    const key = known.signingKey
    rows.delete(member)
    lineage.advance()
    known.nameHash = nameHash
    if (!isOwn(`audience ${key}`)) this.#seatInAudience(known, row.audience ?? false)
    if (!isOwn(`muted ${key}`)) known.muted = row.hostMuted || (known.audience ?? false)
    if (arrangement !== breakouts.arrangement || known.audience || isOwn(`room ${key}`)) return
    const existing = (room: number): number => (room <= breakouts.names.length ? room : MAIN_ROOM)
    if (breakouts.open) known.room = existing(row.nextRoom)
    known.roomNow = existing(row.room)
  }

  #takeRemoval({ key, era, leaderKey, signature }: Removal): void {
    const { meeting, authority, roster, lineage, ownKey, endedEra } = this.#options
    const signingKey = bytesToHex(key)
    if (era <= endedEra || roster.recognise(key)?.removed || !authority.isListed(leaderKey)) return
    if (!verify(signature, removalTranscript(meeting, key, era), leaderKey)) return
    // It is carried out however late it comes, or a server could keep a removed member in by delaying it.
    if (!lineage.isOpen || !authority.mayLead(leaderKey)) lineage.doubts.add('handover')
    // It is the host alone who removes a co-host, as they may have done on another device.
    const byAndToHost = authority.meetingKey && equalBytes(leaderKey, authority.meetingKey.publicKey)
    const immune = equalBytes(key, ownKey) || signingKey === authority.hostKey
    if (immune || (authority.coHosts.includes(signingKey) && !byAndToHost)) lineage.doubts.add('handover')
    else this.#options.remove(roster.recognise(key) ?? roster.enrol(key, true))
  }

  #takeSnapshot(signed: SignedSnapshot, current: boolean, fromMember: boolean): boolean {
    const { authority, signer, lineage, orders } = this.#options
    const snapshot = readSignedSnapshot(this.#options, signed)
    if (!snapshot || !lineage.isNews({ ...signed, ...snapshot })) return false
    const trusted = authority.mayLead(signed.leaderKey)
    if (trusted ? !lineage.isOpen : fromMember) lineage.doubts.add('handover')
    if (!trusted) return false
    if (equalBytes(signed.leaderKey, signer.publicKey) && lineage.isSupersededBy(snapshot.clock[0])) {
      this.#options.superseded()
      return false
    }
    // A leader who came later had the chance to change what this one had published.
    const since: LogicalClock = isLater(snapshot.clock, this.#published) ? this.#published : [0, 0]
    const isOwn = (fact: Fact): boolean => orders.decidedAfter(fact, since)
    const isLast =
      current &&
      fromMember &&
      (lineage.confirmed || lineage.awaitsMembers) &&
      isLater(snapshot.clock, lineage.start)
    this.#takeDoor(snapshot, isOwn, isLast)
    // Otherwise a co-host could rearrange a meeting that the host is leading, by showing a snapshot of its own making.
    if (!lineage.isOpen) return false

    lineage.adopt(snapshot.clock, current)
    if (!isOwn('lines')) this.#options.setLines(snapshot.lines ?? false)
    const rows = new Map(unpackRoster(snapshot.rows).map((row) => [row.member, row]))
    if (!isOwn('rooms')) this.#takeRooms(snapshot, isOwn)
    const arrangement = isOwn('rooms') ? undefined : this.#options.breakouts.arrangement
    this.#adopted = { session: signed.session, leaderKey: signed.leaderKey, rows, arrangement, isOwn }
    // A mute holds even for someone who shows no membership. Those who show theirs get their own row.
    for (const known of this.#options.roster.known)
      if (!isOwn(`muted ${known.signingKey}`)) known.muted ||= rows.get(known.member)?.hostMuted ?? false
    for (const { known, membership } of this.#options.roster.present) {
      const person = { signingKey: hexToBytes(known.signingKey), nameHash: known.nameHash!, membership }
      if (this.#isGenuine(person)) this.#takeRow(person)
    }
    return true
  }

  /** A snapshot proves that a state was in force, and not that it was the last. Unless it `isLast`, it can only shut the door. */
  #takeDoor({ door }: Snapshot, isOwn: Adopted['isOwn'], isLast: boolean): void {
    const { admissions, lineage, doorSeal } = this.#options
    const state = door && doorSeal.keyFor(door.version)?.open(EntryRules, door.body)
    if (!state || state.away > 0) lineage.doubts.add('handover')
    if (!state) return
    const [own, told] = [admissions.door.links, { ...state, secrets: state.secrets.map(bytesToHex) }]
    // A link that this leader has only just made stays the current one.
    if (lineage.isOpen)
      admissions.door.links = isOwn('link')
        ? newerLinks({ ...own, replaced: Math.max(own.replaced, told.replaced) }, told)
        : newerLinks(told, own)
    for (const name of SWITCHES.filter((one) => !isOwn(one) && state[one] !== admissions[one])) {
      if (state[name] || (isLast && lineage.isOpen)) admissions[name] = state[name]
      else lineage.doubts.add('handover')
    }
    lineage.advance()
  }

  #takeRooms(snapshot: Snapshot, isOwn: Adopted['isOwn']): void {
    const { breakouts, roster, lineage, now } = this.#options
    const { rooms, notes, secondsLeft, roomsOpen = false, rearranged, base } = snapshot
    if (rooms > 0) {
      const named = new Map(notes.flatMap((note) => (note.type === 'room' ? [[note.room, note.name]] : [])))
      const length = Math.max(rooms, breakouts.names.length)
      breakouts.takeNames(
        Array.from({ length }, (_, i) => named.get(i + 1) ?? breakouts.names[i] ?? `Room ${i + 1}`),
      )
    }
    if (!roomsOpen || rooms === 0) return breakouts.close()
    // A number alone does not show whose row it is. So after any change, nobody is in a room until they show their membership.
    const unchanged = !rearranged && !isLater(base, lineage.start) && !isLater(lineage.start, base)
    for (const known of unchanged ? [] : roster.known)
      if (!isOwn(`room ${known.signingKey}`)) known.room = known.roomNow = MAIN_ROOM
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
