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
import type { MixEngine, MixListener, ExchangeSums } from './mix-engine.ts'
import type { EpochSchedule } from './epoch-schedule.ts'
import { ArrivalFeedback } from './arrival-feedback.ts'
import type { ServerStats } from '../common/server-stats.ts'

/** No connection has this seat. The audience's one mix is rendered for it. */
const AUDIENCE = 0

interface Channel {
  send(frame: Uint8Array): void
  readonly early: Map<number, Frame>
  lastAdded: number
  frames: number
  lastBody: Uint8Array
  readonly punctuality: ArrivalFeedback
}

export interface MixerOptions {
  suite: Suite
  engine: MixEngine
  epochs: EpochSchedule
  batchMs: number
  stats: ServerStats
  /** How that tick's sums are exchanged, if other nodes share the meeting. */
  tradeFor?(tick: number, closedAt: number): ExchangeSums | undefined
}

/** One meeting's sound. One tick is open at a time: frames are added as they arrive, and it closes on the clock. */
export class Mixer {
  /** When tick 0 began. */
  origin: number
  /** Those who only listen, and to the main room. They need no masks. */
  readonly audience = new Set<number>()
  readonly #options: MixerOptions
  readonly #channels = new Map<number, Channel>()
  readonly #downlink: Uint8Array
  #tick: number

  constructor(options: MixerOptions, now: number, origin = now) {
    this.#options = options
    this.origin = origin
    this.#tick = Math.max(0, Math.floor((now - origin) / options.batchMs))
    this.#downlink = new Uint8Array(FRAME_HEADER_BYTES + options.suite.downBytes)
  }

  /** The open tick. */
  get tick(): number {
    return this.#tick
  }

  get deadline(): number {
    return this.#closingTime(this.#tick)
  }

  has(seat: number): boolean {
    return this.#channels.has(seat)
  }

  /** For the record that members can ask for. */
  trafficOf(seat: number): { frames: number; lastBytes: Uint8Array } {
    const channel = this.#channels.get(seat)
    return { frames: channel?.frames ?? 0, lastBytes: channel?.lastBody.subarray(-9, -1) ?? new Uint8Array() }
  }

  connect(seat: number, send: Channel['send']): void {
    this.#channels.set(seat, {
      send,
      early: new Map(),
      lastAdded: -1,
      frames: 0,
      lastBody: new Uint8Array(),
      punctuality: new ArrivalFeedback(),
    })
  }

  remove(seat: number): void {
    this.#channels.delete(seat)
  }

  receive(seat: number, bytes: Uint8Array, now: number, damaged = false): void {
    const { suite, batchMs, stats } = this.#options
    const channel = this.#channels.get(seat)
    if (!channel || this.audience.has(seat)) return stats.dropFrame('unmixed')
    const frame = decodeFrame(bytes, suite.upBytes)
    if (typeof frame === 'string') return stats.dropFrame(frame)
    if (!suite.isUplink(frame.body)) return stats.dropFrame('range')

    channel.frames++
    channel.lastBody = frame.body
    channel.punctuality.note(frame, this.#closingTime(frame.tick) - now, damaged)

    if (frame.tick < this.#tick) return stats.dropFrame('late')
    if ((frame.tick - this.#tick) * batchMs > LIMITS.earlyMs) return stats.dropFrame('early')
    if (frame.tick === channel.lastAdded || channel.early.has(frame.tick)) return stats.dropFrame('duplicate')
    if (frame.tick === this.#tick) this.#add(seat, channel, frame)
    else channel.early.set(frame.tick, frame)
  }

  advance(now: number): void {
    while (this.deadline <= now) {
      // After a stall of the server itself, old ticks are not worth sending.
      const { engine, epochs } = this.#options
      const roomSlots = epochs.current?.roomSlots ?? 1
      if (now - this.deadline > LIMITS.staleMs) engine.finish({ listeners: [], roomSlots })
      else
        engine.finish({
          listeners: this.#closeTick(),
          roomSlots,
          exchange: this.#options.tradeFor?.(this.#tick, this.deadline),
        })
      this.#openNextTick()
    }
  }

  #closingTime(tick: number): number {
    return this.origin + (tick + 1) * this.#options.batchMs
  }

  #add(seat: number, channel: Channel, frame: Frame): void {
    const { engine, epochs, stats } = this.#options
    const epoch = epochs.current
    if (frame.epoch !== epoch?.number) return stats.dropFrame('epoch')
    const masks = this.audience.has(seat) ? undefined : epoch.masksOf(seat)
    if (!masks) return stats.dropFrame('unmixed')
    engine.add(seat, frame.body, masks)
    channel.lastAdded = frame.tick
    stats.framesMixed++
  }

  /** Gives those who have a mix to wait for. The others get their zeros at once. */
  #closeTick(): MixListener[] {
    const { current } = this.#options.epochs
    const listeners: MixListener[] = []
    const audience: MixListener['deliver'][] = []
    for (const [seat, channel] of this.#channels) {
      const listens = this.audience.has(seat) && current?.seats.has(seat)
      const masks = listens ? undefined : current?.masksOf(seat)
      const header = {
        epoch: masks || listens ? current!.number : NO_EPOCH,
        tick: this.#tick,
        ...channel.punctuality.take(),
      }
      const hear = (body?: Uint8Array): void => this.#send(seat, header, body)
      if (masks) listeners.push({ seat, masks, deliver: hear })
      else if (listens) audience.push(hear)
      else hear()
    }
    if (audience.length > 0)
      listeners.push({ seat: AUDIENCE, masks: {}, deliver: (body) => audience.forEach((hear) => hear(body)) })
    this.#options.stats.ticks++
    return listeners
  }

  #send(seat: number, header: FrameHeader, body?: Uint8Array): void {
    writeFrameHeader(this.#downlink, header)
    if (body) this.#downlink.set(body, FRAME_HEADER_BYTES)
    else this.#downlink.fill(0, FRAME_HEADER_BYTES)
    this.#channels.get(seat)?.send(this.#downlink)
  }

  #openNextTick(): void {
    this.#options.epochs.beginTick(++this.#tick)
    for (const [seat, channel] of this.#channels) {
      const frame = channel.early.get(this.#tick)
      channel.early.delete(this.#tick)
      if (frame) this.#add(seat, channel, frame)
    }
  }
}
