import { hexToBytes } from '@noble/curves/utils.js'
import { suiteOf } from '@sotto/he-wasm'
import {
  type Documents,
  type DocumentVersions,
  LIMITS,
  type MaskRefusal,
  type OfType,
  type ServerMessage,
  type Settings,
} from '@sotto/protocol'
import type { ChairSource } from '../chair-source.ts'
import { withChanges } from '../document-versions.ts'
import { type LeaderState, type MemberRecord, nameHashOf } from '../leader-state.ts'
import type { LeaderTrust } from '../leader-trust.ts'
import { AdmissionControl } from './admission-control.ts'
import { BreakoutPlan } from './breakout-plan.ts'
import { carryOut } from './carry-out.ts'
import type { CatchUp } from './catch-up.ts'
import type { WritingRights } from './chat-relay.ts'
import { DoorNotices } from './door-notices.ts'
import { storedEntryRulesKey } from './entry-rules.ts'
import type { JammerSearch } from './jammer-search.ts'
import { KeyRotation } from './key-rotation.ts'
import { LeadOffer } from './lead-offer.ts'
import type { FeatureSwitches, LeaderFeature, LeaderFeatureFactory } from './leader-feature.ts'
import type { LeaderOptions } from './leader-options.ts'
import type { LeaderParts } from './leader-parts.ts'
import type { MaskAnswer, MaskReconciler } from './masks/mask-reconciler.ts'
import { OrderExecutor } from './order-executor.ts'
import { OrderInbox } from './order-inbox.ts'
import { PersonalLinks } from './personal-links.ts'
import { RekeyPolicy } from './rekey-policy.ts'
import { RoomKnocks } from './room-knocks.ts'
import { Roster, type SeatedMember } from './roster.ts'
import { SnapshotPublisher } from './snapshot-publisher.ts'
import { SpeakersList } from './speakers-list.ts'
import { SuccessionTracker } from './succession-tracker.ts'
import { wantedMasks } from './wanted-masks.ts'

/** Reconciling is slow in a larger meeting, so there a newcomer's keys and masks wait for the next snapshot. */
const MAX_PEOPLE_FOR_PROMPT_MASKS = 100
/** The warning before a move lasts for a number of snapshots, so a server must not be able to hurry them. */
const MIN_SNAPSHOT_GAP_MS = 300

/** The side of the session that runs the meeting. It drives its parts from the server's messages. */
export class Leader implements LeaderParts {
  readonly options: LeaderOptions
  readonly settings: Settings
  readonly trust: LeaderTrust
  readonly roster: Roster
  readonly admissions: AdmissionControl
  readonly breakouts: BreakoutPlan
  readonly keyRotation: KeyRotation
  readonly succession: SuccessionTracker
  readonly snapshots: SnapshotPublisher
  readonly orders: OrderExecutor
  readonly features: readonly LeaderFeature[]
  readonly speakers: SpeakersList
  readonly knocks: RoomKnocks
  readonly leadOffer: LeadOffer
  /** Each document is replaced when it changes, and never changed in place. */
  documents: Documents
  documentVersions: DocumentVersions
  search: JammerSearch | undefined
  /** Why the mixer refused the last attempt to open the rooms. */
  roomsRefused: MaskRefusal | undefined
  readonly #catchUp: CatchUp
  readonly #doorNotices = new DoorNotices(this)
  readonly #inbox: OrderInbox
  readonly #rekeyPolicy = new RekeyPolicy()
  #lastSnapshotRequestAt = -Infinity

