import { hexToBytes } from '@noble/curves/utils.js'
import { suiteOf } from '@sotto/he-wasm'
import {
  type AnnouncedLimits,
  type Charter,
  type ClientMessage,
  MAIN_ROOM,
  type MaskRefusal,
  NAMED_KEY_HOLDERS,
  type OfType,
  packRoster,
  type RosterEntry,
  type ServerMessage,
  type Settings,
  type Signer,
  type SnapshotNote,
} from '@sotto/protocol'
import type { KeyGenerator } from '../../crypto/key-generator.ts'
import type { LeaderTrust } from '../leader-trust.ts'
import { type MemberRecord, type LeaderState, nameHashOf } from '../leader-state.ts'
import type { Decisions } from './decisions.ts'
import type { PendingOrder, OrderLog } from './order-log.ts'
import { AdmissionControl } from './admission-control.ts'
import { BreakoutPlan } from './breakout-plan.ts'
import type { CatchUp } from './catch-up.ts'
import { ChatRelay } from './chat-relay.ts'
import { RekeyPolicy } from './rekey-policy.ts'
import { rosterEntryOf, repeatedNotes, wantedMasks } from './describe.ts'
import { EntryRulesCipher } from './entry-rules-cipher.ts'
import { KeyRotation } from './key-rotation.ts'
import { SnapshotWriter } from './snapshot-writer.ts'
import type { JammerSearch } from './jammer-search.ts'
import { SuccessionTracker, type SuccessionTrackerOptions } from './succession-tracker.ts'
import type { MaskAnswer, MaskReconciler, WantedMasks } from './masks/mask-reconciler.ts'
import type { FeatureSwitches, LeaderFeature, LeaderFeatureFactory } from './leader-feature.ts'
import { RemovalNotices } from './removal-notices.ts'
import { type SeatedMember, Roster } from './roster.ts'
import { StatementSigner } from './statement-signer.ts'

const FEW = 100
/** The notice of a move is counted in snapshots, so a server must not be able to hurry them. */
const LEAST_CUE_GAP_MS = 300

export interface LeaderOptions extends Omit<SuccessionTrackerOptions, 'now' | 'date'> {
  meeting: Uint8Array
  trust: LeaderTrust
  /** The meeting's key for the host, and their own for a co-host. */
  signer: Signer
  ownKey: Uint8Array
  isOwnKnock: (hash: Uint8Array) => boolean
  ticketSecret: Uint8Array
  keyGenerator: KeyGenerator
  orders: OrderLog
  features: readonly LeaderFeatureFactory[]
  limits: () => AnnouncedLimits
  /** What an earlier leader's snapshots called that member. */
  earlierNameOf: (member: number) => string | undefined
  now: () => number
  date: () => number
  createCatchUp: (leader: Leader) => CatchUp
  /** For what changes between two messages. */
  changed: () => void
  send: (message: ClientMessage) => void
  /** Takes charge of work that goes on after the call has returned. */
  track: (work: Promise<void>) => void
}

/** The side of the session that lets people in and out, and keeps keys, masks and snapshots as the host wants them. */
export class Leader {
  readonly roster: Roster
  readonly admissions: AdmissionControl
  readonly breakouts: BreakoutPlan
  readonly keyRotation: KeyRotation
  readonly features: readonly LeaderFeature[]
  readonly succession: SuccessionTracker
  readonly trust: LeaderTrust
  readonly settings: Settings
  search: JammerSearch | undefined
  /** Why the mixer would not open the rooms, when last asked. */
  roomsRefused: MaskRefusal | undefined
  readonly #options: LeaderOptions
  readonly #snapshotWriter: SnapshotWriter
  readonly #chat: ChatRelay
  readonly statements: StatementSigner
  readonly entryRulesCipher: EntryRulesCipher
  readonly #catchUp: CatchUp
  readonly #removals: RemovalNotices
  readonly #rekeyPolicy = new RekeyPolicy()
  #audienceUsed = false
  #hasMoved = false
  #lastCueAt = -Infinity
  /** When the end was ordered. */
  #endingSince: number | undefined

