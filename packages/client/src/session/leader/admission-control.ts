import { bytesToHex, equalBytes, randomBytes } from '@noble/curves/utils.js'
import {
  type DismissReason,
  type EntryRules,
  LIMITS,
  MAIN_ROOM,
  showsNothing,
  t,
  UserError,
  type WaitingPerson,
  type Welcome,
} from '@sotto/protocol'
import { createWelcome } from '../join-handshake.ts'
import { type InviteLinks, type MemberRecord, withNewLink } from '../leader-state.ts'
import { PairChannel } from '../pair-channel.ts'
import type { BreakoutPlan } from './breakout-plan.ts'
import type { CatchUp } from './catch-up.ts'
import { type Admission, DeferredAdmissions } from './deferred-admissions.ts'
import { HandoverCollector } from './handover-collector.ts'
import type { LeaderOptions } from './leader-options.ts'
import type { PersonalLinks } from './personal-links.ts'
import type { Roster, SeatedMember } from './roster.ts'
import { type Dismissed, sendDismissal, signMembership, signTicket } from './statements.ts'
import type { SuccessionTracker } from './succession-tracker.ts'
import { type OpenedKnock, type SealedKnock, WaitingRoom } from './waiting-room.ts'

/** A denial that the server has not confirmed is repeated for as long as that guest may keep reconnecting. */
const DENIAL_MS = 5 * 60_000
/** Long enough to reload, or to reconnect. */
const HELD_PLACE_MS = 30_000

/** Welcoming a crowd takes seconds, so it pauses this often. */
const TURN_MS = 40

type EntrySwitches = Pick<EntryRules, 'waitingRoom' | 'locked' | 'muteOnEntry' | 'audienceOnEntry'>

interface AdmissionControlOptions extends LeaderOptions {
  roster: Roster
  succession: SuccessionTracker
  breakouts: BreakoutPlan
  personalLinks: PersonalLinks
  capacity(): number
  /** Whether the rooms are open, and the mixer has yet to keep them apart. */
  roomsAreOpening: () => boolean
  nameOf(record: MemberRecord): string | undefined
  /** The fields that are the same in everyone's welcome. */
  terms(): Omit<Welcome, 'member' | 'pairKey' | 'membership' | 'ticket'>
  catchUp: CatchUp
  /** Makes a change that is logged until a snapshot confirms it. */
  order: (change: () => void) => void
  /** A server can give out a seat number again, and whatever went with it must not pass to the newcomer. */
  clearSeat(seat: number): void
  onWelcomed(seated: SeatedMember): void
}

const isRenamed = ({ nameHash }: MemberRecord, knock: OpenedKnock): boolean =>
  nameHash !== undefined && nameHash !== knock.nameHash

/** Decides for each knock whether that person enters, waits or is dismissed, and welcomes those who enter. */
export class AdmissionControl {
  readonly waitingRoom: WaitingRoom
  readonly handovers: HandoverCollector
  readonly rules: EntrySwitches
  links: InviteLinks
  /** The lock was left on at an earlier sitting, so those who knock wait, and are not sent away unseen. */
  lockIsOld = false
  /** Those who would have come straight in. They enter once there is a place, if the rules still allow it. */
  readonly #waitingForPlace = new WeakSet<OpenedKnock>()
  readonly deferred = new DeferredAdmissions()
  /** When members lately left. Their places are not filled from the waiting room yet. */
  readonly #leftAt = new Map<MemberRecord, number>()
  /** How large the server says that the meeting can grow. A lie can only keep people waiting. */
  #mostPeople = Infinity
  /** Those who were denied, by signing key, until the server says that their seat has left. */
  readonly denials = new Map<string, { seat: number | undefined; name: string; at: number }>()
  readonly #options: AdmissionControlOptions
  #welcoming = Promise.resolve()
  #unwelcomed = 0
  #turnBeganAt = 0