  constructor(
    options: LeaderOptions,
    features: readonly LeaderFeatureFactory[],
    createCatchUp: (leader: Leader) => CatchUp,
  ) {
    const { initialState, session, trust } = options
    const roster = (this.roster = new Roster(initialState.people))
    this.settings = options.settings
    this.options = options
    this.trust = trust
    this.breakouts = new BreakoutPlan(initialState.breakouts, roster, initialState.privateRooms)
    this.documents = initialState.documents ?? {}
    this.documentVersions = initialState.documentVersions ?? {}
    this.speakers = new SpeakersList(initialState.speakers, roster, options.date)
    this.knocks = new RoomKnocks(roster, this.breakouts, (seated) => this.isChair(seated))
    this.leadOffer = new LeadOffer(options)
    this.#inbox = new OrderInbox(options.meeting, (order, sender) => carryOut(this, order, sender))
    this.succession = new SuccessionTracker(options)
    this.snapshots = new SnapshotPublisher(this)
    this.orders = new OrderExecutor(this, this.snapshots)
    this.features = features.flatMap(
      (feature) =>
        feature.createLeader?.({ ...options, roster, order: (change) => this.orders.apply(change) }) ?? [],
    )
    this.keyRotation = new KeyRotation(
      {
        ...options,
        roster,
        nextRoom: (record) => this.breakouts.nextRoomOf(record),
        chatKeys: this.snapshots.chat.ratchet,
        expectsKnock: () => this.admissions.expectsKnock || roster.present.some(({ welcomed }) => !welcomed),
        publish: () => this.snapshots.publish({ requested: false }),
      },
      () => this.reconcile(),
    )
    this.#catchUp = createCatchUp(this)
    this.admissions = new AdmissionControl({
      ...options,
      roster,
      succession: this.succession,
      catchUp: this.#catchUp,
      order: (change) => this.orders.apply(change),
      breakouts: this.breakouts,
      personalLinks: new PersonalLinks(roster, () => this.documents.roll),
      roomsAreOpening: () => this.breakouts.open && !this.keyRotation.separatesRooms,
      nameOf: (record) => this.nameOf(record),
      capacity: () => this.capacity(this.breakouts.roomSlots),
      terms: () => ({ session, ...trust.credentials!, counter: this.snapshots.counter }),
      clearSeat: (seat) => this.#vacate(seat),
      onWelcomed: (seated) => this.#handleWelcomed(seated),
    })
  }

  /** A copy of all that the next leader, or this one after a reload, must know. */
  get state(): LeaderState {
    const { rules, links } = this.admissions
    return {
      clock: this.succession.clock,
      base: this.succession.alone ? this.succession.base : undefined,
      incomplete: this.succession.warnings.has('handover') || undefined,
      endedEra: this.options.initialState.endedEra,
      links,
      doorKey: storedEntryRulesKey(this.options),
      permit: this.options.initialState.permit,
      ...rules,
      audienceOnEntry: rules.audienceOnEntry || undefined,
      ...this.featureSwitches,
      breakouts: this.breakouts.stored,
      privateRooms: this.breakouts.isPrivate || undefined,
      documents: this.documents,
      documentVersions: this.documentVersions,
      speakers: this.speakers.stored,
      lastEpoch: this.keyRotation.lastNumber,
      people: this.roster.records.map((person) => ({ ...person })),
    }
  }

  get chairSource(): ChairSource {
    const { waitingPeople: waiting, placesLeft } = this.admissions
    return {
      waiting,
      waitingCount: waiting.length,
      placesLeft: placesLeft <= Math.max(LIMITS.fewPlaces, waiting.length) ? placesLeft : undefined,
      knocks: this.knocks.state,
      documents: this.documents,
      breakouts: this.breakouts,
      records: this.roster.records,
    }
  }

  get featureSwitches(): FeatureSwitches {
    return Object.assign({}, ...this.features.map(({ switches }) => switches))
  }

  get masks(): MaskReconciler | undefined {
    return this.keyRotation.newest?.masks
  }

  /** Guests who were let in and can come back. Whoever has been away longest comes first. */
  get away(): MemberRecord[] {
    const { hostKey } = this.trust
    return this.roster.absent.filter(({ removed, signingKey }) => !removed && signingKey !== hostKey)
  }

