import { suiteOf } from '@sotto/he-wasm'
import type { ClientMessage, DecodeFailure, Frame, Settings } from '@sotto/protocol'
import { ConnectionMonitor } from './connection-monitor.ts'
import { demultiplex, type SideStreamFormat, type StreamTiming } from './demultiplex.ts'
import { type DisconnectReason, type EndDetail, type Ending, endingFor, needsSignature } from './ending.ts'
import type { ArrivalStats, NetworkPlatform } from './network.ts'
import { ReconnectPolicy } from './reconnect-policy.ts'
import {
  type ClosedMessage,
  mayConnectTo,
  ServerTransport,
  type TransportEvents,
  type TransportMessage,
} from './server-transport.ts'

/** The connection counts as lost when the socket or the media channel has been silent for this long. */
const SILENCE_MS = 10_000
/** If there is another node to go to, it is enough that both have been silent for this long. */
const SILENT_NODE_MS = 2500
const CHECK_MS = 1000

export type SessionMessage = Exclude<
  TransportMessage,
  { type: 'media-lost' | 'media-route' | 'draining' | 'nodes' }
>

export interface ServerConnectionEvents {
  /** `transport` identifies the connection that it came on, which may be gone by the time it is handled. */
  message(message: SessionMessage, transport: ServerTransport): void
  frame(frame: Frame, side: boolean): void
  dropped(fault: DecodeFailure): void
  /** Time to look at the connection's state again: when it changes, and about once a second besides. */
  recheck(): void
  interrupted(): void
  verifyClose(closed: ClosedMessage): boolean
  ended(ending: Ending, closed: ClosedMessage | undefined): void
}

/** Keeps a client connected to its server. It notices a dead `ServerTransport`, and opens another. */
export class ServerConnection {
  transport: ServerTransport | undefined
  draining = false
  cutOff = false
  readonly monitor = new ConnectionMonitor()
  readonly #platform: NetworkPlatform
  readonly #appUrl: string
  readonly #events: ServerConnectionEvents
  readonly #reconnect: ReconnectPolicy
  #media: { settings: Settings; downSizes: readonly number[]; sideFormat?: SideStreamFormat } | undefined
  /** When the socket and the media channel last brought something, and what a timeout of each would mean. */
  #timeouts: Partial<Record<'socket' | 'media', { at: number; failure: DisconnectReason }>> = {}
  #cancelTimer = (): void => {}

  constructor(platform: NetworkPlatform, appUrl: string, events: ServerConnectionEvents, keepTrying = false) {
    this.#reconnect = new ReconnectPolicy(keepTrying)
    this.#platform = platform
    this.#appUrl = appUrl
    this.#events = events
    this.#open()
  }

  send(message: ClientMessage): void {
    this.transport?.send(message)
  }

