import { suiteOf } from '@sotto/he-wasm'
import { type LeaderMessage, LIMITS, MAIN_ROOM, NO_EPOCH } from '@sotto/protocol'
import type { KeyMaker } from '../../voice/key-maker.ts'
import type { ChatRatchet } from '../chat-keys.ts'
import { type Acquaintance, credibleEpoch } from '../ledger.ts'
import type { SessionContext } from '../snapshot-channel.ts'
import { Epoch } from './epoch.ts'
import { Cohorts } from './masks/cohorts.ts'
import { Masks, type Wanted } from './masks/masks.ts'
import { Pacer } from './masks/pacer.ts'
import type { Attendee, Roster } from './roster.ts'

/** Members change key this long after the announcement, whatever the mixer does. */
const SWITCH_MS = 3000
/** An epoch whose masks take longer than this no longer holds up the next one. */
const STALLED_MS = 120_000

export interface EpochsOptions {
  context: SessionContext
  roster: Roster
  keyMaker: KeyMaker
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
export class Epochs {
  lastNumber: number
  inForce: Epoch | undefined
  readonly #options: EpochsOptions
  readonly #cohorts = new Cohorts()
  /** The oldest first. All but the last have been announced. */
  #list: Epoch[] = []
  /** By the mixer's word, some epoch is in force. It may be an earlier leader's. */
  #mixing = false
  #generation = 0
  #pacer = new Pacer()
  #opening: Promise<unknown> | undefined

  constructor(options: EpochsOptions) {
    this.#options = options
    this.lastNumber = options.lastEpoch
  }

  get newest(): Epoch | undefined {
    return this.#list.at(-1)
  }

  /** Whether a key is being made that is to replace the newest. */
  get renewing(): boolean {
    return this.#opening !== undefined
  }

  /** Whether no other epoch is on its way. */
  get settled(): boolean {
    return !this.renewing && this.inForce !== undefined && this.inForce === this.newest
  }

  /** Whether a new key would now throw no upload away that may still succeed. */
  get mayRenew(): boolean {
    const { newest } = this
    if (!newest || this.renewing) return false
    return newest.startsAt !== undefined || this.#options.now() - newest.openedAt > STALLED_MS
  }

