import { FecEncoder, FecDecoder, type Lane, fragmentCount } from '@sotto/protocol'
import type { ArrivalStats } from './network.ts'

/** With this many messages still unsent on a lane, the next would be late anyway. */
const MAX_QUEUED = 4

/** What it takes to carry frames on a link's data channels. A worker can stand in for the page here. */
export interface LaneMultiplexer {
  /** Lane 0 replaces all that were there. */
  attach(lane: number, channel: RTCDataChannel): void
  /** Stops sending on all but lane 0. */
  useOneLane(): void
  send(frame: Uint8Array<ArrayBuffer>): void
}

/** Deals frames over the lanes that are open, and gathers those that come. What cannot leave at once is dropped. */
export class FecMultiplexer implements LaneMultiplexer {
  readonly #received: (frame: Uint8Array, arrival: ArrivalStats) => void
  readonly #encoder = new FecEncoder()
  #decoder = new FecDecoder()
  #channels: RTCDataChannel[] = []
  #bytesUp = 0
  #bytesDown = 0

  constructor(received: (frame: Uint8Array, arrival: ArrivalStats) => void) {
    this.#received = received
  }

  attach(lane: number, channel: RTCDataChannel): void {
    if (lane === 0) [this.#channels, this.#decoder] = [[], new FecDecoder()]
    const decoder = this.#decoder
    this.#channels.push(channel)
    channel.binaryType = 'arraybuffer'
    channel.onmessage = ({ data }) => decoder === this.#decoder && this.#take(bytesOf(data))
  }

  useOneLane(): void {
    this.#channels = this.#channels.slice(0, 1)
  }

  send(frame: Uint8Array<ArrayBuffer>): void {
    // A frame in parts is of no use without all of them, so it goes or stays as one.
    const lanes =
      fragmentCount(frame.length) > 1
        ? this.#open().flatMap((channel) =>
            channel.bufferedAmount <= frame.length ? laneOf(channel, Infinity) : [],
          )
        : this.#open().map((channel) => laneOf(channel, MAX_QUEUED))
    this.#bytesUp += this.#encoder.send(frame, lanes)
  }

  #open(): RTCDataChannel[] {
    return this.#channels.filter(({ readyState }) => readyState === 'open')
  }

  #take(bytes: Uint8Array): void {
    this.#bytesDown += bytes.length
    const frame = this.#decoder.receive(bytes)
    if (!frame) return
    const traffic = { bytesUp: this.#bytesUp, bytesDown: this.#bytesDown }
    this.#bytesUp = this.#bytesDown = 0
    this.#received(frame, { ...traffic, damaged: this.#decoder.takeDamage(), lanes: this.#open().length })
  }
}

function laneOf(channel: RTCDataChannel, maxQueued: number): Lane {
  return (bytes) => {
    try {
      if (channel.bufferedAmount <= maxQueued * bytes.length) channel.send(bytes)
    } catch {
      // The channel has just closed. The connection will notice if frames have stopped.
    }
  }
}

/** Text is no message of ours. It reads as empty, and is dropped as such. */
export function bytesOf(data: unknown): Uint8Array {
  return data instanceof ArrayBuffer ? new Uint8Array(data) : new Uint8Array()
}
