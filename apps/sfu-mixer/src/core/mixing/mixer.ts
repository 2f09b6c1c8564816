import type { Suite } from '@sotto/he-wasm'
import {
  decodeFrame,
  type Frame,
  FRAME_HEADER_BYTES,
  type FrameHeader,
  LIMITS,
  NO_EPOCH,
  writeFrameHeader,
} from '@sotto/protocol'
import type { ServerStats } from '../common/server-stats.ts'
import { ArrivalFeedback } from './arrival-feedback.ts'
import type { EpochSchedule } from './epoch-schedule.ts'
import type { ExchangeSums, MixEngine, MixListener } from './mix-engine.ts'

/** The main room's shared mix is rendered for this seat number, which no connection has. */
const SHARED_SEAT = 0

/** A timer is up to 2 ms late on an idle machine. */
const LATE_MS = 5

interface SeatStream {
  send(frame: Uint8Array): void
  /** Frames for future ticks, by tick. */
  readonly early: Map<number, Frame>
  frames: number
  lastBody: Uint8Array
  readonly feedback: ArrivalFeedback
}

export interface MixerOptions {
  suite: Suite
  engine: MixEngine
  epochs: EpochSchedule
  batchMs: number
  stats: ServerStats
  exchangeFor?(tick: number, closedAt: number): ExchangeSums | undefined
}

/** Mixes one meeting's encrypted audio. At each tick's deadline, every seat gets a mix of the frames that came. */
export class Mixer {
  /** When tick 0 began, on the monotonic clock. */
  origin: number
  /** The open tick. Only the mixer advances it. */
  tick: number
  /** The seats that only listen. They hear the main room, and need no masks. */
  readonly audience = new Set<number>()
  readonly #options: MixerOptions
  readonly #streams = new Map<number, SeatStream>()
  /** The sequence number of each seat's frame in the open tick. The frame stays in the sum if its stream is replaced. */
  readonly #added = new Map<number, number | undefined>()
  readonly #downlink: Uint8Array

  constructor(options: MixerOptions, now: number, origin: number) {
    this.#options = options
    this.origin = origin
    this.tick = Math.max(0, Math.floor((now - origin) / options.batchMs))
    this.#downlink = new Uint8Array(FRAME_HEADER_BYTES + options.suite.downSizes.at(-1)!)
  }

  get deadline(): number {
    return this.#closingTime(this.tick)
  }

  trafficOf(seat: number): { frames: number; lastBytes: Uint8Array } {
    const stream = this.#streams.get(seat)
    return { frames: stream?.frames ?? 0, lastBytes: stream?.lastBody.subarray(-9, -1) ?? new Uint8Array() }
  }

  /** A seat that opens another lane keeps its stream. */
  connect(seat: number, send: SeatStream['send']): void {
    if (this.#streams.has(seat)) return
    this.#streams.set(seat, {
      send,
      early: new Map(),
      frames: 0,
      lastBody: new Uint8Array(),
      feedback: new ArrivalFeedback(),
    })
  }

  remove(seat: number): void {
    this.#streams.delete(seat)
  }

  receiveFrame(seat: number, bytes: Uint8Array, now: number, damaged = false): void {
    const { suite, batchMs, stats } = this.#options
    const stream = this.#streams.get(seat)
    if (!stream || this.audience.has(seat)) return stats.dropFrame('unmixed')
    const frame = decodeFrame(bytes, ...suite.upSizes)
    if (typeof frame === 'string') return stats.dropFrame(frame)
    if (!suite.isUplink(frame.body)) return stats.dropFrame('range')

    stream.frames++
    stream.lastBody = frame.body
    stream.feedback.record(frame, this.#closingTime(frame.tick) - now, damaged)

    // A late frame is dropped, since its tick has been mixed. The feedback tells its sender to send earlier.
    if (frame.tick < this.tick) return stats.dropFrame('late')
    if ((frame.tick - this.tick) * batchMs > LIMITS.earlyMs) return stats.dropFrame('early')
    if ((frame.tick === this.tick && this.#added.has(seat)) || stream.early.has(frame.tick))
      return stats.dropFrame('duplicate')
    if (frame.tick === this.tick) this.#add(seat, frame)
    else stream.early.set(frame.tick, frame)
  }

  advance(now: number): void {
    while (this.deadline <= now) {
      const { engine, epochs } = this.#options
      const roomSlots = epochs.current?.roomSlots ?? 1
      // If the server itself has stalled, ticks that are too old to play are cleared and not sent.
      const stale = now - this.deadline > LIMITS.staleMs
      if (now - this.deadline > LATE_MS) this.#options.stats.ticksLate++
      const listeners = stale ? [] : this.#closeTick()
      const exchange = stale ? undefined : this.#options.exchangeFor?.(this.tick, this.deadline)
      engine.finish({ listeners, roomSlots, exchange })
      this.#openNextTick()
    }
  }

  #closingTime(tick: number): number {
    return this.origin + (tick + 1) * this.#options.batchMs
  }

  #add(seat: number, frame: Frame): void {
    const { engine, epochs, stats } = this.#options
    const epoch = epochs.current
    if (frame.epoch !== epoch?.number) return stats.dropFrame('epoch')
    const masks = this.audience.has(seat) ? undefined : epoch.masksOf(seat)
    if (!masks) return stats.dropFrame('unmixed')
    if ((frame.generation ?? 0) !== epoch.generation) return stats.dropFrame('epoch')
    engine.add(seat, frame.body, masks)
    this.#added.set(seat, frame.sequence)
    stats.framesMixed++
  }

  /** Returns the seats that get a mix. Every other seat is sent a frame of zeros at once. */
  #closeTick(): MixListener[] {
    const {
      epochs: { current },
      suite,
    } = this.#options
    const listeners: MixListener[] = []
    const sharing: MixListener['deliver'][] = []
    for (const [seat, { feedback }] of this.#streams) {
      const inAudience = this.audience.has(seat) && current?.isKeyed(seat)
      const masks = inAudience ? undefined : current?.masksOf(seat)
      const header = {
        epoch: masks || inAudience ? current!.number : NO_EPOCH,
        generation: current?.generation,
        tick: this.tick,
        mixedSequence: this.#added.get(seat),
        ...feedback.takeFeedback(),
      }
      const deliver = (body?: Uint8Array): void => this.#send(seat, header, body)
      if (inAudience || (masks && !masks.in && suite.divisible)) sharing.push(deliver)
      else if (masks) listeners.push({ seat, masks, deliver })
      else deliver()
    }
    const deliver = (body: Uint8Array): void => sharing.forEach((deliverOne) => deliverOne(body))
    if (sharing.length > 0) listeners.push({ seat: SHARED_SEAT, masks: { keys: current!.keys }, deliver })
    this.#options.stats.ticks++
    return listeners
  }

  #send(seat: number, header: FrameHeader, body?: Uint8Array): void {
    const frame = this.#downlink.subarray(
      0,
      FRAME_HEADER_BYTES + (body?.length ?? this.#options.suite.downBytes),
    )
    writeFrameHeader(frame, header)
    if (body) frame.set(body, FRAME_HEADER_BYTES)
    else frame.fill(0, FRAME_HEADER_BYTES)
    this.#streams.get(seat)?.send(frame)
  }

  #openNextTick(): void {
    this.#added.clear()
    this.#options.epochs.beginTick(++this.tick)
    for (const [seat, stream] of this.#streams) {
      const frame = stream.early.get(this.tick)
      stream.early.delete(this.tick)
      if (frame) this.#add(seat, frame)
    }
  }
}