  feature<T extends LeaderFeature>(kind: new (...args: never[]) => T): T {
    return this.features.find((feature): feature is T => feature instanceof kind)!
  }

  isChair({ host, leads, record }: SeatedMember): boolean {
    return host || leads || this.trust.coHosts.includes(record.signingKey)
  }

  /** The stored state holds only hashes of names, so the name of someone who is absent may be unknown. */
  nameOf(record: MemberRecord): string | undefined {
    const { member, nameHash } = record
    const signingKey = hexToBytes(record.signingKey)
    const seen = this.roster.lastNameOf(this.roster.findRecord(signingKey) ?? record)
    if (seen ?? record.alias) return seen ?? record.alias
    const name = this.options.earlierNameOf(member)
    if (!name || !nameHash) return undefined
    return [false, true].some((bot) => nameHashOf({ signingKey, name, bot }) === nameHash) ? name : undefined
  }

  /** How many people can be mixed before the encryption's noise would corrupt the sound. */
  capacity(roomSlots: number): number {
    return suiteOf(this.settings).capacity({ mutes: this.settings.muteMasks, roomSlots })
  }

  write(changes: Documents): void {
    const writer = this.trust.meetingKey ? 'host' : 'co-host'
    const written = withChanges(this, changes, writer, this.options.date())
    this.documents = written.documents
    this.documentVersions = written.documentVersions
  }

  /** Brings the keys and the mixer's masks up to date. Call it after any change to who is muted or in which room. */
  reconcile(): void {
    this.keyRotation.reconcile(wantedMasks(this), false)
  }

  receive(message: ServerMessage): void {
    switch (message.type) {
      case 'leading':
        return this.#handleLeadGranted(message)
      case 'member-arrived':
        return this.admissions.waitingRoom.greet(message.seat)
      case 'member-left':
        this.admissions.handleLeft(message.seat)
        return this.#vacate(message.seat)
      case 'member-knock':
        return this.admissions.handleKnock(message.seat, message.body)
      case 'member-handover':
        return this.admissions.handovers.receive(message.seat, message)
      case 'member-status':
        return this.#handleStatus(message.seat, message.body)
      case 'snapshot-request':
        return this.#handleSnapshotRequest(message)
      case 'mask-piece-ack':
        return this.keyRotation.handlePieceAck()
      case 'masks-staged':
      case 'masks-applied':
      case 'masks-refused':
        return this.#handleMaskAnswer(message)
      default:
        for (const feature of this.features) feature.receive?.(message)
    }
  }

