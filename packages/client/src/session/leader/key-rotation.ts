import { suiteOf } from '@sotto/he-wasm'
import {
  LIMITS,
  MAIN_ROOM,
  NO_EPOCH,
  type OfType,
  type ServerMessage,
  type UploadKind,
} from '@sotto/protocol'
import type { ChatRatchet } from '../chat-ratchet.ts'
import { clampEpoch, type MemberRecord } from '../leader-state.ts'
import { LeaderEpoch } from './leader-epoch.ts'
import type { LeaderOptions } from './leader-options.ts'
import { Cohorts } from './masks/cohorts.ts'
import { MaskReconciler, type WantedMasks } from './masks/mask-reconciler.ts'
import { UploadPacer } from './masks/upload-pacer.ts'
import type { Roster, SeatedMember } from './roster.ts'

/** Members switch to a new key at most this long after its announcement, whatever the mixer does. */
const SWITCH_MS = 3000
/** An epoch whose masks take longer than this no longer holds up the next one. */
const STALLED_MS = 120_000

type SnapshotRequest = OfType<ServerMessage, 'snapshot-request'>

/**
 * Changes the meeting's key. It generates each epoch's key, sends it to everyone on the roster, has new masks
 * uploaded, and then announces the tick at which all frames switch.
 *
 * Epochs are ordered by when this leader made them. Their numbers are only labels for the mixer: the server
 * has a say in them, and could otherwise keep an old key in use.
 */
export class KeyRotation {
  lastNumber: number
  inForce: LeaderEpoch | undefined
  readonly #options: LeaderOptions
  readonly #roster: Roster
  readonly #chatKeys: ChatRatchet
  readonly #onOpened: () => void
  readonly #cohorts = new Cohorts()
  /** The oldest first. All but the last have been announced. */
  #epochs: LeaderEpoch[] = []
  /** Whether the mixer says that some epoch is in force. It may be an earlier leader's. */
  #mixing = false
  #generation = 0
  #pacer = new UploadPacer()
  #generating: Promise<unknown> | undefined

  constructor(options: LeaderOptions, roster: Roster, chatKeys: ChatRatchet, onOpened: () => void) {
    this.#options = options
    this.#roster = roster
    this.#chatKeys = chatKeys
    this.#onOpened = onOpened
    this.lastNumber = options.initialState.lastEpoch
  }

  get newest(): LeaderEpoch | undefined {
    return this.#epochs.at(-1)
  }

  get rotating(): boolean {
    return this.#generating !== undefined
  }

  /** Whether no other epoch is on its way. */
  get settled(): boolean {
    return !this.rotating && this.inForce !== undefined && this.inForce === this.newest
  }

  /** Whether a rotation would discard no upload of masks that may still succeed. */
  get mayRotate(): boolean {
    const { newest } = this
    if (!newest || this.rotating) return false
    return newest.startsAt !== undefined || this.#options.now() - newest.openedAt > STALLED_MS
  }