  constructor(options: AdmissionControlOptions) {
    this.#options = options
    const { waitingRoom, muteOnEntry, audienceOnEntry = false, locked, links } = options.initialState
    this.waitingRoom = new WaitingRoom(options)
    this.handovers = new HandoverCollector({
      ...options,
      adopt: (handover, knock) => options.catchUp.adopt(handover, knock),
      release: (knock) => this.#consider(knock, true),
    })
    this.rules = { waitingRoom, muteOnEntry, audienceOnEntry, locked }
    this.links = links
  }

  get expectsKnock(): boolean {
    return this.waitingRoom.expectsKnock || this.handovers.pending
  }

  /** How many more newcomers fit. */
  get placesLeft(): number {
    const { roster } = this.#options
    const toSpeak = this.rules.audienceOnEntry ? Infinity : this.#options.capacity() - roster.speakerCount
    return Math.max(
      0,
      Math.min(Math.min(this.#mostPeople, this.#mostHidden) - roster.present.length, toSpeak),
    )
  }

  get waitingPeople(): WaitingPerson[] {
    const { roster, breakouts, personalLinks } = this.#options
    const { waiting } = this.waitingRoom
    const isShared = personalLinks.sharedAmong(waiting)
    return waiting.map((knock) => {
      const { ticket, name, bot, signingKey, pass } = knock
      const record = roster.findRecord(signingKey)
      const renamed = record !== undefined && isRenamed(record, knock)
      const invitedAs = personalLinks.rowOf(pass)?.name
      return {
        ticket,
        name,
        bot,
        room: breakouts.open ? (this.deferred.get(knock)?.room ?? this.#usualRoomOf(knock)) : MAIN_ROOM,
        renamed,
        formerName: renamed ? this.#options.nameOf(record) : undefined,
        invitedAs,
        linkUsed: invitedAs === undefined ? undefined : isShared(knock),
      }
    })
  }

  handleKnock(seat: number, body: Uint8Array): void {
    const knock = this.waitingRoom.acceptKnock(seat, body)
    if (knock) this.#consider(knock, false)
  }

  /** Call on each new connection, before everyone who is not admitted is asked to knock again. */
  reset(): void {
    this.waitingRoom.clear()
    this.handovers.clear()
    for (const denial of this.denials.values()) denial.seat = undefined
  }

  /** Call while they are still on the roster. */
  handleLeft(seat: number): void {
    const member = this.#options.roster.atSeat(seat)
    if (member) this.#leftAt.set(member.record, this.#options.now())
    this.waitingRoom.release(seat)
    this.handovers.forget(seat)
    for (const [key, denial] of this.denials) if (denial.seat === seat) this.denials.delete(key)
  }

  handleSnapshotRequest(mostPeople = Infinity): void {
    this.#mostPeople = mostPeople
    this.handovers.handleSnapshotRequest()
    for (const [key, { at }] of this.denials)
      if (this.#options.now() - at > DENIAL_MS) this.denials.delete(key)
    this.#admitAfterRooms()
    this.#fillPlaces()
  }

  /** Dismisses those who wait, since they came by the old link. Those who were admitted can still use it. */
  replaceLink(): void {
    this.links = withNewLink(this.links)
    for (const knock of this.waitingRoom.waiting) this.#dismiss(knock, 'old-link')
  }

  /** Call after adopting an earlier leader's decisions. A lock does not dismiss those who already wait. */
  reconsiderWaiting(): void {
    for (const knock of this.waitingRoom.waiting) {
      const verdict = this.#decide(knock, this.#options.catchUp.inspectKnock(knock))
      const record = this.#options.roster.findRecord(knock.signingKey)
      if (verdict === 'enter' && record) this.#admitByRules(knock)
      else if (verdict === 'removed' || verdict === 'old-link') this.#dismiss(knock, verdict)
    }
  }

  /** Call when the waiting room has been turned off. */
  admitThoseWhoMayWalkIn(): void {
    for (const knock of this.waitingRoom.waiting) this.#waitingForPlace.add(knock)
    this.#fillPlaces()
  }

  /** With no place left, they go on waiting. Without `room`, they enter their usual one. */
  admit(ticket: number, room?: number): void {
    if (room) this.#checkRoom(room)
    const knock = this.waitingRoom.find(ticket)
    if (knock)
      this.#carryOut(knock, { room: room ?? this.deferred.get(knock)?.room, at: this.#options.now() })
  }

  deny(ticket: number): void {
    const knock = this.waitingRoom.find(ticket)
    if (!knock) return
    const { seat } = knock
    this.deferred.delete(knock)
    this.denials.set(bytesToHex(knock.signingKey), { seat, name: knock.name, at: this.#options.now() })
    this.#dismiss(knock, 'denied')
  }

  get #mostHidden(): number {
    return this.#options.breakouts.isPrivate ? LIMITS.privateRoomsPeople : Infinity
  }

  #usualRoomOf({ signingKey, pass }: OpenedKnock): number {
    const { roster, breakouts, personalLinks } = this.#options
    const record = roster.findRecord(signingKey)
    if (record ? record.audience : this.rules.audienceOnEntry) return MAIN_ROOM
    const room = record?.room ?? breakouts.find(personalLinks.rowOf(pass)?.room)
    return !record && breakouts.isFull(room) ? MAIN_ROOM : room
  }

  #checkRoom(room: number): void {
    const { breakouts } = this.#options
    breakouts.checkExists(room)
    if (!breakouts.open) throw new UserError('state', t('Open the rooms first.'))
    if (breakouts.isFull(room)) throw new UserError('limit', t('That room is full.'))
    // The server knows the audience, and would see that this newcomer is in another room.
    if (this.rules.audienceOnEntry)
      throw new UserError('state', t('The audience stays in the main room. Invite them to speak first.'))
  }

  #carryOut(knock: OpenedKnock, admission: Admission): void {
    const { breakouts, roomsAreOpening } = this.#options
    const { room } = admission
    // If their room has not opened after all, they go on waiting: they were not meant to meet the others.
    if (this.placesLeft === 0 || (room && (!breakouts.open || breakouts.isFull(room)))) return
    // All wait alike, or the server would learn who is bound for the main room.
    if (roomsAreOpening()) this.deferred.set(knock, admission)
    else this.#enter(knock, room)
  }

  #admitByRules(knock: OpenedKnock): void {
    // A chair may have chosen their room.
    if (this.deferred.has(knock)) return
    if (this.placesLeft === 0 || this.#options.roomsAreOpening()) return void this.#waitingForPlace.add(knock)
    this.#dropBorrowedPass(knock)
    this.#enter(knock)
  }

  #enter(knock: OpenedKnock, room?: number): void {
    this.deferred.delete(knock)
    this.waitingRoom.release(knock.seat)
    this.#seat(knock, room)
  }

  #admitAfterRooms(): void {
    const { breakouts, roomsAreOpening, order, orderLog } = this.#options
    const waiting = new Set(this.waitingRoom.waiting)
    for (const knock of this.deferred.keys()) if (!waiting.has(knock)) this.deferred.abandon(knock, orderLog)
    for (const knock of roomsAreOpening() ? [] : waiting) {
      const admission = this.deferred.get(knock)
      if (!admission) continue
      if (breakouts.open) order(() => this.#carryOut(knock, admission))
      this.deferred.abandon(knock, orderLog)
      this.#waitingForPlace.delete(knock)
    }
  }

  #fillPlaces(): void {
    for (const [record, at] of this.#leftAt)
      if (this.#options.now() - at > HELD_PLACE_MS) this.#leftAt.delete(record)
    for (const knock of this.waitingRoom.waiting) {
      if (!this.#waitingForPlace.has(knock)) continue
      const verdict = this.#decide(knock, false)
      if (verdict !== 'enter' && verdict !== 'wait-for-place') this.#waitingForPlace.delete(knock)
      else if (this.placesLeft > this.#leftAt.size) this.#admitByRules(knock)
    }
  }

  /** `handedOver` is true when the knock comes back from waiting for its handover. */
  #consider(sealed: SealedKnock, handedOver: boolean): void {
    const { trust, roster, succession, catchUp } = this.#options
    const knock = this.waitingRoom.open(sealed, this.links)
    if (!knock && !handedOver) return this.handovers.hold(sealed, undefined)
    if (!knock) {
      succession.warnings.add('link')
      return this.#dismiss(sealed, 'wrong-link')
    }
    const { charter, offer, signingKey } = knock
    if (charter) trust.updateCharter(charter)
    const removed = roster.findRecord(signingKey)?.removed
    if (offer && !removed && this.handovers.isWanted(offer)) return this.handovers.hold(sealed, offer)

    const { confirmed } = succession
    const wasAdmitted = catchUp.inspectKnock(knock)
    if (succession.confirmed !== confirmed) this.reconsiderWaiting()
    const verdict = this.#decide(knock, wasAdmitted)
    const denial = this.denials.get(bytesToHex(signingKey))
    if (denial) denial.seat = sealed.seat
    if (verdict === 'enter') {
      this.#dropBorrowedPass(knock)
      return this.#seat(knock)
    }
    if (verdict === 'wait-for-place') this.#waitingForPlace.add(knock)
    else if (verdict !== 'wait') return this.#dismiss(knock, verdict)
    this.waitingRoom.keepWaiting(knock)
    this.#dismissOlderKnocks(knock)
  }

  /** `wasAdmitted` is whether a leader whom this one missed had admitted them. */
  #decide(knock: OpenedKnock, wasAdmitted: boolean): 'enter' | 'wait' | 'wait-for-place' | DismissReason {
    const { roster, limits, personalLinks } = this.#options
    const { host, leads } = this.#rolesOf(knock)
    const record = roster.findRecord(knock.signingKey)
    // Another device with the leader's own key must not take the leader's seat.
    if (leads) return this.#options.isOwnKnock(knock.knockHash) ? 'enter' : 'replaced'
    if (host) return 'enter'
    if (record?.removed) return 'removed'
    // A known key enters only under its earlier name, or a member could come back as someone else.
    if (record && !isRenamed(record, knock) && !personalLinks.needsApproval(knock)) return 'enter'
    // An honest client checks its name against the limit. Truncating one could turn it into someone else's.
    const isBadName = knock.name.length > limits().nameLength || showsNothing(knock.name)
    if (this.denials.has(bytesToHex(knock.signingKey)) || isBadName) return 'denied'
    // Someone whom another leader admitted may wait despite a lock or a new link. The host decides.
    const byCurrentLink = knock.secret === this.links.secrets[0]
    if (record || (wasAdmitted && (!byCurrentLink || this.rules.locked))) return 'wait'
    if (!byCurrentLink) return 'old-link'
    if (this.rules.locked) return this.lockIsOld ? 'wait' : 'locked'
    if (this.rules.waitingRoom || personalLinks.isTaken(knock)) return 'wait'
    return this.placesLeft === 0 || this.#options.roomsAreOpening() ? 'wait-for-place' : 'enter'
  }

  /** A member comes back with nobody looking, so they must not gain another's row of the roll by it. */
  #dropBorrowedPass(knock: OpenedKnock): void {
    const { roster, personalLinks } = this.#options
    const isBorrowed = roster.findRecord(knock.signingKey) && personalLinks.isTaken(knock)
    if (isBorrowed && !this.#rolesOf(knock).host) knock.pass = undefined
  }

  #rolesOf({ signingKey }: OpenedKnock): Pick<SeatedMember, 'host' | 'leads'> {
    const { trust, ownKey } = this.#options
    return { host: bytesToHex(signingKey) === trust.hostKey, leads: equalBytes(signingKey, ownKey) }
  }

  #dismiss(knock: Dismissed, reason: DismissReason): void {
    this.waitingRoom.release(knock.seat)
    sendDismissal(this.#options, knock, reason)
  }

  /** Admitting one of those would take the newer seat away. */
  #dismissOlderKnocks(knock: OpenedKnock): void {
    for (const older of this.waitingRoom.othersBy(knock)) this.#dismiss(older, 'replaced')
  }

