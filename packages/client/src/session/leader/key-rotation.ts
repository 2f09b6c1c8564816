import { suiteOf } from '@sotto/he-wasm'
import {
  LIMITS,
  MAIN_ROOM,
  NO_EPOCH,
  PLACES,
  type OfType,
  type ServerMessage,
  type UploadKind,
} from '@sotto/protocol'
import { clampEpoch, type MemberRecord } from '../leader-state.ts'
import { GenerationIssuer, type GenerationIssuerOptions } from './generation-issuer.ts'
import { LeaderEpoch } from './leader-epoch.ts'
import type { LeaderOptions } from './leader-options.ts'
import { Cohorts } from './masks/cohorts.ts'
import { MaskReconciler, type WantedMasks } from './masks/mask-reconciler.ts'
import { UploadPacer } from './masks/upload-pacer.ts'
import type { Roster } from './roster.ts'

/** Members switch to a new key at most this long after its announcement, whatever the mixer does. */
const SWITCH_MS = 3000
/** An epoch whose masks take longer than this no longer holds up the next one. */
const STALLED_MS = 120_000

type SnapshotRequest = OfType<ServerMessage, 'snapshot-request'>

/**
 * Changes the meeting's homomorphic key. It generates each epoch's key, has new masks uploaded, and then announces
 * the tick at which all frames switch. In a sealed meeting, generations of the old epoch go on meanwhile.
 *
 * Epochs are ordered by when this leader made them. Their numbers are only labels for the mixer: the server
 * has a say in them, and could otherwise keep an old key in use.
 */
export class KeyRotation {
  lastNumber: number
  inForce: LeaderEpoch | undefined
  readonly generations: GenerationIssuer
  readonly #options: LeaderOptions
  readonly #roster: Roster
  readonly #onOpened: () => void
  readonly #cohorts = new Cohorts()
  /** The oldest first. All but the last have been announced. */
  #epochs: LeaderEpoch[] = []
  /** Whether the mixer says that some epoch is in force. It may be an earlier leader's. */
  #mixing = false
  #pacer = new UploadPacer()
  #generating: Promise<unknown> | undefined

