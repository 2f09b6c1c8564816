import { bytesToHex, equalBytes, hexToBytes } from '@noble/curves/utils.js'
import {
  EntryRules,
  type Handover,
  isLater,
  type LogicalClock,
  MAIN_ROOM,
  membershipTranscript,
  type Removal,
  removalTranscript,
  type RosterEntry,
  type SignedSnapshot,
  type Snapshot,
  unpackRoster,
  verify,
} from '@sotto/protocol'
import { type MemberRecord, mergeLinks } from '../leader-state.ts'
import type { DecisionKey } from '../leader/order-log.ts'
import { readSignedSnapshot } from '../snapshot-channel.ts'
import type { OpenedKnock, SealedKnock } from '../leader/waiting-room.ts'
import type { CatchUp } from '../leader/catch-up.ts'
import type { Leader, LeaderOptions } from '../leader/leader.ts'
import { HandoverRequests } from './handover-requests.ts'

/** Time for those who are present to show which row is theirs. */
const AUDIT_AFTER_MS = 1500
const SWITCHES = ['waitingRoom', 'locked', 'muteOnEntry', 'audienceOnEntry'] as const

export interface StateAdopterOptions extends Omit<LeaderOptions, 'createCatchUp'> {
  /** Called if the leader's key turns out to be in use on a device that its owner moved to later. */
  superseded: () => void
}

type Person = Pick<OpenedKnock, 'signingKey' | 'nameHash' | 'membership'>

/** The last snapshot that was adopted. Each row waits for the member who can show that it is theirs. */
interface Adopted extends Pick<SignedSnapshot, 'session' | 'leaderKey'> {
  rows: Map<number, RosterEntry>
  /** The arrangement of the rooms that its rows are about, unless this leader has one of its own. */
  arrangement: number | undefined
  isOwn: (fact: DecisionKey) => boolean
}

/** Brings a leader's state up to what members can prove that an earlier leader decided. */
export class StateAdopter implements CatchUp {
  readonly handovers: HandoverRequests
  readonly #leader: Leader
  readonly #options: StateAdopterOptions
  #adopted: Adopted | undefined
  /** This leader's orders up to here had gone out before it last lost its connection. */
  #published: LogicalClock = [0, 0]

  #auditAt = Infinity

  constructor(leader: Leader, options: StateAdopterOptions) {
    this.#leader = leader
    this.#options = options
    this.handovers = new HandoverRequests({
      ...options,
      statements: leader.statements,
      isNews: (snapshot) => leader.succession.isUnseen(snapshot),
      charterVersion: () => leader.trust.credentials!.charter.version,
      take: (handover, knock) => this.#adopt(handover, knock),
      release: (knock) => leader.admissions.consider(knock, true),
    })
  }

  reconnected(): void {
    this.#published = this.#options.orders.confirmed
  }