  /** Opens the media channel, unless there is one. */
  openMedia(settings: Settings, sideFormat?: SideStreamFormat): void {
    if (!this.transport || this.transport.hasMedia) return
    this.#media = { settings, downSizes: suiteOf(settings).downSizes, sideFormat }
    this.monitor.startChannel(this.#timing)
    this.monitor.fallback.start(this.#platform.now())
    this.transport.openMedia()
    this.#resetTimeout('media', 'media-failed')
    this.#chooseRoute(this.transport)
  }

  restart(): void {
    this.#disconnect('lost')
  }

  close(): void {
    this.#cancelTimer()
    this.transport?.close()
    this.transport = undefined
  }

  get #timing(): StreamTiming {
    const { settings, sideFormat } = this.#media!
    return settings.switchboard && sideFormat ? sideFormat : settings
  }

  #open(): void {
    const events: TransportEvents = {
      message: (message) => this.#handleMessage(transport, message),
      frame: (bytes, arrival) => this.#handleFrame(transport, bytes, arrival),
      webRtcFailed: () => {
        this.monitor.fallback.handleFailure()
        this.#chooseRoute(transport)
      },
      dropped: (fault) => this.#events.dropped(fault),
      ended: (why, detail, closed) => this.#handleEnd(why, detail, closed),
    }
    const transport = new ServerTransport(this.#platform.network, this.#appUrl, events, this.#reconnect.node)
    this.transport = transport
    this.draining = this.cutOff = false
    this.#timeouts = {}
    this.#resetTimeout('socket', 'unreachable')
    this.#scheduleCheck()
  }

  #handleMessage(transport: ServerTransport, message: TransportMessage): void {
    this.#resetTimeout('socket', 'lost')
    switch (message.type) {
      case 'media-lost':
        return this.#renewLanes(transport)
      case 'media-route':
        this.monitor.iceProtocol = message.protocol
        return
      case 'nodes':
        this.#reconnect.addNodes(message.urls.filter((url) => mayConnectTo(url, this.#appUrl)))
        this.cutOff = message.cutOff
        return this.#events.recheck()
      case 'draining':
        this.draining = true
        return this.#events.recheck()
      case 'seated':
        this.#reconnect.handleSeated()
        return this.#events.message(message, transport)
      case 'mask-piece-ack':
        this.monitor.handleUpload(this.#platform.now())
        return this.#events.message(message, transport)
      case 'heartbeat':
        this.#reconnect.handleHeartbeat()
        if (this.monitor.isStuck(this.#platform.now())) this.#renewLanes(transport)
        this.#chooseRoute(transport)
        return this.#events.message(message, transport)
      default:
        return this.#events.message(message, transport)
    }
  }

  #handleFrame(transport: ServerTransport, bytes: Uint8Array, arrival: ArrivalStats | undefined): void {
    const { settings, downSizes, sideFormat } = this.#media!
    const decoded = demultiplex(bytes, downSizes, sideFormat)
    if (typeof decoded === 'string') return this.#events.dropped(decoded)
    const { frame, side } = decoded
    if (side) this.#events.frame(frame, true)
    // The connection is judged by one stream: the mix, or the side stream in a switchboard, which has no mix.
    if (side && !settings.switchboard) return this.monitor.countTraffic(bytes.length, arrival)
    this.#reconnect.handleAudio()
    this.#resetTimeout('media', 'lost')
    this.monitor.observe(frame, bytes.length, arrival, this.#platform.now() - (arrival?.ageMs ?? 0))
    transport.setLanes(this.monitor.lanesWanted)
    if (!side) this.#events.frame(frame, false)
  }

  #renewLanes(transport: ServerTransport): void {
    if (!transport.hasMedia) return
    this.monitor.startChannel(this.#timing)
    transport.renewLanes()
    this.#resetTimeout('media', 'media-failed')
  }

  #chooseRoute(transport: ServerTransport): void {
    const step = transport.hasMedia && this.monitor.fallback.nextStep(this.#platform.now())
    if (step === 'open-socket') transport.requestMediaSocket()
    else if (step === 'close-socket') transport.closeMediaSocket()
    else if (step === 'retry-webrtc') this.#renewLanes(transport)
  }

  #resetTimeout(part: 'socket' | 'media', failure: DisconnectReason): void {
    this.#timeouts[part] = { at: this.#platform.now(), failure }
  }

  #scheduleCheck(): void {
    this.#cancelTimer = this.#platform.after(CHECK_MS, () => {
      const now = this.#platform.now()
      const parts = Object.values(this.#timeouts)
      if (this.#reconnect.otherNodes.length > 0 && parts.every(({ at }) => now - at > SILENT_NODE_MS))
        return this.#disconnect('unreachable')
      const silent = parts.find(({ at }) => now - at > SILENCE_MS)
      if (silent) return this.#disconnect(silent.failure)
      this.#scheduleCheck()
      this.#events.recheck()
    })
  }

  #handleEnd(why: DisconnectReason, detail: EndDetail | undefined, closed: ClosedMessage | undefined): void {
    if (!closed || !needsSignature(why) || this.#events.verifyClose(closed))
      return this.#disconnect(why, detail, closed)
    // The server claims a leader's decision that no leader has signed, so this counts as a lost connection.
    this.#reconnect.handleUnsignedClose()
    this.#disconnect('lost')
  }

  #disconnect(why: DisconnectReason, detail?: EndDetail, closed?: ClosedMessage): void {
    this.close()
    const delay = this.#reconnect.delayAfter(why)
    if (delay === undefined) return this.#events.ended(endingFor(why, detail), closed)
    this.#cancelTimer = this.#platform.after(delay, () => this.#open())
    this.#events.interrupted()
  }
}
