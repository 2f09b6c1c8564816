import { suiteOf } from '@sotto/he-wasm'
import { type LeaderMessage, LIMITS, MAIN_ROOM, NO_EPOCH } from '@sotto/protocol'
import type { KeyGenerator } from '../../crypto/key-generator.ts'
import type { ChatRatchet } from '../chat-ratchet.ts'
import { type MemberRecord, clampEpoch } from '../leader-state.ts'
import type { SessionContext } from '../snapshot-channel.ts'
import { LeaderEpoch } from './leader-epoch.ts'
import { Cohorts } from './masks/cohorts.ts'
import { MaskReconciler, type WantedMasks } from './masks/mask-reconciler.ts'
import { UploadPacer } from './masks/upload-pacer.ts'
import type { SeatedMember, Roster } from './roster.ts'

/** Members change key this long after the announcement, whatever the mixer does. */
const SWITCH_MS = 3000
/** An epoch whose masks take longer than this no longer holds up the next one. */
const STALLED_MS = 120_000

export interface KeyRotationOptions {
  context: SessionContext
  roster: Roster
  keyGenerator: KeyGenerator
  chatKeys: ChatRatchet
  lastEpoch: number
  now: () => number
  send: (message: LeaderMessage) => void
  track: (work: Promise<void>) => void
  onOpened: () => void
}

/**
 * The leader's epochs: it makes their keys, hands them out, and switches from one to the next. Their order is the order
 * in which it made them. Their numbers are only what the mixer calls them.
 */
export class KeyRotation {
  lastNumber: number
  inForce: LeaderEpoch | undefined
  readonly #options: KeyRotationOptions
  readonly #cohorts = new Cohorts()
  /** The oldest first. All but the last have been announced. */
  #epochs: LeaderEpoch[] = []
  /** By the mixer's word, some epoch is in force. It may be an earlier leader's. */
  #mixing = false
  #generation = 0
  #pacer = new UploadPacer()
  #opening: Promise<unknown> | undefined

  constructor(options: KeyRotationOptions) {
    this.#options = options
    this.lastNumber = options.lastEpoch
  }

  get newest(): LeaderEpoch | undefined {
    return this.#epochs.at(-1)
  }

  /** Whether a key is being made that is to replace the newest. */
  get rotating(): boolean {
    return this.#opening !== undefined
  }

  /** Whether no other epoch is on its way. */
  get settled(): boolean {
    return !this.rotating && this.inForce !== undefined && this.inForce === this.newest
  }

  /** Whether a new key would now throw no upload away that may still succeed. */
  get mayRotate(): boolean {
    const { newest } = this
    if (!newest || this.rotating) return false
    return newest.startsAt !== undefined || this.#options.now() - newest.openedAt > STALLED_MS
  }