  constructor(options: LeaderOptions) {
    const { initialState, meeting, session, trust, signer, limits } = options
    const roster = (this.roster = new Roster(initialState.people))
    const settings = (this.settings = trust.credentials!.charter.settings)
    this.#options = options
    this.trust = trust
    this.breakouts = new BreakoutPlan(initialState.breakouts, roster)
    const context = { ...options, roster, settings, order: (change: () => void) => this.order(change) }
    this.features = options.features.map((feature) => feature.createLeader(context))
    this.#snapshotWriter = new SnapshotWriter(signer)
    this.succession = new SuccessionTracker(options)
    this.#chat = new ChatRelay(() => limits().chatLength)
    this.statements = new StatementSigner(options)
    this.entryRulesCipher = new EntryRulesCipher(trust, initialState.doorKey)
    this.#removals = new RemovalNotices(options, roster.records)
    this.keyRotation = new KeyRotation({
      ...options,
      context: { meeting, settings, session, leaderKey: signer.publicKey },
      roster,
      chatKeys: this.#chat.ratchet,
      lastEpoch: initialState.lastEpoch,
      onOpened: () => this.reconcile(),
    })
    this.#catchUp = options.createCatchUp(this)
    this.admissions = new AdmissionControl({
      ...options,
      roster,
      statements: this.statements,
      succession: this.succession,
      catchUp: this.#catchUp,
      capacity: () => this.capacity(this.breakouts.roomSlots),
      terms: () => ({ session, ...trust.credentials!, counter: this.#snapshotWriter.counter }),
      onWelcomed: (seated) => {
        this.succession.alone &&= seated.leads
        this.keyRotation.sendKeys(seated)
        for (const feature of this.features) feature.handleWelcomed(seated)
        // This takes time for everyone present, so a crowd leaves it to the next cue.
        if (roster.present.length <= FEW) this.reconcile()
      },
    })
  }

  get state(): LeaderState {
    const { rules, links } = this.admissions
    return {
      clock: this.succession.clock,
      base: this.succession.alone ? this.succession.base : undefined,
      incomplete: this.succession.warnings.has('handover') || undefined,
      endedEra: this.#options.initialState.endedEra,
      links,
      doorKey: this.entryRulesCipher.storedKey,
      permit: this.#options.initialState.permit,
      ...rules,
      audienceOnEntry: rules.audienceOnEntry || undefined,
      ...this.featureSwitches,
      breakouts: this.breakouts.stored,
      lastEpoch: this.keyRotation.lastNumber,
      people: this.roster.records.map((person) => ({ ...person })),
    }
  }

  get featureSwitches(): FeatureSwitches {
    return Object.assign({}, ...this.features.map(({ switches }) => switches))
  }

  /** Those who have left and still hold the newest key, and the first few of them. */
  get absentKeyHolders(): { count: number; named: MemberRecord[] } {
    const absent = this.keyRotation.absentKeyHolders
    return { count: absent.length, named: absent.slice(0, NAMED_KEY_HOLDERS) }
  }

  feature<T extends LeaderFeature>(kind: new (...args: never[]) => T): T {
    return this.features.find((feature): feature is T => feature instanceof kind)!
  }

  get masks(): MaskReconciler | undefined {
    return this.keyRotation.newest?.masks
  }

  get rows(): RosterEntry[] {
    const { coHosts } = this.trust
    return this.roster.present.map((seated) =>
      rosterEntryOf(seated, this.breakouts, {
        coHost: coHosts.includes(seated.record.signingKey),
        held: this.search?.holds(seated.record) ?? false,
      }),
    )
  }

  /** The rooms that people are in or on their way to. A plan that is not open is the host's own business. */
  get shownRooms(): string[] {
    const inUse =
      this.breakouts.open || this.roster.present.some(({ record }) => record.roomNow !== MAIN_ROOM)
    return inUse ? this.breakouts.names : []
  }

  /** Guests who were let in and can come back, whoever has been away longest first. */
  get away(): MemberRecord[] {
    const { hostKey } = this.trust
    return this.roster.absent.filter(({ removed, signingKey }) => !removed && signingKey !== hostKey)
  }

  /** The orders that only the server can confirm. */
  get attempts(): PendingOrder[] {
    const denials = [...this.admissions.denials.values()].filter(({ seat }) => seat !== undefined)
    const ending = this.#endingSince === undefined ? [] : [{ verb: 'End the meeting', at: this.#endingSince }]
    return [...denials.map(({ name, at }) => ({ verb: 'Deny', name, at })), ...ending]
  }

  giveUpAttempts(): void {
    this.admissions.denials.clear()
    this.#endingSince = undefined
  }

  /** Present or not. A ledger holds no names, so there may be none. */
  nameOf(record: MemberRecord): string | undefined {
    const { signingKey, member, nameHash } = record
    const seen = this.roster.lastNameOf(this.roster.findRecord(hexToBytes(signingKey)) ?? record)
    if (seen) return seen
    const name = this.#options.earlierNameOf(member)
    if (!name || !nameHash) return undefined
    const hashes = [false, true].map((bot) => nameHashOf({ signingKey: hexToBytes(signingKey), name, bot }))
    return hashes.includes(nameHash) ? name : undefined
  }

  /** Makes a change to the ledger, and notes it until a snapshot confirms it. */
  order<T>(change: () => T): T {
    const { orders, now } = this.#options
    const before = this.#decisions
    this.succession.countChange()
    const result = change()
    const nameOf = (record: MemberRecord): string => this.nameOf(record) ?? 'someone who is away'
    const after = this.#decisions
    this.#hasMoved ||= placesIn(before.state) !== placesIn(after.state)
    orders.record(before, after, this.succession.clock, now(), nameOf)
    return result
  }

  /** How many people can be mixed exactly. */
  capacity(roomSlots: number): number {
    return suiteOf(this.settings).capacity({ mutes: this.settings.muteMasks, roomSlots })
  }

  receive(message: ServerMessage): void {
    switch (message.type) {
      case 'leading':
        return this.#takeCharge(message)
      case 'member-arrived':
        return this.admissions.waitingRoom.greet(message.seat)
      case 'member-left':
        this.admissions.handleLeft(message.seat)
        return this.#vacate(message.seat)
      case 'member-knock':
        return this.admissions.handleKnock(message.seat, message.body)
      case 'member-handover':
        return this.#catchUp.handovers.receive(message.seat, message)
      case 'member-status':
        return this.#takeStatus(message.seat, message.body)
      case 'snapshot-request':
        return this.#onCue(message)
      case 'mask-piece-ack':
        return this.keyRotation.handlePieceAck()
      case 'masks-staged':
      case 'masks-applied':
      case 'masks-refused':
        return this.#takeAnswer(message)
      default:
        for (const feature of this.features) feature.receive(message)
    }
  }

  /** Call after any change to who is muted or in which room. */
  reconcile(): void {
    this.keyRotation.reconcile(this.#wanted(), false)
  }

  /** The snapshot goes first, so that no removal takes effect of which a co-host could not have heard. */
  remove(record: MemberRecord): void {
    if (this.trust.coHosts.includes(record.signingKey))
      this.publishCharter(this.trust.revoke(record.signingKey))
    const seated = this.roster.findSeated(record)
    record.removed = this.admissions.rules.waitingRoom = true
    this.succession.countChange()
    this.#removals.add(record)
    if (seated) this.roster.vacate(seated.seat)
    // A server passes on only so many snapshots between two cues, so this one has nothing that is said only once.
    this.#publish([])
    if (seated) this.#options.send(this.statements.dismissal(seated, 'removed'))
    this.keyRotation.rotate()
  }

  /** Someone in the audience is muted, is in the main room, and has no masks. */
  setAudience({ record, seat, welcomed }: SeatedMember, on: boolean): void {
    if ((record.audience ?? false) === on) return
    this.#audienceUsed = true
    record.audience = on || undefined
    record.muted = on
    record.room = record.roomNow = MAIN_ROOM
    this.keyRotation.dropMasks(seat)
    if (welcomed) this.#options.send({ type: 'audience-set', seat, on })
  }

  publishCharter(charter: Charter): void {
    this.#options.send({ type: 'charter', charter })
  }

  end(): void {
    this.#endingSince ??= this.#options.now()
    const notice = this.statements.endNotice(this.succession.era, Math.floor(this.#options.date()))
    this.#options.send({ type: 'end', notice })
  }

  get #decisions(): Decisions {
    return { state: this.state, coHosts: this.trust.coHosts }
  }

  #wanted(): WantedMasks {
    return wantedMasks(this.roster.present, this.breakouts, this.settings, this.search)
  }

  #vacate(seat: number): void {
    this.roster.vacate(seat)
    this.keyRotation.removeSeat(seat)
  }

  #takeCharge({ resumed, lastEra, lastEpoch, seats }: OfType<ServerMessage, 'leading'>): void {
    const { waitingRoom } = this.admissions
    const { meetingKey, credentials } = this.trust
    if (this.#endingSince !== undefined) this.end()
    this.succession.handleLeadGranted(
      resumed,
      lastEra,
      !meetingKey || credentials!.charter.coHosts.length > 0,
    )
    this.#catchUp.reconnected()
    const stillIn = new Set(resumed ? seats.filter(({ admitted }) => admitted).map(({ seat }) => seat) : [])
    for (const { seat, welcomed } of this.roster.present)
      if (!stillIn.has(seat) || !welcomed) this.#vacate(seat)
    this.admissions.reset()
    for (const { seat } of seats) if (!this.roster.atSeat(seat)) waitingRoom.greet(seat)
    // The order may have been lost with the connection.
    for (const { seat, record } of this.roster.present)
      if (this.#audienceUsed) this.#options.send({ type: 'audience-set', seat, on: record.audience ?? false })
    for (const feature of this.features) feature.handleLeadGranted()
    this.#snapshotWriter.restartReplication()
    this.#chat.roomKeys.deliverAgain(this.#snapshotWriter.counter + 1)
    this.keyRotation.connect(resumed, lastEpoch)
    if (meetingKey) this.#revokeStrays()
  }

  /** A co-host who has led could have struck itself from the ledger, where the host would never see it again. */
  #revokeStrays(): void {
    for (const key of this.trust.coHosts) {
      const record = this.roster.findRecord(hexToBytes(key))
      if (record && !record.removed) continue
      this.publishCharter(this.trust.revoke(key))
      // Another device may have admitted and appointed them.
      if (!record) this.succession.warnings.add('handover')
    }
  }

  #takeStatus(seat: number, body: Uint8Array): void {
    const seated = this.roster.atSeat(seat)
    const status = seated?.pair.openStatus(body)
    if (!seated || !status) return
    seated.status = status
    for (const feature of this.features) feature.handleStatus?.(seated, status)
    if (status.chat) this.#chat.handlePiece(seated, status.chat)
  }

  #takeAnswer(answer: MaskAnswer): void {
    const { masks, keyRotation } = this
    keyRotation.find(answer.epoch)?.masks.receive(answer)
    // Rooms that cannot open stay closed, so that nobody is left "on their way".
    if (masks?.refusals.rooms && keyRotation.inForce?.masks.planner.roomSlots === 1) {
      this.roomsRefused = masks.refusals.rooms
      masks.refusals.rooms = undefined
      this.order(() => this.breakouts.close())
    }
    this.reconcile()
  }

