import { suiteOf } from '@sotto/he-wasm'
import { LAST_TICK, type LeaderMessage, type OfType, type Snapshot } from '@sotto/protocol'
import type { ChatRatchet } from '../chat-ratchet.ts'
import type { MemberRecord } from '../leader-state.ts'
import { keyDeliveryBytes } from '../pair-channel.ts'
import { Generation } from './generation.ts'
import type { LeaderEpoch } from './leader-epoch.ts'
import type { LeaderOptions } from './leader-options.ts'
import type { Roster, SeatedMember } from './roster.ts'

/** From an announcement to its tick: time to reach everyone, whose frames are already on their way to the mixer. */
const NOTICE_MS = 600
/** The deliveries go ahead of it, on an uplink of perhaps 2 Mbit/s. Members drop the old keys after 3 s regardless. */
const UPLINK = { bytesPerMs: 250, mostMs: 1500 }
/** Members hold four generations at a time. One of those is kept free for a removal. */
const MOST_PENDING = { usual: 2, urgent: 3 }
const MIN_GAP_MS = 250
const KNOCK_PATIENCE_MS = 1000
const LIFETIME_MS = 300_000

export interface GenerationIssuerOptions extends LeaderOptions {
  roster: Roster
  chatKeys: ChatRatchet
  nextRoom: (record: MemberRecord) => number
  /** Whether someone's knock or welcome is on its way. */
  expectsKnock: () => boolean
  /** Sends a snapshot at once. */
  publish: () => void
}

/** Sends out a new generation of keys whenever people or their rooms change, and announces its first tick. */
export class GenerationIssuer {
  newest: Generation | undefined
  /** The first generation that nobody who has left holds, and the first that nobody who was removed holds. */
  readonly safeFrom: Snapshot['safeFrom'] = { departure: 0, removal: 0 }
  readonly #options: GenerationIssuerOptions
  /** A suite with no pads has one generation for each epoch, and newcomers are given that. */
  readonly #hasPads: boolean
  #count = 0
  #issueTimes: number[] = []
  #mayBeLost = false
  #outdatedAt: number | undefined
  #clock = { tick: 0, at: 0 }
  /** The latest announcements, which a lost connection may not have delivered. */
  #starts: OfType<LeaderMessage, 'epoch-start'>[] = []

  constructor(options: GenerationIssuerOptions) {
    this.#options = options
    this.#hasPads = suiteOf(options.settings).hasPads
  }

  /** Those who can open what is sent under the newest generation. */
  get keyHolders(): ReadonlySet<MemberRecord> {
    return this.newest ? this.#holdersOf(this.newest) : new Set()
  }

  get people(): SeatedMember[] {
    return this.#options.roster.present.filter(({ welcomed }) => welcomed)
  }

