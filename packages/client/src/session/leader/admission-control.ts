import { bytesToHex, equalBytes, randomBytes } from '@noble/curves/utils.js'
import type {
  AnnouncedLimits,
  DismissReason,
  EntryRules,
  LeaderMessage,
  Signer,
  Welcome,
} from '@sotto/protocol'
import { createWelcome } from '../join-handshake.ts'
import type { LeaderTrust } from '../leader-trust.ts'
import { type InviteLinks, type LeaderState, withNewLink } from '../leader-state.ts'
import { PairChannel } from '../pair-channel.ts'
import { WaitingRoom, type SealedKnock, type OpenedKnock } from './waiting-room.ts'
import type { CatchUp } from './catch-up.ts'
import type { SuccessionTracker } from './succession-tracker.ts'
import type { SeatedMember, Roster } from './roster.ts'
import type { StatementSigner } from './statement-signer.ts'

/** A denial that the server has not confirmed is repeated for as long as its guest may go on reconnecting. */
const DENIAL_MS = 5 * 60_000

type EntrySwitches = Pick<EntryRules, 'waitingRoom' | 'locked' | 'muteOnEntry' | 'audienceOnEntry'>

export interface AdmissionControlOptions {
  initialState: LeaderState
  meeting: Uint8Array
  trust: LeaderTrust
  signer: Signer
  statements: StatementSigner
  succession: SuccessionTracker
  /** The key that the leader itself knocks with. */
  ownKey: Uint8Array
  isOwnKnock(hash: Uint8Array): boolean
  limits: () => AnnouncedLimits
  roster: Roster
  capacity(): number
  /** What every welcome says, as things stand. */
  terms(): Omit<Welcome, 'member' | 'pairKey' | 'membership' | 'ticket'>
  catchUp: CatchUp
  onWelcomed(seated: SeatedMember): void
  now(): number
  changed(): void
  send: (message: LeaderMessage) => void
  track(work: Promise<void>): void
}

/** Decides who comes from the door onto the roster, and welcomes them. */
export class AdmissionControl {
  readonly waitingRoom: WaitingRoom
  readonly rules: EntrySwitches
  links: InviteLinks
  /** By signing key, until the server says that the seat has gone. */
  readonly denials = new Map<string, { seat: number | undefined; name: string; at: number }>()
  readonly #options: AdmissionControlOptions
  #welcoming = Promise.resolve()

  constructor(options: AdmissionControlOptions) {
    this.#options = options
    const { waitingRoom, muteOnEntry, audienceOnEntry = false, locked, links } = options.initialState
    this.waitingRoom = new WaitingRoom(options.meeting, options.send)
    this.rules = { waitingRoom, muteOnEntry, audienceOnEntry, locked }
    this.links = links
  }

  /** Whether someone's knock is still to come, or waits for a handover. */
  get expectsKnock(): boolean {
    return this.waitingRoom.expectsKnock || this.#options.catchUp.handovers.pending
  }

  handleKnock(seat: number, body: Uint8Array): void {
    const knock = this.waitingRoom.answer(seat, body)
    if (knock) this.consider(knock, false)
  }

  /** On each new connection, before everyone who is not in is greeted again. */
  reset(): void {
    this.waitingRoom.clear()
    this.#options.catchUp.handovers.clear()
    for (const denial of this.denials.values()) denial.seat = undefined
  }

  handleLeft(seat: number): void {
    this.waitingRoom.release(seat)
    this.#options.catchUp.handovers.forget(seat)
    for (const [key, denial] of this.denials) if (denial.seat === seat) this.denials.delete(key)
  }