  #onCue(cue: OfType<ServerMessage, 'snapshot-request'>): void {
    const { breakouts, keyRotation, search } = this
    const now = this.#options.now()
    if (now - this.#lastCueAt < LEAST_CUE_GAP_MS) return
    this.#lastCueAt = now
    if (this.#endingSince !== undefined) this.end()
    if (now >= (breakouts.closesAt ?? Infinity)) this.order(() => breakouts.close())
    this.admissions.handleSnapshotRequest()
    this.succession.checkForGaps()
    // A new charter has a new door secret. Until now, members could still show what a lapsed co-host had decided.
    if (this.trust.meetingKey && this.trust.hasExpiredCoHost && !this.succession.inAdoptionWindow)
      this.publishCharter(this.trust.dropExpired())
    if (this.#catchUp.isDueForAudit()) this.#options.orders.audit(this.#decisions)
    const wanted = this.#wanted()
    keyRotation.handleSnapshotRequest(cue, wanted, this.admissions.expectsKnock)
    this.#publish(this.#chat.queues)
    for (const feature of this.features) feature.tick?.()
    keyRotation.reconcile(wanted, true)
    const busy = this.masks?.busy ?? false
    if (search && keyRotation.settled && !busy && !this.masks?.refusals.live) search.enforcedAt ??= now
    this.#rekeyPolicy.trackAbsent(keyRotation.absentKeyHolders, now)
    if (keyRotation.mayRotate && this.#rekeyPolicy.startRekeyIfDue(now, busy)) keyRotation.rotate()
  }

  #publish(queues: SnapshotNote[][]): void {
    const { now, send } = this.#options
    const { roster, rows, shownRooms, breakouts, trust, succession, keyRotation } = this
    const epoch = keyRotation.newest
    if (!epoch) return
    const absent = keyRotation.absentKeyHolders
    // Whoever leads has made the key, even if the server has taken their seat away.
    const self = roster.findRecord(this.#options.ownKey)
    const unseated = !roster.leader && !(self && absent.includes(self))
    const counter = this.#snapshotWriter.counter + 1
    this.#chat.ratchet.advance(counter)
    this.#chat.roomKeys.update(counter, shownRooms.length > 0 ? roster.present : [], epoch.keyedSeats)
    const snapshot = this.#snapshotWriter.write(epoch, {
      clock: succession.clock,
      base: succession.base,
      rooms: shownRooms.length,
      roomsOpen: breakouts.open,
      rearranged: this.#hasMoved || breakouts.arrangement > 0,
      movesDue: keyRotation.movesDue,
      absentKeyHolders: {
        count: absent.length + Number(unseated),
        members: absent.slice(0, NAMED_KEY_HOLDERS).map(({ member }) => member),
      },
      removals: this.#removals.next(succession.era),
      entryRules: this.entryRulesCipher.seal(this.admissions, this.away.length),
      queues,
      secondsLeft: breakouts.closesAt && Math.max(0, Math.ceil((breakouts.closesAt - now()) / 1000)),
      roster: packRoster(rows),
      ...this.featureSwitches,
      people: rows.length,
      charter: trust.credentials!.charter,
      notes: repeatedNotes(roster.present, shownRooms, this.features),
      successors: roster.present.filter(
        ({ host, leads, welcomed }, i) => welcomed && !leads && (host || rows[i]!.coHost),
      ),
      leaderState: () => this.state,
    })
    send(snapshot)
  }
}

function placesIn({ people }: LeaderState): string {
  return people.flatMap(({ member, room }) => (room === MAIN_ROOM ? [] : `${member}:${room}`)).join()
}
