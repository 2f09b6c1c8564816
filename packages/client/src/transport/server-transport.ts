import {
  type ClientMessage,
  type DecodeFailure,
  decodeMessage,
  encodeMessage,
  MEDIA_SOCKET_PATH,
  type OfType,
  PROTOCOL_VERSION,
  type Relay,
  ServerMessage,
  t,
} from '@sotto/protocol'
import type { DisconnectReason, EndDetail } from './ending.ts'
import type { ArrivalStats, MediaChannel, Network } from './network.ts'
import { socketUrl } from './web-socket.ts'

export type TransportMessage = Exclude<
  ServerMessage,
  { type: 'media-answer' | 'media-socket' | 'relay' | 'closed' }
>

export type ClosedMessage = OfType<ServerMessage, 'closed'>

export interface TransportEvents {
  message(message: TransportMessage): void
  frame?(bytes: Uint8Array, arrival: ArrivalStats | undefined): void
  webRtcFailed?(): void
  dropped?(fault: DecodeFailure): void
  ended(why: DisconnectReason, detail?: EndDetail, closed?: ClosedMessage): void
}

/** An app on HTTPS must not use a node on plain HTTP. */
export const mayConnectTo = (nodeUrl: string, appUrl: string): boolean =>
  nodeUrl.startsWith('https:') || !appUrl.startsWith('https:')

/** One WebSocket to a server and the media channel that is signalled over it. They end together. */
export class ServerTransport {
  readonly #network: Network
  readonly #events: TransportEvents
  readonly #socket: ReturnType<Network['openSocket']>
  readonly #appUrl: string
  #media: MediaChannel | undefined
  #relay: Relay | undefined
  #lanes = 1
  #answered = false
  #awaitsSocket = false

  constructor(network: Network, appUrl: string, events: TransportEvents, nodeUrl?: string) {
    this.#network = network
    this.#events = events
    this.#appUrl = appUrl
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
    this.#media ??= this.#network.openMedia({
      offered: (lane, fingerprint) => this.send({ type: 'media-offer', lane, fingerprint }),
      relay: () => this.#relay,
      received: (bytes, arrival) => this.#events.frame?.(bytes, arrival),
      failed: () => this.#events.webRtcFailed?.(),
    })
  }

  renewLanes(): void {
    this.#lanes = 1
    this.#media?.renew()
  }

  requestMediaSocket(): void {
    this.#awaitsSocket = true
    this.send({ type: 'media-socket-request' })
  }

  closeMediaSocket(): void {
    this.#awaitsSocket = false
    this.#media?.setSocket(undefined)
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
    this.#media?.close()
    this.#media = undefined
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
    else if (message.type === 'media-socket') this.#openMediaSocket(message)
    else if (message.type !== 'relay') this.#events.message(message)
  }

  #openMediaSocket({ token, url }: OfType<ServerMessage, 'media-socket'>): void {
    const mixerUrl = url && mayConnectTo(url, this.#appUrl) ? url : this.#socket.mixerUrl
    if (this.#awaitsSocket && mixerUrl)
      this.#media?.setSocket({ url: socketUrl(MEDIA_SOCKET_PATH, mixerUrl), token })
    this.#awaitsSocket = false
  }

  #end(why: DisconnectReason, detail?: EndDetail, closed?: ClosedMessage): void {
    this.close()
    this.#events.ended(why, detail, closed)
  }
}

function explainVersion(serverVersion: number): string {
  return serverVersion > PROTOCOL_VERSION
    ? t(
        'The server runs a newer version of Sotto than this app or program. Reload the page, or update Sotto on this side.',
      )
    : t(
        'The server runs an older version of Sotto than this app or program. Ask its operator to update Sotto there.',
      )
}
