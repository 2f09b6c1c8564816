import { bytesToHex, equalBytes, hexToBytes, randomBytes } from '@noble/curves/utils.js'
import {
  type ClaimReason,
  type ClientMessage,
  type EndNotice,
  isLater,
  leadTranscript,
  LIMITS,
  type LogicalClock,
  type OfType,
  type Removal,
  type ServerMessage,
  type Signer,
  type Snapshot,
} from '@sotto/protocol'
import type { KeyGenerator } from '../../crypto/key-generator.ts'
import type { LeaderTrust } from '../leader-trust.ts'
import { deriveStoredKey } from '../../crypto/kdf.ts'
import { isGenuineEnd } from '../end-notice.ts'
import { Leader, type LeaderInput, type LeaderOptions } from '../leader/leader.ts'
import { signRemoval } from '../leader/removal-notices.ts'
import { afterEnding, clockOf, clampClock, eraAfter, type LeaderState } from '../leader-state.ts'
import type { HeldKeys, Member } from '../member/member.ts'
import { OrderLog, type OrderView } from '../leader/order-log.ts'
import type { PairChannel } from '../pair-channel.ts'
import type { GuestRecord, HostRecord } from '../records.ts'
import { StateAdopter, type StateAdopterOptions } from './state-adopter.ts'
import { StateReplica } from './state-replica.ts'

/** A leader has this long to come back before the first co-host takes over. Each further co-host waits a turn more. */
const TAKEOVER_MS = 5000
const TURN_MS = 1000
/** A host who comes back waits this long for a co-host's ledger, and a little more for each person in it. */
const BRIEFING_MS = 9000
const BRIEFING_MS_EACH = 40

export interface LeaderElectionOptions extends Pick<
  LeaderOptions,
  'meeting' | 'trust' | 'now' | 'date' | 'send' | 'track' | 'changed'
> {
  record: HostRecord | GuestRecord
  /** A person has just chosen to come in. It is no reload. */
  chosen: boolean
  identity: Signer
  self: Member
  superseded: () => void
  openKeyGenerator(): KeyGenerator
}

/** Whether this person leads. It enters the meeting, follows the leader's ledger, and takes over when that falls to it. */
export class LeaderElection {
  leader: Leader | undefined
  readonly #options: LeaderElectionOptions
  readonly #trust: LeaderTrust
  readonly #orders = new OrderLog()
  #keyGenerator: KeyGenerator | undefined
  #replica: StateReplica
  #session = randomBytes(16)
  /** The term in which this person last led, the newest that the server has named, and the one last briefed in. */
  #ledTerm: number
  #term: number
  #briefedTerm: number | undefined
  #challenge: Uint8Array | undefined
  /** Since when there has been a reason to take over. */
  #waitingSince: number | undefined
  #asked = false
  /** The era that the last claim named, for a leader who is yet to be installed. */
  #era = 0
  #chosen: boolean
  #briefed = false
  /** The state that this person last led with, until they have seen what the next leader began from. */
  #ownClock: LogicalClock | undefined
  #incomplete = false
  #seatToken: Uint8Array | undefined
  /** The session in which this person stepped down while speaking to all rooms. */
  #allRoomsSession: Uint8Array | undefined
  #lastPair: PairChannel | undefined
  /** What this person's own client had when they stepped down, if that was not the last key that they made. */
  #outdated: { pair: PairChannel | undefined; session: Uint8Array; finalCode: string | undefined } | undefined