  /** Those who hold the newest key, and are not here. */
  get absentKeyHolders(): MemberRecord[] {
    return [...(this.newest?.keyHolders ?? [])].filter((record) => !this.#options.roster.findSeated(record))
  }

  /** Whether people may be in their next room before the next snapshot. */
  get movesDue(): boolean {
    return this.#announced.length > 0 || (this.inForce?.masks.movesDue ?? false)
  }

  find(number: number): LeaderEpoch | undefined {
    return this.#epochs.findLast(({ keys }) => keys.epoch === number)
  }

  /** On each new connection. If the server has not `resumed` this session, it holds none of its epochs. */
  connect(resumed: boolean, lastEpoch: number): void {
    this.#pacer = new UploadPacer()
    // A server that has epochs decides the next number. On one that has none, the count goes on if it can.
    const own = this.lastNumber
    this.lastNumber =
      lastEpoch > 0
        ? Math.max(clampEpoch(lastEpoch), Math.min(own, lastEpoch + LIMITS.epochStep / 2))
        : own % LIMITS.firstEpoch
    if (!resumed) this.inForce = undefined
    const { settled, inForce } = this
    this.#epochs = resumed ? this.#epochs.filter(({ startsAt }) => startsAt !== undefined) : []
    for (const epoch of this.#announced) this.#start(epoch)
    // Keys go first, since the mixer passes over the masks of a seat that has none.
    if (settled) for (const seated of this.#options.roster.present) this.sendKeys(seated)
    else this.rotate()
    inForce?.masks.resume()
  }

  rotate(): void {
    this.#options.track(this.#open(++this.lastNumber))
  }

  /** Sends someone the newest key. */
  sendKeys({ seat, pair, welcomed, record }: SeatedMember): void {
    const epoch = this.newest
    if (!welcomed || !epoch || this.rotating) return
    epoch.keyedSeats.add(seat)
    epoch.keyHolders.add(record)
    const body = pair.sealKeys({ ...epoch.keys, chat: this.#options.chatKeys.next! })
    this.#options.send({ type: 'epoch-keys', seat, epoch: epoch.keys.epoch, body })
  }

  removeSeat(seat: number): void {
    for (const { keyedSeats: holders, masks } of this.#epochs) {
      holders.delete(seat)
      masks.forget(seat)
    }
  }

  /** The mixer drops that seat's masks, those under way included. */
  dropMasks(seat: number): void {
    for (const { masks } of this.#epochs) masks.forget(seat)
  }

  reconcile(wanted: WantedMasks, afterSnapshot: boolean): void {
    this.#cohorts.update(wanted.seats)
    for (const epoch of this.#epochs) epoch.reconcile(wanted, afterSnapshot)
    this.#noteMasksInForce()
  }

  handlePieceAck(): void {
    this.#pacer.acknowledged(this.#options.now())
    this.#pump()
  }

  handleSnapshotRequest(
    cue: { tick: number; epoch: number },
    wanted: WantedMasks,
    expectsKnock: boolean,
  ): void {
    const now = this.#options.now()
    this.#mixing = cue.epoch !== NO_EPOCH
    // The mixer's word can bring an announced epoch into force sooner, but cannot hold it back or undo it.
    this.inForce =
      this.#announced.findLast(
        ({ keys, announcedAt }) => keys.epoch === cue.epoch || now - announcedAt > SWITCH_MS,
      ) ?? this.inForce
    if (this.inForce) this.#epochs = this.#epochs.slice(this.#epochs.indexOf(this.inForce))
    const { newest } = this
    // One announcement at a time, and none for a key that is already being replaced.
    if (newest && !this.rotating && this.#announced.length === 0) {
      const tick = newest.firstTick(cue.tick, this.#audible, wanted, expectsKnock)
      if (tick !== undefined) {
        newest.startsAt = tick
        newest.announcedAt = now
        this.#start(newest)
      }
    }
    this.#noteMasksInForce()
  }

  /** Those that have a first tick, and are not yet in force. */
  get #announced(): LeaderEpoch[] {
    return this.#epochs.filter((epoch) => epoch !== this.inForce && epoch.startsAt !== undefined)
  }

  get #audible(): boolean {
    return this.#mixing || this.inForce !== undefined
  }

  #start({ keys, startsAt }: LeaderEpoch): void {
    this.#options.send({ type: 'epoch-start', epoch: keys.epoch, tick: startsAt! })
  }

  async #open(epoch: number): Promise<void> {
    const { context, roster, keyGenerator, chatKeys, now, send, track, onOpened } = this.#options
    const opening = (this.#opening = keyGenerator.createSecret(context.settings))
    const secret = await opening
    if (opening !== this.#opening) return
    this.#opening = undefined

    const deliver = async (making: Promise<Uint8Array>, done: (bytes: Uint8Array) => void): Promise<void> => {
      done(await making)
      this.#pump()
    }
    const masks = new MaskReconciler({
      epoch,
      cohorts: this.#cohorts,
      audible: () => this.#audible,
      pacer: () => this.#pacer,
      now,
      send,
      make: (open, done) => track(deliver(keyGenerator.createMask(context.settings, secret, open), done)),
      makeKeys:
        suiteOf(context.settings).keys &&
        ((done) => track(deliver(keyGenerator.createRelinKeys!(context.settings, secret), done))),
    })
    this.#epochs = this.#epochs.filter(({ startsAt }) => startsAt !== undefined)
    for (const outgoing of this.#epochs) outgoing.masks.retire()
    this.#epochs.push(
      new LeaderEpoch(context, { epoch, generation: ++this.#generation, ...secret }, masks, now()),
    )
    chatKeys.reseed()
    send({ type: 'epoch-open', epoch })
    for (const seated of roster.present) this.sendKeys(seated)
    onOpened()
  }

  #pump(): void {
    for (const { masks } of this.#epochs) masks.pump()
  }

  /** What people are shown follows what the mixer has confirmed, in this epoch and in any that may follow it. */
  #noteMasksInForce(): void {
    if (!this.inForce) return
    const {
      masks: { planner },
      keyedSeats: holders,
    } = this.inForce
    for (const seated of this.#options.roster.present) {
      const { seat, record } = seated
      if (record.audience) {
        seated.silenced = true
        continue
      }
      const mayBeOpen = (kind: 'live' | 'all'): boolean =>
        this.#epochs.some(({ masks }) => masks.mayBeOpen(kind, seat))
      seated.silenced = planner.valueOf('live', seat) === 0 && !mayBeOpen('live')
      seated.heardByAll = planner.roomSlots > 1 && mayBeOpen('all')
      // Whoever has only the next epoch's key is in no room of this one.
      if (!holders.has(seat)) continue
      record.roomNow =
        planner.roomSlots === 1 ? MAIN_ROOM : (planner.valueOf('rooms', seat) ?? record.roomNow)
    }
  }
}