  /** Those who hold the newest key and have left. With the server's help they could still listen. */
  get absentKeyHolders(): MemberRecord[] {
    return [...(this.newest?.keyHolders ?? [])].filter((record) => !this.#roster.findSeated(record))
  }

  /** Whether people may be in their next room before the next snapshot. */
  get movesDue(): boolean {
    return this.#announced.length > 0 || (this.inForce?.masks.movesDue ?? false)
  }

  find(number: number): LeaderEpoch | undefined {
    return this.#epochs.findLast(({ keys }) => keys.epoch === number)
  }

  /** Call on each new connection. Unless the server has `resumed` this session, it has lost its epochs. */
  connect(resumed: boolean, lastEpoch: number): void {
    this.#pacer = new UploadPacer()
    // A server that has seen epochs decides the next number. On any other, the count goes on if it can.
    const own = this.lastNumber
    this.lastNumber =
      lastEpoch > 0
        ? Math.max(clampEpoch(lastEpoch), Math.min(own, lastEpoch + LIMITS.epochStep / 2))
        : own % LIMITS.firstEpoch
    if (!resumed) this.inForce = undefined
    const { settled, inForce } = this
    this.#epochs = resumed ? this.#epochs.filter(({ startsAt }) => startsAt !== undefined) : []
    for (const epoch of this.#announced) this.#sendStart(epoch)
    // Keys go first, since the mixer ignores the masks of a seat that has no key.
    if (settled) for (const seated of this.#roster.present) this.sendKeys(seated)
    else this.rotate()
    inForce?.masks.resume()
  }

  /** Starts a new epoch, whose key goes only to those on the roster. This locks a removed person out. */
  rotate(): void {
    this.#options.track(this.#open(++this.lastNumber))
  }

  /** Sends someone the newest key. During a rotation they get only the next one, when it is ready. */
  sendKeys({ seat, pair, welcomed, record }: SeatedMember): void {
    const epoch = this.newest
    if (!welcomed || !epoch || this.rotating) return
    epoch.keyedSeats.add(seat)
    epoch.keyHolders.add(record)
    const body = pair.sealKeys({ ...epoch.keys, chat: this.#chatKeys.next! })
    this.#options.send({ type: 'epoch-keys', seat, epoch: epoch.keys.epoch, body })
  }

  removeSeat(seat: number): void {
    for (const { keyedSeats } of this.#epochs) keyedSeats.delete(seat)
    this.dropMasks(seat)
  }

  /** Call when the mixer discards a seat's masks, including those that are being uploaded. */
  dropMasks(seat: number): void {
    for (const { masks } of this.#epochs) masks.forget(seat)
  }

  reconcile(wanted: WantedMasks, afterSnapshot: boolean): void {
    this.#cohorts.update(wanted.seats)
    for (const epoch of this.#epochs) epoch.reconcile(wanted, afterSnapshot)
    this.#showMasksInForce()
  }

  handlePieceAck(): void {
    this.#pacer.acknowledged(this.#options.now())
    this.#pump()
  }

  /** Brings an announced epoch into force, and announces the newest once it is ready. */
  handleSnapshotRequest(request: SnapshotRequest, wanted: WantedMasks, expectsKnock: boolean): void {
    const now = this.#options.now()
    this.#mixing = request.epoch !== NO_EPOCH
    // The mixer can hasten an announced epoch but not delay or undo it, or it could block all later rotations.
    this.inForce =
      this.#announced.findLast(
        ({ keys, announcedAt }) => keys.epoch === request.epoch || now - announcedAt > SWITCH_MS,
      ) ?? this.inForce
    if (this.inForce) this.#epochs = this.#epochs.slice(this.#epochs.indexOf(this.inForce))
    const { newest } = this
    // One announcement at a time, and none for a key that is already being replaced.
    if (newest && !this.rotating && this.#announced.length === 0) {
      const tick = newest.firstTick(request.tick, this.#audible, wanted, expectsKnock)
      if (tick !== undefined) {
        newest.startsAt = tick
        newest.announcedAt = now
        this.#sendStart(newest)
      }
    }
    this.#showMasksInForce()
  }

  get #announced(): LeaderEpoch[] {
    return this.#epochs.filter((epoch) => epoch !== this.inForce && epoch.startsAt !== undefined)
  }

  get #audible(): boolean {
    return this.#mixing || this.inForce !== undefined
  }

  #sendStart({ keys, startsAt }: LeaderEpoch): void {
    this.#options.send({ type: 'epoch-start', epoch: keys.epoch, tick: startsAt! })
  }

  async #open(epoch: number): Promise<void> {
    const { meeting, settings, session, signer, keyGenerator, now, send, track } = this.#options
    const generating = (this.#generating = keyGenerator.createSecret(settings))
    const secret = await generating
    // A later rotation has overtaken this one.
    if (generating !== this.#generating) return
    this.#generating = undefined

    const makeMask = (kind: UploadKind, open: boolean): Promise<Uint8Array> =>
      kind === 'keys'
        ? keyGenerator.createRelinKeys!(settings, secret)
        : keyGenerator.createMask(settings, secret, open)
    const masks = new MaskReconciler({
      epoch,
      cohorts: this.#cohorts,
      audible: () => this.#audible,
      pacer: () => this.#pacer,
      now,
      send,
      needsKeys: Boolean(suiteOf(settings).keys),
      make: (kind, open, done) => track(this.#deliver(makeMask(kind, open), done)),
    })
    this.#epochs = this.#epochs.filter(({ startsAt }) => startsAt !== undefined)
    for (const outgoing of this.#epochs) outgoing.masks.retire()
    const keys = { epoch, generation: ++this.#generation, ...secret }
    this.#epochs.push(
      new LeaderEpoch({ meeting, settings, session, leaderKey: signer.publicKey }, keys, masks, now()),
    )
    this.#chatKeys.reseed()
    send({ type: 'epoch-open', epoch })
    for (const seated of this.#roster.present) this.sendKeys(seated)
    this.#onOpened()
  }

  async #deliver(mask: Promise<Uint8Array>, done: (mask: Uint8Array) => void): Promise<void> {
    done(await mask)
    this.#pump()
  }

  #pump(): void {
    for (const { masks } of this.#epochs) masks.pump()
  }

  /** Shows what the mixer has confirmed. Nobody shows as silenced while a coming epoch would let them be heard. */
  #showMasksInForce(): void {
    if (!this.inForce) return
    const { masks, keyedSeats } = this.inForce
    const { planner } = masks
    for (const seated of this.#roster.present) {
      const { seat, record } = seated
      if (record.audience) {
        seated.silenced = true
        continue
      }
      const mayBeOpen = (kind: 'live' | 'all'): boolean =>
        this.#epochs.some((epoch) => epoch.masks.mayBeOpen(kind, seat))
      seated.silenced = planner.valueOf('live', seat) === 0 && !mayBeOpen('live')
      seated.heardByAll = planner.roomSlots > 1 && mayBeOpen('all')
      // Whoever has only the next epoch's key is in no room of this one.
      if (!keyedSeats.has(seat)) continue
      record.roomNow =
        planner.roomSlots === 1 ? MAIN_ROOM : (planner.valueOf('rooms', seat) ?? record.roomNow)
    }
  }
}