  /** The first tick that every member can still be told of. */
  get nextTick(): number {
    const { now, settings } = this.#options
    const aheadMs = now() - this.#clock.at + NOTICE_MS + Math.min(this.#deliveryMs, UPLINK.mostMs)
    return Math.min(LAST_TICK, this.#clock.tick + Math.ceil(aheadMs / settings.batchMs))
  }

  setClock(tick: number): void {
    this.#clock = { tick, at: this.#options.now() }
  }

  /** Call on each new connection. Unless the server has `resumed` this session, it has lost its epochs and ticks. */
  connect(resumed: boolean): void {
    this.#mayBeLost = true
    if (!resumed) this.#starts = []
    for (const start of this.#starts) this.#options.send(start)
  }

  /** Members send only zeros until they have the next generation. */
  noteRemoval(): void {
    this.safeFrom.removal = this.safeFrom.departure = this.#count + 1
  }

  /** Issues a generation of this epoch if one is due, and carries out any moves that wait for it. */
  renew(epoch: LeaderEpoch): void {
    const urgent = this.newest?.epoch !== epoch || this.#count < this.safeFrom.removal
    const moves = epoch.masks.movesReady
    if (!urgent && !this.#hasPads) {
      for (const seated of this.people)
        if (this.#mayBeLost || !this.newest!.has(seated)) this.#deliver(seated)
      this.#mayBeLost = false
      if (moves) epoch.masks.commitMoves(this.nextTick)
      return
    }
    if (!(urgent || moves || this.#isRenewalDue) || !this.#mayIssue(urgent)) return
    const tick = Math.max(this.nextTick, this.#lastStart)
    if (moves) epoch.masks.commitMoves(tick)
    this.#issue(epoch)
    if (epoch.startsAt === undefined) this.#options.publish()
    else this.#announce(tick)
  }

  /** Announces an epoch, with a generation of it that fits the meeting as it is now. */
  start(epoch: LeaderEpoch, tick: number): void {
    const isCurrent = this.newest?.epoch === epoch && this.#count >= this.safeFrom.removal
    if (!isCurrent || (this.#hasPads && this.#isOutdated)) this.#issue(epoch)
    this.#announce(Math.max(tick, this.#lastStart))
  }

  get #lastStart(): number {
    return this.#starts.at(-1)?.tick ?? 0
  }

  get #isOutdated(): boolean {
    const { issuedAt } = this.newest!
    return this.#mayBeLost || !this.newest!.fits(this.people) || this.#options.now() - issuedAt > LIFETIME_MS
  }

  /** It waits a little for people who are knocking, since any who are being mixed would lose their sound without it. */
  get #isRenewalDue(): boolean {
    const { now, expectsKnock } = this.#options
    if (!this.#isOutdated) return false
    this.#outdatedAt ??= now()
    return !expectsKnock() || now() - this.#outdatedAt > KNOCK_PATIENCE_MS
  }

  get #deliveryMs(): number {
    const bytes = this.newest ? keyDeliveryBytes(this.newest.keys) : 0
    return (this.#options.roster.present.length * bytes) / UPLINK.bytesPerMs
  }

  /** However fast people come, deliveries take at most half of the uplink. */
  #mayIssue(urgent: boolean): boolean {
    const now = this.#options.now()
    this.#issueTimes = this.#issueTimes.filter((at) => now - at < NOTICE_MS + this.#deliveryMs)
    if (urgent) return this.#issueTimes.length < MOST_PENDING.urgent
    const gapMs = Math.max(MIN_GAP_MS, 2 * this.#deliveryMs)
    return this.#issueTimes.length < MOST_PENDING.usual && now - this.newest!.issuedAt >= gapMs
  }

  #holdersOf({ epoch, keyHolders }: Generation): ReadonlySet<MemberRecord> {
    return epoch.sealed ? keyHolders : epoch.keyHolders
  }

  /** A member uses keys only once a snapshot has opened under them, so the caller sends one at once. */
  #issue(epoch: LeaderEpoch): void {
    const { meeting, settings, session, signer, now, chatKeys, nextRoom, roster } = this.#options
    const earlier = [...this.keyHolders]
    this.newest = new Generation(
      { meeting, settings, session, leaderKey: signer.publicKey },
      epoch,
      { generation: ++this.#count, senders: roster.present.length },
      now(),
      nextRoom,
    )
    this.#issueTimes.push(now())
    this.#mayBeLost = false
    this.#outdatedAt = undefined
    chatKeys.reseed()
    for (const seated of this.people) this.#deliver(seated)
    if (earlier.some((holder) => !this.keyHolders.has(holder))) this.safeFrom.departure = this.#count
  }

  #deliver(seated: SeatedMember): void {
    const { send, chatKeys } = this.#options
    const { keys } = this.newest!
    const rooms = this.newest!.enrol(seated)
    const body = seated.pair.sealKeys({
      ...keys,
      rooms: this.#hasPads ? rooms : undefined,
      chat: chatKeys.next!,
    })
    send({ type: 'epoch-keys', seat: seated.seat, epoch: keys.epoch, generation: keys.generation, body })
  }

  #announce(tick: number): void {
    const { epoch, generation } = this.newest!.keys
    const start = { type: 'epoch-start', epoch, generation, tick } as const
    this.newest!.startsAt = tick
    this.#starts = [...this.#starts, start].slice(-MOST_PENDING.urgent)
    this.#options.publish()
    this.#options.send(start)
  }
}
