import { FecDecoder, FecEncoder, fragmentCount, type Lane, orUndefined, SocketLane } from '@sotto/protocol'
import type { ArrivalStats, MediaSocketAddress } from './network.ts'

/** With this many messages still unsent on a lane, the next would be late anyway. */
const MAX_QUEUED = 4

/** What is needed of an `RTCDataChannel`. */
export interface DataChannel {
  readonly readyState: RTCDataChannelState
  readonly bufferedAmount: number
  binaryType: BinaryType
  onmessage: ((event: MessageEvent) => void) | null
  send(bytes: Uint8Array<ArrayBuffer>): void
}

/** A tab implements this with a proxy for the `FecMultiplexer` in its sender's worker. */
export interface LaneMultiplexer extends Pick<FecMultiplexer, 'useOneLane' | 'setSocket' | 'send'> {
  attach(lane: number, channel: RTCDataChannel): void
}

/**
 * Sends and reassembles frames over the lanes (data channels) with error correction. While there is a media socket,
 * each frame goes over that too. It drops, and never queues.
 */
export class FecMultiplexer {
  readonly #received: (frame: Uint8Array, arrival: ArrivalStats) => void
  readonly #holdsAcknowledgements: () => boolean
  readonly #encoder = new FecEncoder()
  #decoder = new FecDecoder()
  #channels: DataChannel[] = []
  #socket: { webSocket: WebSocket; lane: SocketLane } | undefined
  #bytesUp = 0
  #bytesDown = 0

  /** While `holdsAcknowledgements`, the media socket answers nothing until `acknowledge` is called. */
  constructor(
    received: (frame: Uint8Array, arrival: ArrivalStats) => void,
    holdsAcknowledgements = () => false,
  ) {
    this.#holdsAcknowledgements = holdsAcknowledgements
    this.#received = received
  }

  /** Attaching lane 0 replaces all the lanes that were there. */
  attach(lane: number, channel: DataChannel): void {
    if (lane === 0) [this.#channels, this.#decoder] = [[], new FecDecoder()]
    const decoder = this.#decoder
    this.#channels.push(channel)
    channel.binaryType = 'arraybuffer'
    channel.onmessage = ({ data }) => decoder === this.#decoder && this.#receive(bytesOf(data), decoder)
  }

  /** Stops sending on the extra lanes. What still arrives on them is accepted. */
  useOneLane(): void {
    this.#channels = this.#channels.slice(0, 1)
  }

  /** Closes any media socket, and opens one at this address if there is one. */
  setSocket(address: MediaSocketAddress | undefined): void {
    this.#socket?.webSocket.close()
    this.#socket = undefined
    // A browser throws if the page may not connect there. The `FallbackPolicy` then sees no frames.
    const webSocket = address && orUndefined(() => new WebSocket(address.url, address.token))
    if (!webSocket) return
    const [lane, decoder] = [new SocketLane((bytes) => webSocket.send(bytes)), new FecDecoder()]
    webSocket.binaryType = 'arraybuffer'
    webSocket.onmessage = ({ data }) => {
      const bytes = bytesOf(data)
      if (lane.receive(bytes, performance.now())) this.#receive(bytes, decoder)
      if (!this.#holdsAcknowledgements()) lane.acknowledge()
    }
    this.#socket = { webSocket, lane }
  }

  acknowledge(): void {
    if (this.#socket?.webSocket.readyState === WebSocket.OPEN) this.#socket.lane.acknowledge()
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
    const bySocket =
      this.#socket?.webSocket.readyState === WebSocket.OPEN && this.#socket.lane.laneAt(performance.now())
    if (bySocket) this.#bytesUp += this.#encoder.send(frame, [bySocket])
  }

  #openChannels(): DataChannel[] {
    return this.#channels.filter(({ readyState }) => readyState === 'open')
  }

  #receive(bytes: Uint8Array, decoder: FecDecoder): void {
    this.#bytesDown += bytes.length
    const frame = decoder.receive(bytes)
    if (!frame) return
    const traffic = { bytesUp: this.#bytesUp, bytesDown: this.#bytesDown }
    this.#bytesUp = this.#bytesDown = 0
    this.#received(frame, {
      ...traffic,
      damaged: decoder.takeDamage(),
      lanes: this.#openChannels().length,
      bySocket: decoder !== this.#decoder,
    })
  }
}

function laneOf(channel: DataChannel, maxQueued: number): Lane {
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