  handleSnapshotRequest(): void {
    this.#options.catchUp.handovers.handleSnapshotRequest()
    for (const [key, { at }] of this.denials)
      if (this.#options.now() - at > DENIAL_MS) this.denials.delete(key)
  }

  /** Those who wait came by the old link, and are sent away. Those who were let in can still use it. */
  replaceLink(): void {
    this.links = withNewLink(this.links)
    for (const visitor of this.waitingRoom.waiting) this.#dismiss(visitor, 'old-link')
  }

  /** After the leader has learned of an earlier leader's decisions. Someone who already waits is not sent away by a lock. */
  reconsiderWaiting(): void {
    for (const visitor of this.waitingRoom.waiting) {
      const verdict = this.#judge(visitor, this.#options.catchUp.inspectKnock(visitor))
      const record = this.#options.roster.findRecord(visitor.signingKey)
      if (verdict === 'enter' && record) this.admit(visitor.seat)
      else if (verdict === 'removed' || verdict === 'old-link') this.#dismiss(visitor, verdict)
    }
  }

  admit(seat: number): void {
    const visitor = this.waitingRoom.release(seat)
    if (visitor) this.#letIn(visitor)
  }

  deny(seat: number): void {
    const visitor = this.waitingRoom.release(seat)
    if (!visitor) return
    this.denials.set(bytesToHex(visitor.signingKey), { seat, name: visitor.name, at: this.#options.now() })
    this.#dismiss(visitor, 'denied')
  }

  consider(knock: SealedKnock, handedOver: boolean): void {
    const { trust, roster, succession } = this.#options
    const visitor = this.waitingRoom.open(knock, this.links)
    if (!visitor && !handedOver) return this.#options.catchUp.handovers.hold(knock, undefined)
    if (!visitor) {
      succession.warnings.add('link')
      return this.#dismiss(knock, 'wrong-link')
    }
    const { charter, offer, signingKey } = visitor
    if (charter) trust.updateCharter(charter)
    const removed = roster.findRecord(signingKey)?.removed
    if (offer && !removed && this.#options.catchUp.handovers.isWanted(offer))
      return this.#options.catchUp.handovers.hold(knock, offer)

    const { confirmed } = succession
    const wasIn = this.#options.catchUp.inspectKnock(visitor)
    if (succession.confirmed !== confirmed) this.reconsiderWaiting()
    const verdict = this.#judge(visitor, wasIn)
    const denial = this.denials.get(bytesToHex(signingKey))
    if (denial) denial.seat = knock.seat
    if (verdict === 'enter') return this.#letIn(visitor)
    if (verdict !== 'wait') return this.#dismiss(visitor, verdict)
    const earlier = this.waitingRoom.keepWaiting(visitor)
    if (earlier) this.#dismiss(earlier, 'replaced')
  }

  #judge(visitor: OpenedKnock, wasIn: boolean): 'enter' | 'wait' | DismissReason {
    const { roster, limits } = this.#options
    const { host, leads } = this.#rolesOf(visitor)
    const record = roster.findRecord(visitor.signingKey)
    // Another device with the leader's own key must not take the leader's seat.
    if (leads) return this.#options.isOwnKnock(visitor.knockHash) ? 'enter' : 'replaced'
    if (host) return 'enter'
    if (record?.removed) return 'removed'
    if (record && (record.nameHash ?? visitor.nameHash) === visitor.nameHash) return 'enter'
    // An honest client checks its own name against the limit. Cutting one short could make it another's.
    if (this.denials.has(bytesToHex(visitor.signingKey)) || visitor.name.length > limits().nameLength)
      return 'denied'
    const admissible = visitor.secret === this.links.secrets[0] && !this.rules.locked
    if (record || (wasIn && !admissible)) return 'wait'
    if (visitor.secret !== this.links.secrets[0]) return 'old-link'
    if (this.rules.locked) return 'locked'
    return this.rules.waitingRoom ? 'wait' : 'enter'
  }

  #rolesOf({ signingKey }: OpenedKnock): Pick<SeatedMember, 'host' | 'leads'> {
    const { trust, ownKey } = this.#options
    return { host: bytesToHex(signingKey) === trust.hostKey, leads: equalBytes(signingKey, ownKey) }
  }

  #dismiss(knock: Pick<SealedKnock, 'seat' | 'knockHash'>, reason: DismissReason): void {
    this.waitingRoom.release(knock.seat)
    this.#options.send(this.#options.statements.dismissal(knock, reason))
  }

  #letIn(visitor: OpenedKnock): void {
    const { roster, succession } = this.#options
    const { seat, name, nameHash, bot, signingKey, knockHash, membership } = visitor
    const { host, leads } = this.#rolesOf(visitor)
    const guest = !host && !leads
    const returning = roster.findRecord(signingKey)
    // They can be removed while they wait under a new name.
    if (guest && returning?.removed) return this.#dismiss(visitor, 'removed')
    const audience = guest && (returning ? returning.audience : this.rules.audienceOnEntry)
    if (guest && !audience && roster.speakerCount >= this.#options.capacity())
      return this.#dismiss(visitor, 'full')

    const record =
      returning ??
      roster.addRecord(signingKey, guest && (this.rules.muteOnEntry || this.rules.audienceOnEntry))
    if (record.nameHash !== nameHash) succession.countChange()
    Object.assign(record, { nameHash, removed: false, audience: audience || undefined })
    const pairKey = randomBytes(32)
    const seated: SeatedMember = {
      record,
      seat,
      name,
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
    const earlier = roster.seat(seated)
    if (earlier) this.#dismiss(earlier, 'replaced')
    // One at a time, so that people come in in the order that they were admitted.
    this.#welcoming = this.#welcoming.then(() => this.#welcome(seated, visitor, pairKey))
    this.#options.track(this.#welcoming)
  }

  async #welcome(seated: SeatedMember, visitor: OpenedKnock, pairKey: Uint8Array): Promise<void> {
    const { roster, signer, statements, succession, send } = this.#options
    const { seat, record } = seated
    const own = {
      member: record.member,
      membership: statements.membership(record, succession.era),
      ticket: statements.ticket(record),
    }
    const welcome = await createWelcome(visitor, { ...this.#options.terms(), ...own, pairKey }, signer)
    if (roster.atSeat(seat) !== seated) return
    if (!welcome) return this.#dismiss(visitor, 'denied')
    send({ type: 'welcome', seat, ...welcome, audience: record.audience })
    seated.welcomed = true
    this.#options.onWelcomed(seated)
  }
}