  #adopt({ snapshot, current, removals }: Handover, sealed: SealedKnock): void {
    const { admissions, roster, succession, keyRotation } = this.#leader
    const knock = admissions.waitingRoom.open(sealed, admissions.links)
    const fromMember = knock !== undefined && roster.findRecord(knock.signingKey) !== undefined
    const { era } = succession
    const adopted = snapshot !== undefined && this.#takeSnapshot(snapshot, current, fromMember)
    for (const removal of removals) this.#takeRemoval(removal)
    this.#auditAt = Math.min(this.#auditAt, this.#options.now() + AUDIT_AFTER_MS)
    // Those who come in from now on must not be put into an epoch that was made for the old rooms.
    if (adopted) keyRotation.rotate()
    if (succession.era !== era) this.#options.send({ type: 'era-set', era: succession.era })
    admissions.reconsiderWaiting()
    this.#leader.reconcile()
  }

  /** True once after each handover, when the leader's own earlier orders should be held against what came of it. */
  isDueForAudit(): boolean {
    const due = this.#options.now() >= this.#auditAt
    if (due) this.#auditAt = Infinity
    return due
  }

  /** Takes what a knock shows, once any handover of its own has been taken. Gives whether a leader that this one missed let them in. */
  inspectKnock(visitor: OpenedKnock): boolean {
    const { roster, succession } = this.#leader
    const { signer } = this.#options
    const { signingKey, membership, offer } = visitor
    const record = roster.findRecord(signingKey)
    const isNews = membership && succession.isUnseen({ ...membership, clock: [membership.era, 0] })
    const isAdopted = membership && this.#adopted && equalBytes(membership.session, this.#adopted.session)
    const genuine = Boolean(isNews || isAdopted) && this.#isGenuine(visitor)
    // A membership outlasts a reload, and the snapshot that would say what that leader decided does not.
    const missed = genuine && isNews ? membership : undefined
    if (missed && equalBytes(missed.leaderKey, signer.publicKey) && succession.isSupersededBy(missed.era)) {
      this.#options.superseded()
      return genuine
    }
    if (record?.removed || (!record && !genuine)) return false
    if (missed) succession.noteEra(missed.era)
    if (offer?.snapshot && succession.isUnseen(offer.snapshot)) succession.warnings.add('handover')
    if (offer?.snapshot && !this.#options.isOwnKnock(visitor.knockHash)) succession.confirm(offer.snapshot)
    if (genuine && (record || succession.confirmed)) this.#takeRow(visitor)
    return genuine
  }

  #isGenuine({ signingKey, nameHash, membership }: Person): boolean {
    const { meeting, trust } = this.#options
    if (!membership || !trust.mayLead(membership.leaderKey)) return false
    const signed = membershipTranscript(meeting, membership, signingKey, hexToBytes(nameHash))
    return verify(membership.signature, signed, membership.leaderKey)
  }

  /** Lets someone in, with their mute and room, whom the adopted snapshot shows as having been in. */
  #takeRow({ signingKey, nameHash, membership }: Person): void {
    const { roster, breakouts, succession } = this.#leader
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
    const record = roster.findRecord(signingKey) ?? roster.addRecord(signingKey, true, member)
    const key = record.signingKey
    rows.delete(member)
    succession.countChange()
    record.nameHash = nameHash
    if (!isOwn(`audience ${key}`)) this.#seatInAudience(record, row.audience ?? false)
    if (!isOwn(`muted ${key}`)) record.muted = row.hostMuted || (record.audience ?? false)
    if (arrangement !== breakouts.arrangement || record.audience || isOwn(`room ${key}`)) return
    const existing = (room: number): number => (room <= breakouts.names.length ? room : MAIN_ROOM)
    if (breakouts.open) record.room = existing(row.nextRoom)
    record.roomNow = existing(row.room)
  }

  #takeRemoval({ key, era, leaderKey, signature }: Removal): void {
    const { roster, succession } = this.#leader
    const { meeting, trust, ownKey } = this.#options
    const { endedEra = 0 } = this.#options.initialState
    const signingKey = bytesToHex(key)
    if (era <= endedEra || roster.findRecord(key)?.removed || !trust.isListed(leaderKey)) return
    if (!verify(signature, removalTranscript(meeting, key, era), leaderKey)) return
    // It is carried out however late it comes, or a server could keep a removed member in by delaying it.
    if (!succession.inAdoptionWindow || !trust.mayLead(leaderKey)) succession.warnings.add('handover')
    // It is the host alone who removes a co-host, as they may have done on another device.
    const byAndToHost = trust.meetingKey && equalBytes(leaderKey, trust.meetingKey.publicKey)
    const immune = equalBytes(key, ownKey) || signingKey === trust.hostKey
    if (immune || (trust.coHosts.includes(signingKey) && !byAndToHost)) succession.warnings.add('handover')
    else this.#leader.remove(roster.findRecord(key) ?? roster.addRecord(key, true))
  }

  #takeSnapshot(signed: SignedSnapshot, current: boolean, fromMember: boolean): boolean {
    const { succession } = this.#leader
    const { trust, signer, orders } = this.#options
    const snapshot = readSignedSnapshot(
      { meeting: this.#options.meeting, settings: this.#leader.settings },
      signed,
    )
    if (!snapshot || !succession.isUnseen({ ...signed, ...snapshot })) return false
    const trusted = trust.mayLead(signed.leaderKey)
    if (trusted ? !succession.inAdoptionWindow : fromMember) succession.warnings.add('handover')
    if (!trusted) return false
    if (equalBytes(signed.leaderKey, signer.publicKey) && succession.isSupersededBy(snapshot.clock[0])) {
      this.#options.superseded()
      return false
    }
    // A leader who came later had the chance to change what this one had published.
    const since: LogicalClock = isLater(snapshot.clock, this.#published) ? this.#published : [0, 0]
    const isOwn = (fact: DecisionKey): boolean => orders.decidedAfter(fact, since)
    const isLast =
      current &&
      fromMember &&
      (succession.confirmed || succession.inConfirmationWindow) &&
      isLater(snapshot.clock, succession.start)
    this.#takeDoor(snapshot, isOwn, isLast)
    // Otherwise a co-host could rearrange a meeting that the host is leading, by showing a snapshot of its own making.
    if (!succession.inAdoptionWindow) return false

    succession.adopt(snapshot.clock, current)
    if (!isOwn('lines'))
      this.#leader.setLines(
        snapshot.lines || this.#leader.settings.switchboard ? (this.#leader.lines ?? {}) : undefined,
      )
    const rows = new Map(unpackRoster(snapshot.roster).map((row) => [row.member, row]))
    if (!isOwn('rooms')) this.#takeRooms(snapshot, isOwn)
    const arrangement = isOwn('rooms') ? undefined : this.#leader.breakouts.arrangement
    this.#adopted = { session: signed.session, leaderKey: signed.leaderKey, rows, arrangement, isOwn }
    // A mute holds even for someone who shows no membership. Those who show theirs get their own row.
    for (const record of this.#leader.roster.records)
      if (!isOwn(`muted ${record.signingKey}`)) record.muted ||= rows.get(record.member)?.hostMuted ?? false
    for (const { record, membership } of this.#leader.roster.present) {
      const person = { signingKey: hexToBytes(record.signingKey), nameHash: record.nameHash!, membership }
      if (this.#isGenuine(person)) this.#takeRow(person)
    }
    return true
  }

  /** A snapshot proves that a state was in force, and not that it was the last. Unless it `isLast`, it can only shut the door. */
  #takeDoor({ entryRules: door }: Snapshot, isOwn: Adopted['isOwn'], isLast: boolean): void {
    const { admissions, succession, entryRulesCipher } = this.#leader
    const state = door && entryRulesCipher.keyFor(door.version)?.open(EntryRules, door.body)
    if (!state || state.away > 0) succession.warnings.add('handover')
    if (!state) return
    const [own, told] = [admissions.links, { ...state, secrets: state.secrets.map(bytesToHex) }]
    // A link that this leader has only just made stays the current one.
    if (succession.inAdoptionWindow)
      admissions.links = isOwn('link')
        ? mergeLinks({ ...own, replaced: Math.max(own.replaced, told.replaced) }, told)
        : mergeLinks(told, own)
    for (const name of SWITCHES.filter((one) => !isOwn(one) && state[one] !== admissions.rules[one])) {
      if (state[name] || (isLast && succession.inAdoptionWindow)) admissions.rules[name] = state[name]
      else succession.warnings.add('handover')
    }
    succession.countChange()
  }

  #takeRooms(snapshot: Snapshot, isOwn: Adopted['isOwn']): void {
    const { breakouts, roster, succession } = this.#leader
    const { now } = this.#options
    const { rooms, notes, secondsLeft, roomsOpen = false, rearranged, base } = snapshot
    if (rooms > 0) {
      const named = new Map(notes.flatMap((note) => (note.type === 'room' ? [[note.room, note.name]] : [])))
      const length = Math.max(rooms, breakouts.names.length)
      breakouts.setNames(
        Array.from({ length }, (_, i) => named.get(i + 1) ?? breakouts.names[i] ?? `Room ${i + 1}`),
      )
    }
    if (!roomsOpen || rooms === 0) return breakouts.close()
    // A number alone does not show whose row it is. So after any change, nobody is in a room until they show their membership.
    const unchanged = !rearranged && !isLater(base, succession.start) && !isLater(succession.start, base)
    for (const record of unchanged ? [] : roster.records)
      if (!isOwn(`room ${record.signingKey}`)) record.room = record.roomNow = MAIN_ROOM
    breakouts.open = true
    breakouts.drafting = false
    if (!isOwn('timer'))
      breakouts.closesAt = secondsLeft === undefined ? undefined : now() + 1000 * secondsLeft
  }

  #seatInAudience(record: MemberRecord, on: boolean): void {
    const seated = this.#leader.roster.findSeated(record)
    if (seated) this.#leader.setAudience(seated, on && !seated.leads && !seated.host)
    else record.audience = on || undefined
  }
}
