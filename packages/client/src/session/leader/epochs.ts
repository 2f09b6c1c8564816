import { suiteOf } from '@sotto/he-wasm'
import { type LeaderMessage, LIMITS, MAIN_ROOM } from '@sotto/protocol'
import type { KeyMaker } from '../../voice/key-maker.ts'
import { credibleEpoch } from '../ledger.ts'
import type { SessionContext } from '../snapshot-channel.ts'
import { Epoch } from './epoch.ts'
import { Cohorts } from './masks/cohorts.ts'
import { Masks, type Wanted } from './masks/masks.ts'
import { Pacer } from './masks/pacer.ts'
import type { Attendee, Roster } from './roster.ts'

export interface EpochsOptions {
  context: SessionContext
  roster: Roster
  keyMaker: KeyMaker
  lastEpoch: number
  now: () => number
  send: (message: LeaderMessage) => void
  track: (work: Promise<void>) => void
  onOpened: () => void
}

/** The leader's epochs: it makes their keys, hands them out, and switches from one to the next. */
export class Epochs {
  lastNumber: number
  readonly #options: EpochsOptions
  readonly #cohorts = new Cohorts()
  /** The oldest first. All but the last have been announced. */
  #list: Epoch[] = []
  /** The mixer's word. It may be an earlier leader's epoch. */
  #numberInForce = 0
  #pacer = new Pacer()
  #opening: Promise<unknown> | undefined

  constructor(options: EpochsOptions) {
    this.#options = options
    this.lastNumber = options.lastEpoch
  }

  get newest(): Epoch | undefined {
    return this.#list.at(-1)
  }

  get inForce(): Epoch | undefined {
    return this.find(this.#numberInForce)
  }

  /** Whether no other epoch is on its way. */
  get settled(): boolean {
    return this.#numberInForce === this.lastNumber
  }

  find(number: number): Epoch | undefined {
    return this.#list.find(({ keys }) => keys.epoch === number)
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
    const kept = resumed ? this.inForce : undefined
    this.#list = kept ? [kept] : []
    // Keys go first, since the mixer passes over the masks of a seat that has none.
    if (kept && this.settled) for (const attendee of this.#options.roster.present) this.hand(attendee)
    else this.renew()
    kept?.masks.resume()
  }

  renew(): void {
    this.#options.track(this.#open(++this.lastNumber))
  }

  /** Sends someone the newest key. */
  hand({ seat, pair, welcomed }: Attendee): void {
    const epoch = this.newest
    if (!welcomed || epoch?.keys.epoch !== this.lastNumber) return
    epoch.holders.add(seat)
    this.#options.send({ type: 'keys', seat, epoch: epoch.keys.epoch, body: pair.sealKeys(epoch.keys) })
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
    this.#numberInForce = cue.epoch
    this.#list = this.#list.filter(({ keys }) => keys.epoch >= cue.epoch)
    const { newest } = this
    // One announcement at a time, and none for a key that is already being replaced.
    const waits = this.#list.some((epoch) => epoch !== newest && epoch !== this.inForce)
    if (newest?.keys.epoch === this.lastNumber && !waits) {
      const tick = newest.onCue(cue, wanted, expectsKnock)
      if (tick !== undefined) this.#options.send({ type: 'start-epoch', epoch: this.lastNumber, tick })
    }
    this.#noteMasksInForce()
  }

  async #open(epoch: number): Promise<void> {
    const { context, roster, keyMaker, now, send, track, onOpened } = this.#options
    const opening = (this.#opening = keyMaker.createSecret(context.settings))
    const secret = await opening
    if (opening !== this.#opening) return

    const deliver = async (making: Promise<Uint8Array>, done: (bytes: Uint8Array) => void): Promise<void> => {
      done(await making)
      this.#pump()
    }
    const masks = new Masks({
      epoch,
      cohorts: this.#cohorts,
      audible: () => this.#numberInForce !== 0,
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
    this.#list.push(new Epoch(context, { epoch, ...secret }, masks))
    send({ type: 'open-epoch', epoch })
    for (const attendee of roster.present) this.hand(attendee)
    onOpened()
  }

  #pump(): void {
    for (const { masks } of this.#list) masks.pump()
  }

  /** What people are shown follows what the mixer has confirmed, in this epoch and in any that may follow it. */
  #noteMasksInForce(): void {
    const planner = this.inForce?.masks.planner
    if (!planner) return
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
      known.roomNow = planner.roomSlots === 1 ? MAIN_ROOM : (planner.valueOf('rooms', seat) ?? known.roomNow)
    }
  }
}
