import {
  type ClientMessage,
  type DecodeFailure,
  decodeMessage,
  encodeMessage,
  type OfType,
  PROTOCOL_VERSION,
  type Relay,
  ServerMessage,
} from '@sotto/protocol'
import type { DisconnectReason, EndDetail } from './ending.ts'
import type { ArrivalStats, Channel, MediaChannel, Network } from './network.ts'

export type TransportMessage = Exclude<ServerMessage, { type: 'media-answer' | 'relay' | 'closed' }>

export type ClosedMessage = OfType<ServerMessage, 'closed'>

export interface TransportEvents {
  message(message: TransportMessage): void
  frame?(bytes: Uint8Array, arrival: ArrivalStats | undefined): void
  dropped?(fault: DecodeFailure): void
  ended(why: DisconnectReason, detail?: EndDetail, closed?: ClosedMessage): void
}

/** One WebSocket to a server and the media channel that is signalled over it. They end together. */
export class ServerTransport {
  readonly #network: Network
  readonly #events: TransportEvents
  readonly #socket: Channel
  #media: MediaChannel | undefined
  #relay: Relay | undefined
  #lanes = 1
  #answered = false

  constructor(network: Network, appUrl: string, events: TransportEvents, nodeUrl?: string) {
    this.#network = network
    this.#events = events
    this.#socket = network.openSocket(
      appUrl,
      {
        received: (bytes) => this.#receive(bytes),
        closed: (cause) => this.#end(this.#answered ? 'lost' : 'unreachable', cause),
      },
      nodeUrl,
    )
  }

  send(message: ClientMessage): void {
    this.#socket.send(encodeMessage(message))
  }

  openMedia(): void {
    let gotFrame = false
    this.#media ??= this.#network.openMedia({
      offered: (lane, fingerprint) => this.send({ type: 'media-offer', lane, fingerprint }),
      relay: () => this.#relay,
      received: (bytes, arrival) => {
        gotFrame = true
        this.#events.frame?.(bytes, arrival)
      },
      // If the channel has worked, wait for the socket: it may still bring the server's reason for closing.
      closed: () => gotFrame || this.#end('media-failed'),
    })
  }

  closeMedia(): void {
    this.#media?.close()
    this.#media = undefined
    this.#lanes = 1
  }

  get hasMedia(): boolean {
    return this.#media !== undefined
  }

  setLanes(count: number): void {
    if (count === this.#lanes) return
    this.#lanes = count
    if (count === 1) this.send({ type: 'extra-lanes-close' })
    this.#media?.setLanes(count)
  }

  sendFrame(frame: Uint8Array<ArrayBuffer>): void {
    this.#media?.send(frame)
  }

  close(): void {
    this.closeMedia()
    this.#socket.close()
  }

  #receive(bytes: Uint8Array): void {
    const message = decodeMessage(ServerMessage, bytes)
    if (message === 'version' && !this.#answered) return this.#end('version', explainVersion(bytes[0]!))
    if (typeof message === 'string') return this.#events.dropped?.(message)
    this.#answered = true
    if (message.type === 'hello' || message.type === 'relay') this.#relay = message.relay
    if (message.type === 'closed') this.#end(message.busy ? 'busy' : message.reason, message.limit, message)
    else if (message.type === 'media-answer') this.#media?.answer(message.lane, message)
    else if (message.type !== 'relay') this.#events.message(message)
  }

  #end(why: DisconnectReason, detail?: EndDetail, closed?: ClosedMessage): void {
    this.close()
    this.#events.ended(why, detail, closed)
  }
}

function explainVersion(serverVersion: number): string {
  return serverVersion > PROTOCOL_VERSION
    ? 'The server runs a newer version of Sotto than this app or program. Reload the page, or update Sotto on this side.'
    : 'The server runs an older version of Sotto than this app or program. Ask its operator to update Sotto there.'
}
