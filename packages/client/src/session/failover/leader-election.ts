import { bytesToHex, equalBytes, hexToBytes, randomBytes } from '@noble/curves/utils.js'
import {
  type ClaimReason,
  type EndNotice,
  isLater,
  LIMITS,
  type OfType,
  type Removal,
  type ServerMessage,
  type Signer,
  type Snapshot,
} from '@sotto/protocol'
import { deriveStoredKey } from '../../crypto/kdf.ts'
import type { KeyGenerator } from '../../crypto/key-generator.ts'
import type { ChairSource } from '../chair-source.ts'
import { isGenuineEnd } from '../end-notice.ts'
import { afterEnding, clampClock, clockOf, eraAfter, type LeaderState } from '../leader-state.ts'
import type { LeaderTrust } from '../leader-trust.ts'
import type { LeaderFeatureFactory } from '../leader/leader-feature.ts'
import type { LeaderOptions } from '../leader/leader-options.ts'
import { Leader } from '../leader/leader.ts'
import { OrderLog, type OrderView } from '../leader/order-log.ts'
import { signRemoval } from '../leader/statements.ts'
import type { HeldKeys, Member } from '../member/member.ts'
import type { PairChannel } from '../pair-channel.ts'
import type { GuestRecord, HostRecord } from '../records.ts'
import { LeadClaimer } from './lead-claimer.ts'
import { StateAdopter } from './state-adopter.ts'
import { StateReplica } from './state-replica.ts'
import { ExLeaderMuteGuard } from './ex-leader-mute-guard.ts'

type PassedOn =
  'meeting' | 'trust' | 'chosen' | 'now' | 'date' | 'send' | 'track' | 'nextTurn' | 'changed' | 'superseded'

interface LeaderElectionOptions extends Pick<LeaderOptions, PassedOn> {
  record: HostRecord | GuestRecord
  identity: Signer
  self: Member
  features: readonly LeaderFeatureFactory[]
  openKeyGenerator(): KeyGenerator
}

/** Claims the lead and runs a `Leader`, or replicates the state while another leads. An ordinary guest only joins. */
export class LeaderElection {
  leader: Leader | undefined
  readonly #options: LeaderElectionOptions
  readonly #trust: LeaderTrust
  readonly #orders = new OrderLog()
  readonly #claimer: LeadClaimer
  readonly #guard = new ExLeaderMuteGuard()
  /** For each session with a removal, the first generation that is safe from it. A later leader does not repeat this. */
  readonly #safeFromRemoval = new Map<string, number>()
  #replica: StateReplica
  #keyGenerator: KeyGenerator | undefined
  /** The id of the session that this client leads, or would lead next. */
  #session = randomBytes(16)
  /** The era of the last claim, for a `Leader` that is yet to be started. */
  #era = 0
  #chosen: boolean
  /** Whether the replica was completed on this connection. */
  #replicated = false
  #seatToken: Uint8Array | undefined