  #seat(knock: OpenedKnock, chosenRoom?: number): void {
    const { roster, succession, breakouts, personalLinks } = this.#options
    const { seat, name, messageKey, pass, nameHash, bot, signingKey, knockHash, membership } = knock
    const { host, leads } = this.#rolesOf(knock)
    const guest = !host && !leads
    const returning = roster.findRecord(signingKey)
    // Someone who waits under a new name may have been removed since they knocked.
    if (guest && returning?.removed) return this.#dismiss(knock, 'removed')
    const audience = guest && !chosenRoom && (returning ? returning.audience : this.rules.audienceOnEntry)
    const isOverLimit =
      roster.present.length >= this.#mostHidden && !(returning && roster.findSeated(returning))
    if (guest && (isOverLimit || (!audience && roster.speakerCount >= this.#options.capacity())))
      return this.#dismiss(knock, 'full')

    const muted = guest && (this.rules.muteOnEntry || this.rules.audienceOnEntry)
    const room = chosenRoom ?? this.#usualRoomOf(knock)
    const record = returning ?? roster.addRecord(signingKey, muted)
    if (!returning || (chosenRoom !== undefined && breakouts.open)) {
      record.room = room
      if (!roster.findSeated(record)) record.roomNow = breakouts.nextRoomOf(record)
    }
    if (personalLinks.rowOf(pass)) record.pass = pass
    // Whoever leads has no host to lift their mute.
    if (leads) record.muted = false
    if (record.nameHash !== nameHash) {
      succession.countChange()
      record.alias = undefined
    }
    Object.assign(record, { nameHash, removed: false, audience: audience || undefined })
    const pairKey = randomBytes(32)
    const seated: SeatedMember = {
      record,
      seat,
      joinedAs: name,
      name: record.alias ?? name,
      messageKey,
      bot,
      knockHash,
      membership,
      host,
      leads,
      pair: new PairChannel(pairKey),
      welcomed: false,
      status: { muted: false, hand: 0, help: 0 },
      cleared: { hand: 0, help: 0 },
      silenced: false,
      heardByAll: false,
    }
    this.#options.clearSeat(seat)
    const earlier = roster.seat(seated)
    if (earlier) this.#dismiss(earlier, 'replaced')
    this.#leftAt.delete(record)
    this.#dismissOlderKnocks(knock)
    // Welcomes go out one at a time, so that people enter in the order in which they were admitted.
    if (this.#unwelcomed++ === 0) this.#turnBeganAt = this.#options.now()
    this.#welcoming = this.#welcoming.then(async () => {
      await this.#welcome(seated, knock, pairKey)
      if (--this.#unwelcomed === 0 || this.#options.now() - this.#turnBeganAt < TURN_MS) return
      await this.#options.nextTurn()
      this.#turnBeganAt = this.#options.now()
    })
    this.#options.track(this.#welcoming)
  }

  async #welcome(seated: SeatedMember, knock: OpenedKnock, pairKey: Uint8Array): Promise<void> {
    const { roster, signer, succession, send } = this.#options
    const { seat, record } = seated
    const own = {
      member: record.member,
      membership: signMembership(this.#options, record, succession.era),
      ticket: signTicket(this.#options, record),
    }
    const welcome = await createWelcome(knock, { ...this.#options.terms(), ...own, pairKey }, signer)
    if (roster.atSeat(seat) !== seated) return
    if (!welcome) return this.#dismiss(knock, 'denied')
    send({ type: 'welcome', seat, ...welcome, audience: record.audience })
    seated.welcomed = true
    this.#options.onWelcomed(seated)
  }
}