  constructor(options: GenerationIssuerOptions, onOpened: () => void) {
    this.#options = options
    this.#roster = options.roster
    this.generations = new GenerationIssuer({
      ...options,
      // The snapshot that starts a newcomer's key must show the room that the key is for.
      publish: () => {
        this.#showMasksInForce()
        options.publish()
      },
    })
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

  /** Those who hold the newest generation and have left. With the server's help they could still listen. */
  get absentKeyHolders(): MemberRecord[] {
    return this.#absentAmong(this.generations.keyHolders)
  }

  /** The same for the audio key, which opens the masks. Those of an epoch that is being replaced do not count. */
  get absentEpochHolders(): MemberRecord[] {
    return this.#absentAmong(this.newest?.keyHolders ?? [])
  }

  /** Whether people may be in their next room before the next snapshot. */
  get movesDue(): boolean {
    return this.#announced.length > 0 || (this.inForce?.masks.movesDue ?? false)
  }

  /** Whether the mixer keeps rooms apart, and no key that is in use or announced joins them again. */
  get separatesRooms(): boolean {
    return (this.inForce?.masks.planner.roomSlots ?? 1) > 1 && this.#started!.masks.committedSlots > 1
  }

  /** The room that someone is going to, if it is too late to call that off. A server may never confirm it. */
  committedMoveOf(seat: number, record: MemberRecord): number | undefined {
    const masks = this.#started?.keyedSeats.has(seat) ? this.#started.masks : undefined
    const room = masks?.committedRoomOf(seat) ?? masks?.firstRooms.get(seat)
    return room === record.roomNow ? undefined : room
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
    this.generations.connect(resumed)
    if (!settled) this.rotate()
    // Seats go first, since the mixer ignores the masks of a seat that is not in the epoch.
    this.#addSeats({ again: true })
    inForce?.masks.resume()
  }

  /** Starts a new epoch. With `renewable` false, nobody gets any more keys of the old ones. */
  rotate({ renewable } = { renewable: true }): void {
    for (const epoch of this.#epochs) epoch.renewable &&= renewable
    this.#options.track(this.#open(++this.lastNumber))
  }

  /** Call before the snapshot that tells of a removal. A new generation is enough only in a sealed meeting. */
  lockOut(): void {
    this.generations.noteRemoval()
    if (this.#serving?.sealed === false) this.rotate()
  }

  removeSeat(seat: number): void {
    for (const { keyedSeats } of this.#epochs) keyedSeats.delete(seat)
    this.generations.newest?.keyedSeats.delete(seat)
    this.dropMasks(seat)
  }

  /** Call when the mixer discards a seat's masks, including those that are being uploaded. */
  dropMasks(seat: number): void {
    for (const { masks } of this.#epochs) masks.forget(seat)
  }

  reconcile(wanted: WantedMasks, afterSnapshot: boolean): void {
    this.#cohorts.update(wanted.seats)
    if (this.#needsFreshEpoch) this.rotate()
    this.#addSeats({ again: false })
    for (const epoch of this.#epochs) epoch.reconcile(wanted, afterSnapshot)
    const serving = this.#serving
    if (serving) this.generations.renew(serving)
    this.#showMasksInForce()
  }

  handlePieceAck(): void {
    this.#pacer.acknowledged(this.#options.now())
    this.#pump()
  }

  /** Brings an announced epoch into force, and announces the newest once it is ready. */
  handleSnapshotRequest(request: SnapshotRequest, wanted: WantedMasks, expectsKnock: boolean): void {
    const now = this.#options.now()
    this.generations.setClock(request.tick)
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
        newest.announcedAt = now
        newest.startsAt = tick
        this.generations.start(newest, tick)
      }
    }
    this.#showMasksInForce()
  }

  get #announced(): LeaderEpoch[] {
    return this.#epochs.filter((epoch) => epoch !== this.inForce && epoch.startsAt !== undefined)
  }

  get #started(): LeaderEpoch | undefined {
    return this.#epochs.findLast(({ startsAt }) => startsAt !== undefined)
  }

  get #audible(): boolean {
    return this.#mixing || this.inForce !== undefined
  }

  /** The epoch whose keys members are given. Under pads, the old one serves until the next is ready. */
  get #serving(): LeaderEpoch | undefined {
    const started = this.#started
    if (started?.sealed && started.renewable) return started
    return this.rotating ? undefined : this.newest
  }

  get #canSeal(): boolean {
    return suiteOf(this.#options.settings).hasPads && this.#roster.speakerCount < PLACES
  }

  /** Whether the main room has outgrown its places, or is unsealed and has a newcomer, who must not get its past. */
  get #needsFreshEpoch(): boolean {
    const { newest } = this
    if (!newest || this.rotating || !suiteOf(this.#options.settings).hasPads) return false
    if (newest.sealed) return !this.#canSeal
    return (
      newest.startsAt !== undefined &&
      this.generations.people.some(({ record }) => !newest.keyHolders.has(record))
    )
  }

  #absentAmong(records: Iterable<MemberRecord>): MemberRecord[] {
    return [...records].filter((record) => !this.#roster.findSeated(record))
  }

  /** Enters everyone in the serving epoch and in any later one. */
  #addSeats({ again }: { again: boolean }): void {
    const serving = this.#serving
    for (const { keys, keyedSeats } of serving ? this.#epochs.slice(this.#epochs.indexOf(serving)) : []) {
      for (const { seat } of this.generations.people) {
        if (again || !keyedSeats.has(seat))
          this.#options.send({ type: 'epoch-seat', seat, epoch: keys.epoch })
        keyedSeats.add(seat)
      }
    }
  }

  async #open(epoch: number): Promise<void> {
    const { settings, keyGenerator, now, send, track } = this.#options
    const generating = (this.#generating = keyGenerator.createSecret(settings))
    const secret = await generating
    // A later rotation has overtaken this one.
    if (generating !== this.#generating) return
    this.#generating = undefined

    const makeMask = (kind: UploadKind, open: boolean): Promise<Uint8Array> =>
      kind === 'keys'
        ? keyGenerator.createKeys!(settings, secret)
        : keyGenerator.createMask(settings, secret, kind, open)
    const masks = new MaskReconciler({
      epoch,
      cohorts: this.#cohorts,
      audible: () => this.#audible,
      nextTick: () => this.generations.nextTick,
      hasSpares: suiteOf(settings).hasPads,
      hasStarted: () => this.find(epoch)?.startsAt !== undefined,
      pacer: () => this.#pacer,
      now,
      send,
      needsKeys: Boolean(suiteOf(settings).keys) && !settings.switchboard,
      make: (kind, open, done) => track(this.#deliver(makeMask(kind, open), done)),
    })
    this.#epochs = this.#epochs.filter(({ startsAt }) => startsAt !== undefined)
    for (const outgoing of this.#epochs) outgoing.masks.retire()
    const keys = { epoch, audioKey: secret.audioKey, seed: secret.seed }
    this.#epochs.push(new LeaderEpoch(settings, keys, this.#canSeal, masks, now()))
    send({ type: 'epoch-open', epoch })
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
      const room = planner.valueOf('rooms', seat) ?? masks.firstRooms.get(seat) ?? record.roomNow
      record.roomNow = planner.roomSlots === 1 ? MAIN_ROOM : room
    }
  }
}