  /** This comes on each connection. Whatever was on its way when the last one broke is sent again. */
  #handleLeadGranted({ resumed, lastEra, lastEpoch, seats }: OfType<ServerMessage, 'leading'>): void {
    const { roster, admissions, orders } = this
    const { meetingKey, credentials } = this.trust
    orders.resendEnd()
    const othersMayHaveLed = !meetingKey || credentials!.charter.coHosts.length > 0
    admissions.lockIsOld ||=
      admissions.rules.locked && this.options.chosen && !this.succession.hasLed && lastEra === 0
    this.succession.handleLeadGranted(resumed, lastEra, othersMayHaveLed)
    this.#catchUp.reconnected()
    const stillIn = new Set(resumed ? seats.filter(({ admitted }) => admitted).map(({ seat }) => seat) : [])
    for (const { seat, welcomed } of roster.present) if (!stillIn.has(seat) || !welcomed) this.#vacate(seat)
    admissions.reset()
    for (const { seat } of seats) if (!roster.atSeat(seat)) admissions.waitingRoom.greet(seat)
    orders.resendAudience()
    this.leadOffer.resend()
    for (const feature of this.features) feature.handleLeadGranted()
    this.snapshots.reconnected()
    this.keyRotation.connect(resumed, lastEpoch)
    if (meetingKey) orders.revokeUnlistedCoHosts()
    this.reconcile()
  }

  #handleWelcomed(seated: SeatedMember): void {
    this.succession.alone &&= seated.leads
    for (const feature of this.features) feature.handleWelcomed(seated)
    if (this.roster.present.length <= MAX_PEOPLE_FOR_PROMPT_MASKS) this.reconcile()
  }

  #handleStatus(seat: number, body: Uint8Array): void {
    const seated = this.roster.atSeat(seat)
    const status = seated?.pair.openStatus(body)
    if (!seated || !status) return
    seated.status = status
    for (const feature of this.features) feature.handleStatus?.(seated, status)
    const { chat } = this.snapshots
    this.speakers.handleStatus(seated)
    if (status.seen !== undefined) chat.handleSeen(seated, status.seen)
    if (status.chat) chat.handlePiece(seated, status.chat, this.#writingRightsOf(seated))
    if (status.orders) this.#inbox.receive(seated, status.orders)
  }

  #writingRightsOf(seated: SeatedMember): WritingRights {
    return this.isChair(seated) ? 'any-room' : this.snapshots.hidesRooms ? 'own-room' : 'usual'
  }

  #handleMaskAnswer(answer: MaskAnswer): void {
    const { masks, keyRotation } = this
    keyRotation.find(answer.epoch)?.masks.receive(answer)
    // Rooms that cannot open are closed again, so that nobody is shown as on their way to one for ever.
    if (masks?.refusals.rooms && keyRotation.inForce?.masks.planner.roomSlots === 1) {
      this.roomsRefused = masks.refusals.rooms
      masks.refusals.rooms = undefined
      this.orders.apply(() => this.breakouts.close())
    }
    this.reconcile()
  }

  /** All periodic work is done here, twice a second, because a hidden tab has no reliable timers. */
  #handleSnapshotRequest(request: OfType<ServerMessage, 'snapshot-request'>): void {
    const { trust, admissions, breakouts, keyRotation, succession, orders, search } = this
    const now = this.options.now()
    if (now - this.#lastSnapshotRequestAt < MIN_SNAPSHOT_GAP_MS) return
    this.#lastSnapshotRequestAt = now
    orders.resendEnd()
    if (this.options.date() >= (breakouts.closesAt ?? Infinity)) orders.apply(() => breakouts.close())
    const isPresent = (seated: SeatedMember): boolean => this.roster.atSeat(seated.seat) === seated
    for (const [sender, answer] of this.#inbox.carryOutAll(this.snapshots.counter, now, isPresent))
      this.snapshots.chat.personal.answer(sender, answer, this.isChair(sender))
    admissions.handleSnapshotRequest(request.mostPeople)
    this.#doorNotices.handleSnapshotRequest()
    this.speakers.dropAbsent(now)
    this.leadOffer.withdrawIfStale(isPresent)
    succession.checkForGaps()
    if (trust.revokedElsewhere) succession.warnings.add('handover')
    trust.revokedElsewhere = false
    // A new charter brings a secret for the entry rules that the expired co-host lacks. It also voids the
    // removals that they signed, so it waits until members have had time to hand those over.
    if (trust.meetingKey && trust.hasExpiredCoHost && !succession.inAdoptionWindow)
      orders.publishCharter(trust.dropExpired())
    this.#catchUp.auditIfDue()

    const wanted = wantedMasks(this)
    keyRotation.handleSnapshotRequest(request, wanted, admissions.expectsKnock)
    this.snapshots.publish({ requested: true })
    for (const feature of this.features) feature.checkTimeouts?.()
    keyRotation.reconcile(wanted, true)

    const busy = this.masks?.busy ?? false
    if (search && keyRotation.settled && !busy && !this.masks?.refusals.live) search.enforcedAt ??= now
    this.#rekeyPolicy.rotateIfDue(keyRotation, now, busy)
  }

  #vacate(seat: number): void {
    this.roster.vacate(seat)
    this.keyRotation.removeSeat(seat)
  }
}