  /** Those who hold the newest key, and are not here. */
  get absentKeyHolders(): Acquaintance[] {
    return [...(this.newest?.people ?? [])].filter((known) => !this.#options.roster.attendeeOf(known))
  }

  /** Whether people may be in their next room before the next snapshot. */
  get movesDue(): boolean {
    return this.#announced.length > 0 || (this.inForce?.masks.movesDue ?? false)
  }

  find(number: number): Epoch | undefined {
    return this.#list.findLast(({ keys }) => keys.epoch === number)
  }

  /** On each new connection. If the server has not `resumed` this session, it holds none of its epochs. */
  connect(resumed: boolean, lastEpoch: number): void {
    this.#pacer = new Pacer()
    // A server that has epochs decides the next number. On one that has none, the count goes on if it can.
    const own = this.lastNumber
    this.lastNumber =
      lastEpoch > 0
        ? Math.max(credibleEpoch(lastEpoch), Math.min(own, lastEpoch + LIMITS.epochStep / 2))
        : own % LIMITS.firstEpoch
    if (!resumed) this.inForce = undefined
    const { settled, inForce } = this
    this.#list = resumed ? this.#list.filter(({ startsAt }) => startsAt !== undefined) : []
    for (const epoch of this.#announced) this.#start(epoch)
    // Keys go first, since the mixer passes over the masks of a seat that has none.
    if (settled) for (const attendee of this.#options.roster.present) this.hand(attendee)
    else this.renew()
    inForce?.masks.resume()
  }

  renew(): void {
    this.#options.track(this.#open(++this.lastNumber))
  }

  /** Sends someone the newest key. */
  hand({ seat, pair, welcomed, known }: Attendee): void {
    const epoch = this.newest
    if (!welcomed || !epoch || this.renewing) return
    epoch.holders.add(seat)
    epoch.people.add(known)
    const body = pair.sealKeys({ ...epoch.keys, chat: this.#options.chatKeys.next! })
    this.#options.send({ type: 'keys', seat, epoch: epoch.keys.epoch, body })
  }

  forget(seat: number): void {
    for (const { holders, masks } of this.#list) {
      holders.delete(seat)
      masks.forget(seat)
    }
  }

  /** The mixer drops that seat's masks, those under way included. */
  unmask(seat: number): void {
    for (const { masks } of this.#list) masks.forget(seat)
  }

  pursue(wanted: Wanted, afterSnapshot: boolean): void {
    this.#cohorts.update(wanted.seats)
    for (const epoch of this.#list) epoch.pursue(wanted, afterSnapshot)
    this.#noteMasksInForce()
  }

  pieceTaken(): void {
    this.#pacer.answered(this.#options.now())
    this.#pump()
  }

  onCue(cue: { tick: number; epoch: number }, wanted: Wanted, expectsKnock: boolean): void {
    const now = this.#options.now()
    this.#mixing = cue.epoch !== NO_EPOCH
    // The mixer's word can bring an announced epoch into force sooner, but cannot hold it back or undo it.
    this.inForce =
      this.#announced.findLast(
        ({ keys, announcedAt }) => keys.epoch === cue.epoch || now - announcedAt > SWITCH_MS,
      ) ?? this.inForce
    if (this.inForce) this.#list = this.#list.slice(this.#list.indexOf(this.inForce))
    const { newest } = this
    // One announcement at a time, and none for a key that is already being replaced.
    if (newest && !this.renewing && this.#announced.length === 0) {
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
  get #announced(): Epoch[] {
    return this.#list.filter((epoch) => epoch !== this.inForce && epoch.startsAt !== undefined)
  }

  get #audible(): boolean {
    return this.#mixing || this.inForce !== undefined
  }

  #start({ keys, startsAt }: Epoch): void {
    this.#options.send({ type: 'start-epoch', epoch: keys.epoch, tick: startsAt! })
  }

  async #open(epoch: number): Promise<void> {
    const { context, roster, keyMaker, chatKeys, now, send, track, onOpened } = this.#options
    const opening = (this.#opening = keyMaker.createSecret(context.settings))
    const secret = await opening
    if (opening !== this.#opening) return
    this.#opening = undefined

    const deliver = async (making: Promise<Uint8Array>, done: (bytes: Uint8Array) => void): Promise<void> => {
      done(await making)
      this.#pump()
    }
    const masks = new Masks({
      epoch,
      cohorts: this.#cohorts,
      audible: () => this.#audible,
      pacer: () => this.#pacer,
      now,
      send,
      make: (open, done) => track(deliver(keyMaker.createMask(context.settings, secret, open), done)),
      makeKeys:
        suiteOf(context.settings).keys &&
        ((done) => track(deliver(keyMaker.createKeys!(context.settings, secret), done))),
    })
    this.#list = this.#list.filter(({ startsAt }) => startsAt !== undefined)
    for (const outgoing of this.#list) outgoing.masks.retire()
    this.#list.push(new Epoch(context, { epoch, generation: ++this.#generation, ...secret }, masks, now()))
    chatKeys.renew()
    send({ type: 'open-epoch', epoch })
    for (const attendee of roster.present) this.hand(attendee)
    onOpened()
  }

  #pump(): void {
    for (const { masks } of this.#list) masks.pump()
  }

  /** What people are shown follows what the mixer has confirmed, in this epoch and in any that may follow it. */
  #noteMasksInForce(): void {
    if (!this.inForce) return
    const {
      masks: { planner },
      holders,
    } = this.inForce
    for (const attendee of this.#options.roster.present) {
      const { seat, known } = attendee
      if (known.audience) {
        attendee.silenced = true
        continue
      }
      const mayBeOpen = (kind: 'live' | 'all'): boolean =>
        this.#list.some(({ masks }) => masks.mayBeOpen(kind, seat))
      attendee.silenced = planner.valueOf('live', seat) === 0 && !mayBeOpen('live')
      attendee.heardByAll = planner.roomSlots > 1 && mayBeOpen('all')
      // Whoever has only the next epoch's key is in no room of this one.
      if (!holders.has(seat)) continue
      known.roomNow = planner.roomSlots === 1 ? MAIN_ROOM : (planner.valueOf('rooms', seat) ?? known.roomNow)
    }
  }
}
