import { FecDecoder, FecEncoder, fragmentCount, type Lane } from '@sotto/protocol'
import type { ArrivalStats } from './network.ts'

/** With this many messages still unsent on a lane, the next would be late anyway. */
const MAX_QUEUED = 4

/** A tab implements this with a proxy for the `FecMultiplexer` in its sender's worker. */
export type LaneMultiplexer = Pick<FecMultiplexer, 'attach' | 'useOneLane' | 'send'>

/** Sends and reassembles frames over the lanes (data channels) with error correction. It drops, and never queues. */
export class FecMultiplexer {
  readonly #received: (frame: Uint8Array, arrival: ArrivalStats) => void
  readonly #encoder = new FecEncoder()
  #decoder = new FecDecoder()
  #channels: RTCDataChannel[] = []
  #bytesUp = 0
  #bytesDown = 0

  constructor(received: (frame: Uint8Array, arrival: ArrivalStats) => void) {
    this.#received = received
  }

  /** Attaching lane 0 replaces all the lanes that were there. */
  attach(lane: number, channel: RTCDataChannel): void {
    if (lane === 0) [this.#channels, this.#decoder] = [[], new FecDecoder()]
    const decoder = this.#decoder
    this.#channels.push(channel)
    channel.binaryType = 'arraybuffer'
    channel.onmessage = ({ data }) => decoder === this.#decoder && this.#receive(bytesOf(data))
  }

  /** Stops sending on the extra lanes. What still arrives on them is accepted. */
  useOneLane(): void {
    this.#channels = this.#channels.slice(0, 1)
  }

  send(frame: Uint8Array<ArrayBuffer>): void {
    // A fragmented frame is useless without all its fragments, so it is sent or dropped as a whole.
    const lanes =
      fragmentCount(frame.length) > 1
        ? this.#openChannels().flatMap((channel) =>
            channel.bufferedAmount <= frame.length ? laneOf(channel, Infinity) : [],
          )
        : this.#openChannels().map((channel) => laneOf(channel, MAX_QUEUED))
    this.#bytesUp += this.#encoder.send(frame, lanes)
  }

  #openChannels(): RTCDataChannel[] {
    return this.#channels.filter(({ readyState }) => readyState === 'open')
  }

  #receive(bytes: Uint8Array): void {
    this.#bytesDown += bytes.length
    const frame = this.#decoder.receive(bytes)
    if (!frame) return
    const traffic = { bytesUp: this.#bytesUp, bytesDown: this.#bytesDown }
    this.#bytesUp = this.#bytesDown = 0
    this.#received(frame, {
      ...traffic,
      damaged: this.#decoder.takeDamage(),
      lanes: this.#openChannels().length,
    })
  }
}

function laneOf(channel: RTCDataChannel, maxQueued: number): Lane {
  return (bytes) => {
    try {
      if (channel.bufferedAmount <= maxQueued * bytes.length) channel.send(bytes)
    } catch {
      // The channel has just closed. The `ServerConnection` will notice if frames stop.
    }
  }
}

/** The protocol has no text messages. One reads as empty, and is then dropped as malformed. */
export function bytesOf(data: unknown): Uint8Array {
  return data instanceof ArrayBuffer ? new Uint8Array(data) : new Uint8Array()
}