  constructor(options: LeaderElectionOptions) {
    const { record, trust, chosen } = options
    this.#options = options
    this.#trust = trust
    this.#replica = new StateReplica(record.ledger)
    this.#claimer = new LeadClaimer(options, this.#signer, record.term ?? 0)
    this.#claimer.delegated = 'delegated' in record && record.delegated === true && !chosen
    this.#chosen = chosen
    if (!record.ledger || record.term === undefined || !this.#eligible) return
    // A reload keeps its era. With a new one, an old tab would displace a device that its owner has moved to.
    const [era] = clockOf(record.ledger)
    this.#era = chosen || era === 0 ? eraAfter(era, options.date()) : era
    this.#startLeader(record.ledger)
  }

  get claimsLead(): boolean {
    return this.leader !== undefined || this.#claimer.pending
  }

  /** Whether this is the host, who has handed the lead to a co-host. */
  get hasDelegated(): boolean {
    return this.#claimer.delegated
  }

  /** Present for whoever leads, and for the host and the co-hosts once they have a replica. */
  get chairSource(): ChairSource | undefined {
    return this.#eligible ? (this.leader ?? this.#replica).chairSource : undefined
  }

  get orders(): OrderView[] {
    return this.#orders.view(this.#options.now(), this.leader?.orders.awaitingServer ?? [])
  }

  /** Undefined while the newest key that this client knows of is being made, or has not arrived. */
  get newestSecurityCode(): string | undefined {
    if (this.leader) {
      const { newest, safeFrom } = this.leader.keyRotation.generations
      return newest && newest.keys.generation >= safeFrom.removal ? newest.snapshots.securityCode : undefined
    }
    return this.#guard.keyIsStale ? undefined : this.#options.self.lastSnapshot?.keys.securityCode
  }

  /** What to store, in order to come back later. */
  get record(): HostRecord | GuestRecord {
    const { record, self } = this.#options
    const term = this.#claimer.ledTerm
    if ('meetingKey' in record)
      return {
        ...record,
        charter: this.#trust.storedCharter,
        term,
        delegated: this.hasDelegated || undefined,
        ledger: this.#state!,
      }
    return {
      ...record,
      credentials: this.#trust.packed,
      evidence: self.evidence.packed,
      ledger: this.#eligible ? this.#state : undefined,
      term: this.leader && term,
    }
  }

  /** Whether a mask under these keys may still carry this person's voice to all rooms, against their wish. */
  isLeavingAllRooms(keys: HeldKeys | undefined): boolean {
    if (keys && this.#guard.isHeardInAllRooms(keys)) return true
    return this.leader?.roster.leader?.heardByAll === true && !this.leader.breakouts.speakingToAll
  }

  /** Whether, for all that this client knows, these keys are held by someone who has left, or who was removed. */
  isExposed({ session, generation }: HeldKeys, by: 'departure' | 'removal'): boolean {
    if (generation < (this.#safeFromRemoval.get(bytesToHex(session)) ?? 0)) return true
    const latest = this.leader
      ? { session: this.#session, safeFrom: this.leader.keyRotation.generations.safeFrom }
      : this.#options.self.lastSnapshot!
    if (!this.leader && this.#guard.keyIsStale && by === 'departure') return true
    // Nothing says who holds an earlier leader's keys.
    if (!equalBytes(session, latest.session)) return by === 'departure' || latest.safeFrom.removal > 0
    return generation < latest.safeFrom[by]
  }

  /** A leader accepts no other session's welcome. Its own voice must be in the meeting that it shows. */
  mayJoin(session: Uint8Array): boolean {
    return !this.leader || equalBytes(session, this.#session)
  }

  /** Signs the removals in this client's own state, so that it can hand them to another leader. */
  signRemovals(wanted: (key: string) => boolean): Removal[] {
    const state = this.#eligible ? this.#state : undefined
    if (!state) return []
    const era = Math.max(clockOf(state)[0], (state.endedEra ?? 0) + 1)
    return state.people
      .filter(({ removed }) => removed)
      .slice(-LIMITS.carriedRemovals)
      .filter(({ signingKey }) => wanted(signingKey))
      .map((record) => signRemoval({ meeting: this.#options.meeting, signer: this.#signer }, record, era))
  }

  takeBackLead(): void {
    this.#claimer.delegated = false
    this.#claimer.isUrgent = true
  }

  dismissNotices(): void {
    this.#orders.dismissFailures()
    this.leader?.succession.warnings.clear()
  }

  /** Whether to believe an end. A false or replayed one would let the server wipe this client's record. */
  isEndedBy(notice: EndNotice): boolean {
    const { meeting, self, date } = this.#options
    const era = self.evidence.era ?? clockOf(this.#state)[0]
    const present = self.lastSnapshot !== undefined
    if (!isGenuineEnd(notice, meeting, date(), { era, present })) return false
    // The notice's own charter may be an old one, which still lists a co-host who has been revoked.
    this.#trust.updateCharter(notice.charter)
    return !this.#trust.credentials || this.#trust.mayLead(notice.leaderKey)
  }

  /** Sends the first message on a new connection. */
  enter(challenge: Uint8Array, evenIfEnded: boolean): void {
    const { meeting, self, send } = this.#options
    this.#claimer.challenge = challenge
    this.#claimer.reset()
    if (this.leader || this.#isHost) return this.#claim('resume', evenIfEnded)
    const [charter, { ticket }] = [this.#trust.credentials?.charter, self.evidence]
    send({ type: 'join', meeting, evenIfEnded, charter, ticket, seatToken: this.#seatToken })
  }

  setSeatToken(token: Uint8Array): void {
    this.#seatToken = token
  }

  disconnect(): void {
    this.#claimer.challenge = undefined
    this.#replicated = false
  }

  receive(message: OfType<ServerMessage, 'presence' | 'leading' | 'not-leading'>): void {
    if (message.type === 'not-leading') return this.#stepDown()
    this.#claimer.term = Math.max(this.#claimer.term, message.term)
    if (message.type === 'presence') return
    // Without this check, a server could make a client lead that has not asked to, or may not.
    const state = this.#state
    if (!this.#claimer.pending || !state || !this.#eligible) return
    this.#claimer.pending = this.#claimer.delegated = this.#claimer.isUrgent = false
    this.#claimer.ledTerm = message.term
    const leader = this.leader ?? this.#startLeader(state)
    leader.receive(message)
  }

  forwardToLeader(message: ServerMessage): void {
    this.leader?.receive(message)
    if (!this.leader || this.#eligible) return
    // A member has shown a charter that revokes this co-host, or their certificate has expired.
    this.leader.orders.publishCharter(this.#trust.credentials!.charter)
    this.#stepDown()
  }

  handleSnapshot(snapshot: Snapshot, keys: HeldKeys, pair: PairChannel): void {
    const { self, date } = this.#options
    this.#guard.handleSnapshot(keys, pair)
    this.#noteRemoval(keys.session, snapshot)
    if (this.leader) {
      if (equalBytes(keys.session, this.#session)) this.#orders.confirmed = snapshot.clock
      return
    }
    if (!this.#eligible) return this.#orders.abandon()
    const hostLeads =
      !this.#isHost && equalBytes(self.admission!.leaderKey, this.#trust.credentials!.charter.meetingKey)
    const reader = { member: self.member!, pair, epoch: keys.epoch, hostLeads, date: date() }
    this.#replica.handleSnapshot(snapshot, reader)
    this.#replicated = this.#replica.complete
    if (!this.#replicated) return
    this.#claimer.replicatedTerm = this.#claimer.term
    this.#claimer.lacksDocuments = !this.#replica.hasDocuments
    if (
      snapshot.successor === self.member &&
      this.#replica.hasDocuments &&
      !isLater(snapshot.clock, clockOf(this.#state)) &&
      !this.#claimer.pending
    )
      this.#claim(this.#isHost ? 'seize' : 'vacancy', false)
    if (this.#orders.isEmpty) return
    this.#orders.audit({ state: this.#replica.state!, coHosts: this.#trust.coHosts })
    this.#orders.clear()
  }

  handleHeartbeat(vacant: boolean): void {
    if (this.leader || !this.#eligible) return
    if (this.#claimer.isDue(vacant, this.#options.self.directory.roster.length) && this.#state)
      this.#claim(this.#isHost ? 'seize' : 'vacancy', false)
  }

  /** A signed end resets the record for the next meeting. A guest who was removed loses their state too. */
  close(removed: boolean, end: EndNotice | undefined): void {
    const { self, date } = this.#options
    this.#keyGenerator?.close()
    if (end) this.#orders.clear()
    else this.#orders.fail(this.leader?.orders.awaitingServer ?? [])
    this.#orders.abandon()
    this.leader?.orders.stopRetrying()
    if (!end && (!removed || this.#isHost)) return
    const state = this.#state
    const [era] = clampClock([Math.max(end?.era ?? 0, clockOf(state)[0]), 0], date())
    this.leader = undefined
    this.#replica = new StateReplica(this.#isHost ? afterEnding(state!, era) : undefined)
    self.evidence.clear()
    this.#claimer.delegated = false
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

  get #state(): LeaderState | undefined {
    return (this.leader ?? this.#replica).state
  }

  #noteRemoval(session: Uint8Array, { safeFrom }: Pick<Snapshot, 'safeFrom'>): void {
    const id = bytesToHex(session)
    if (safeFrom.removal > (this.#safeFromRemoval.get(id) ?? 0))
      this.#safeFromRemoval.set(id, safeFrom.removal)
  }

  #claim(reason: ClaimReason, evenIfEnded: boolean): void {
    const state = this.#state!
    if (!this.leader) this.#era = eraAfter(clockOf(state)[0], this.#options.date())
    const era = this.leader?.succession.era ?? this.#era
    const permit = state.permit ? hexToBytes(state.permit) : undefined
    this.#claimer.send({ reason, session: this.#session, era, evenIfEnded, permit })
  }

  #startLeader(initialState: LeaderState): Leader {
    const { meeting, record, identity, self, features, send } = this.#options
    const options: LeaderOptions = {
      ...this.#options,
      settings: this.#trust.credentials!.charter.settings,
      initialState,
      session: this.#session,
      era: this.#era,
      chosen: this.#chosen,
      replicated: this.#replicated,
      signer: this.#signer,
      ownKey: identity.publicKey,
      isOwnKnock: (hash) => self.isOwnKnock(hash),
      ticketSecret: deriveStoredKey(hexToBytes(record.identity), 'ticket secret', meeting),
      orderLog: this.#orders,
      earlierNameOf: (member) => self.directory.joinedNameOf(member),
      keyGenerator: (this.#keyGenerator ??= this.#options.openKeyGenerator()),
      limits: () => self.limits,
      // Asynchronous work that finishes after this leader has stepped down must send nothing.
      send: (message) => this.leader === leader && send(message),
    }
    const leader: Leader = new Leader(options, features, (own) => new StateAdopter(own))
    return (this.leader = leader)
  }

  #stepDown(): void {
    const { leader } = this
    this.#claimer.reset()
    if (!leader) return
    const { state, orders, succession } = leader
    const { self } = this.#options
    this.#guard.handleStepDown(leader, self.lastSnapshot?.keys.securityCode, this.newestSecurityCode)
    this.#noteRemoval(this.#session, leader.keyRotation.generations)
    this.#claimer.delegated ||= this.#isHost && leader.leadOffer.successor !== undefined
    self.withdrawKnock()
    this.#orders.fail(orders.awaitingServer)
    this.#chosen &&= !succession.hasLed
    // The order log reports lost orders, but does not outlast a reload. For earlier ones, compare clocks.
    this.#replica = StateReplica.afterLeading(state, succession.hasLed ? undefined : succession.start)
    this.leader = undefined
    this.#session = randomBytes(16)
  }
}