  constructor(options: LeaderElectionOptions) {
    const { record, trust } = options
    this.#options = options
    this.#trust = trust
    this.#term = this.#ledTerm = record.term ?? 0
    this.#replica = new StateReplica(record.ledger)
    this.#chosen = options.chosen
    if (!record.ledger || record.term === undefined || !this.#eligible) return
    // A reload goes on in its era, so it cannot displace a device that its owner has moved to since.
    const [era] = clockOf(record.ledger)
    this.#era = options.chosen || era === 0 ? eraAfter(era, options.date()) : era
    this.#install(record.ledger)
  }

  /** Whether this person leads, or has asked to. */
  get claimsLead(): boolean {
    return this.leader !== undefined || this.#asked
  }

  get orders(): OrderView[] {
    return this.#orders.view(this.#options.now(), this.leader?.attempts ?? [])
  }

  /** The code of the newest key that this person knows of. Nothing if that is still being made, or has not reached them. */
  get newestSecurityCode(): string | undefined {
    if (!this.leader) return this.#outdated ? undefined : this.#options.self.lastSnapshot?.keys.securityCode
    const { rotating: renewing, newest } = this.leader.keyRotation
    return renewing ? undefined : newest?.snapshots.securityCode
  }

  /** Whether a mask may still carry this person's voice, under those keys, to all rooms against their wish. */
  isLeavingAllRooms(keys: HeldKeys | undefined): boolean {
    const [{ leader }, session] = [this, this.#allRoomsSession]
    if (session && keys && equalBytes(keys.session, session)) return true
    return (leader?.roster.leader?.heardByAll ?? false) && !leader!.breakouts.speakingToAll
  }

  /** While this person leads, no other leader's welcome is taken. */
  mayJoin(session: Uint8Array): boolean {
    return !this.leader || equalBytes(session, this.#session)
  }

  signRemovals(wanted: (key: string) => boolean): Removal[] {
    const ledger = this.#eligible ? this.#ledger : undefined
    const removed = ledger?.people.filter((person) => person.removed).slice(-LIMITS.carriedRemovals) ?? []
    const era = Math.max(clockOf(ledger ?? {})[0], (ledger?.endedEra ?? 0) + 1)
    const remover = { meeting: this.#options.meeting, signer: this.#signer }
    return removed
      .filter(({ signingKey }) => wanted(signingKey))
      .map((record) => signRemoval(remover, record, era))
  }

  dismissNotices(): void {
    this.#orders.dismissFailures()
    this.leader?.succession.warnings.clear()
  }

  /** Whether a leader has signed this end, and it is not an earlier one's. */
  isEndedBy(notice: EndNotice): boolean {
    const { meeting, self, date } = this.#options
    const era = self.evidence.era ?? clockOf(this.#ledger ?? {})[0]
    if (!isGenuineEnd(notice, meeting, date(), { era, present: self.lastSnapshot !== undefined }))
      return false
    this.#trust.updateCharter(notice.charter)
    return !this.#trust.credentials || this.#trust.mayLead(notice.leaderKey)
  }

  get record(): HostRecord | GuestRecord {
    const { record } = this.#options
    const ledger = this.#ledger
    if (!('meetingKey' in record)) {
      const term = this.leader && this.#ledTerm
      return {
        ...record,
        credentials: this.#trust.packed,
        evidence: this.#options.self.evidence.packed,
        ledger: this.#eligible ? ledger : undefined,
        term,
      }
    }
    const { version, coHosts } = this.#trust.credentials!.charter
    const charter = {
      version,
      coHosts: coHosts.map(({ key, expires }) => ({ key: bytesToHex(key), expires })),
    }
    return { ...record, charter, term: this.#ledTerm, ledger: ledger! }
  }

  /** The first message on a new connection. */
  enter(challenge: Uint8Array, evenIfEnded: boolean): void {
    const { meeting, self, send } = this.#options
    this.#challenge = challenge
    this.#waitingSince = undefined
    this.#asked = false
    if (this.leader || this.#isHost) return this.#claim('resume', evenIfEnded)
    const [charter, { ticket }] = [this.#trust.credentials?.charter, self.evidence]
    send({ type: 'join', meeting, evenIfEnded, charter, ticket, seatToken: this.#seatToken })
  }

  setSeatToken(token: Uint8Array): void {
    this.#seatToken = token
  }

  /** Passes a message to the leader, if this person is it. */
  forwardToLeader(message: LeaderInput): void {
    this.leader?.receive(message)
    if (!this.leader || this.#eligible) return
    // A member has shown a charter without this co-host, or their certificate has run out.
    this.leader.publishCharter(this.#trust.credentials!.charter)
    this.#stepDown()
  }

  disconnect(): void {
    this.#challenge = undefined
    this.#briefed = false
  }

  receive(message: OfType<ServerMessage, 'presence' | 'leading' | 'not-leading'>): void {
    if (message.type === 'not-leading') return this.#stepDown()
    this.#term = Math.max(this.#term, message.term)
    if (message.type === 'presence') return
    // A server cannot make someone lead who has not asked to.
    const ledger = this.#ledger
    if (!this.#asked || !ledger || !this.#eligible) return
    this.#asked = false
    this.#ledTerm = message.term
    ;(this.leader ?? this.#install(ledger)).receive(message)
  }

  handleSnapshot(snapshot: Snapshot, { epoch, securityCode }: HeldKeys, pair: PairChannel): void {
    const { self, now, date } = this.#options
    const outdated = this.#outdated
    const admittedAnew =
      outdated && pair !== outdated.pair && !equalBytes(self.lastSnapshot!.session, outdated.session)
    if (admittedAnew || securityCode === outdated?.finalCode) this.#outdated = undefined
    this.#lastPair = pair
    if (this.leader) {
      if (equalBytes(self.lastSnapshot!.session, this.#session)) this.#orders.confirmed = snapshot.clock
      return
    }
    if (!this.#eligible) return this.#orders.abandon()
    // This person's last changes, from before a reload, never reached that leader.
    const own = this.#ownClock
    this.#incomplete ||= own !== undefined && own[0] !== snapshot.clock[0] && isLater(own, snapshot.base)
    this.#ownClock = undefined
    this.#replica.handleSnapshot(snapshot, { member: self.member!, pair, epoch, now: now(), date: date() })
    this.#briefed = this.#replica.complete
    if (!this.#briefed) return
    this.#briefedTerm = this.#term
    if (this.#orders.isEmpty) return
    this.#orders.audit({ state: this.#replica.state!, coHosts: this.#trust.coHosts })
    this.#orders.clear()
  }

  /** Call at each beat. `vacant` is the server's word that nobody leads. */
  handleHeartbeat(vacant: boolean): void {
    const now = this.#options.now()
    if (this.leader || this.#asked || !this.#challenge || !this.#eligible) return
    this.#waitingSince = vacant || this.#isHost ? (this.#waitingSince ?? now) : undefined
    if (now - (this.#waitingSince ?? Infinity) < this.#patienceMs() || !this.#ledger) return
    this.#claim(this.#isHost ? 'seize' : 'vacancy', false)
  }

  /** A signed end clears the record for the next time. So does a co-host's removal, for their copy of the ledger. */
  close(removed: boolean, end: EndNotice | undefined): void {
    const { self, date } = this.#options
    this.#keyGenerator?.close()
    if (end) this.#orders.clear()
    else this.#orders.fail(this.leader?.attempts ?? [])
    this.#orders.abandon()
    this.leader?.giveUpAttempts()
    if (!end && (!removed || this.#isHost)) return
    const ledger = this.#ledger
    const [era] = clampClock([Math.max(end?.era ?? 0, clockOf(ledger ?? {})[0]), 0], date())
    this.leader = undefined
    this.#incomplete = false
    this.#replica = new StateReplica(this.#isHost ? afterEnding(ledger!, era) : undefined)
    self.evidence.clear()
    if (this.#isHost) this.#trust.revokeAll()
  }

  get #isHost(): boolean {
    return this.#trust.meetingKey !== undefined
  }

  get #signer(): Signer {
    return this.#trust.meetingKey ?? this.#options.identity
  }

  get #eligible(): boolean {
    return this.#trust.mayLead(this.#signer.publicKey)
  }

  get #ledger(): LeaderState | undefined {
    if (this.leader) return this.leader.state
    const { state: ledger } = this.#replica
    return ledger && this.#incomplete ? { ...ledger, incomplete: true } : ledger
  }

  /** Whoever has the newest ledger goes first. */
  #patienceMs(): number {
    const { coHosts } = this.#trust
    const briefed = this.#briefedTerm === this.#term
    if (!this.#isHost) {
      const turn = coHosts.indexOf(bytesToHex(this.#signer.publicKey))
      return TAKEOVER_MS + TURN_MS * (briefed ? turn : coHosts.length + turn)
    }
    const people = this.#options.self.directory.roster.length
    return briefed || coHosts.length === 0 ? 0 : BRIEFING_MS + BRIEFING_MS_EACH * people
  }

  #claim(reason: ClaimReason, evenIfEnded: boolean): void {
    const { meeting, date, send } = this.#options
    const { permit, clock } = this.#ledger!
    if (!this.leader) this.#era = eraAfter(clockOf({ clock })[0], date())
    const claim: ClientMessage = {
      type: 'lead',
      charter: this.#trust.credentials!.charter,
      key: this.#signer.publicKey,
      session: this.#session,
      signature: this.#signer.sign(leadTranscript(this.#challenge!, meeting, this.#session)),
      reason,
      term: reason === 'resume' ? this.#ledTerm : this.#term,
      era: this.leader?.succession.era ?? this.#era,
      evenIfEnded,
      permit: permit ? hexToBytes(permit) : undefined,
    }
    this.#asked = true
    send(claim)
  }

  #install(ledger: LeaderState): Leader {
    const { record, identity, self, send } = this.#options
    const options: StateAdopterOptions = {
      ...this.#options,
      initialState: ledger,
      session: this.#session,
      era: this.#era,
      chosen: this.#chosen,
      replicated: this.#briefed,
      signer: this.#signer,
      ownKey: identity.publicKey,
      isOwnKnock: (hash) => self.isOwnKnock(hash),
      ticketSecret: deriveStoredKey(hexToBytes(record.identity), 'ticket secret', this.#options.meeting),
      orders: this.#orders,
      earlierNameOf: (member) => self.directory.knownNameOf(member),
      keyGenerator: (this.#keyGenerator ??= this.#options.openKeyGenerator()),
      limits: () => self.limits,
      // Work that was under way when it stepped down comes to nothing.
      send: (message) => this.leader === leader && send(message),
    }
    const leader: Leader = new Leader({ ...options, createCatchUp: (own) => new StateAdopter(own, options) })
    this.#incomplete = false
    return (this.leader = leader)
  }

  #stepDown(): void {
    this.#asked = false
    this.#waitingSince = undefined
    if (!this.leader) return
    const { state: ledger, attempts, succession, breakouts, roster } = this.leader
    const [{ self }, finalCode] = [this.#options, this.newestSecurityCode]
    if (succession.hasLed && (!finalCode || finalCode !== self.lastSnapshot?.keys.securityCode))
      this.#outdated = { pair: this.#lastPair, session: this.#session, finalCode }
    if (breakouts.speakingToAll || roster.leader?.heardByAll) this.#allRoomsSession = this.#session
    self.withdrawKnock()
    this.#orders.fail(attempts)
    // The log names the orders of a leader who has led in this visit.
    this.#ownClock = succession.hasLed ? undefined : succession.start
    this.#chosen &&= !succession.hasLed
    this.#incomplete = ledger.incomplete ?? false
    this.#replica = new StateReplica(ledger)
    this.leader = undefined
    this.#session = randomBytes(16)
  }
}
