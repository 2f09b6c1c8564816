import { suiteOf } from '@sotto/he-wasm'
import { type ClientMessage, type DecodeFailure, type Frame, type Settings } from '@sotto/protocol'
import { type EndDetail, type Ending, endingFor, type DisconnectReason, needsSignature } from './ending.ts'
import { demultiplex, type SideStreamFormat } from './demultiplex.ts'
import { NodeFailover } from './node-failover.ts'
import { type ClosedMessage, ServerTransport, type TransportMessage } from './server-transport.ts'
import { ConnectionMonitor } from './connection-monitor.ts'
import type { ArrivalStats, NetworkPlatform } from './network.ts'
import { ReconnectPolicy } from './reconnect-policy.ts'

/** With no word from the server for this long, the link counts as lost. */
const SILENCE_MS = 10_000
/** Where there is another node to go to, less will do, if neither socket nor channel brings anything. */
const SILENT_NODE_MS = 2500
const WATCH_MS = 1000
/** Another node may do better. A link that was `lost` first tries the same one, where a leader keeps its session. */
const OF_ONE_NODE: readonly DisconnectReason[] = ['unreachable', 'shutdown', 'busy', 'media-failed']
const HOP_MS = 50

export type SessionMessage = Exclude<
  TransportMessage,
  { type: 'media-lost' | 'media-route' | 'draining' | 'nodes' }
>

export interface ServerConnectionEvents {
  /** `link` stays the same for all messages of one connection. */
  message(message: SessionMessage, link: ServerTransport): void
  /** `side` is true for a frame of the side stream, and false for one of the mix. */
  frame(frame: Frame, side: boolean): void
  dropped(fault: DecodeFailure): void
  /** About once a second, or less often in a hidden tab. */
  poll(): void
  /** The link is gone, and another will be tried. */
  interrupted(): void
  /** Whether a leader has signed what the server gives as a leader's decision. */
  verifyClose(closed: ClosedMessage): boolean
  ended(ending: Ending, closed: ClosedMessage | undefined): void
}

/** Keeps a link to the server up: it notices one that has died, and opens another. */
export class ServerConnection {
  transport: ServerTransport | undefined
  /** The server has said that it is about to stop. */
  draining = false
  /** This node has lost touch with the rest of its cluster. */
  cutOff = false
  readonly monitor = new ConnectionMonitor()
  readonly #platform: NetworkPlatform
  readonly #appUrl: string
  readonly #events: ServerConnectionEvents
  readonly #reconnect = new ReconnectPolicy()
  readonly #failover: NodeFailover
  #format: { settings: Settings; downBytes: number; sideFormat?: SideStreamFormat } | undefined
  /** When the socket and the channel were last heard from, and what it would mean if they fell silent. */
  #watched: Partial<Record<'socket' | 'media', { at: number; failure: DisconnectReason }>> = {}
  #cancelTimer = (): void => {}

  constructor(platform: NetworkPlatform, appUrl: string, events: ServerConnectionEvents) {
    this.#platform = platform
    this.#appUrl = appUrl
    this.#events = events
    this.#failover = new NodeFailover(appUrl)
    this.#open()
  }

  send(message: ClientMessage): void {
    this.transport?.send(message)
  }

  /** It does nothing if the link has a channel. */
  openMedia(settings: Settings, sideFormat?: SideStreamFormat): void {
    if (!this.transport || this.transport.hasMedia) return
    this.#format = { settings, downBytes: suiteOf(settings).downBytes, sideFormat }
    this.monitor.startChannel(settings.switchboard && sideFormat ? sideFormat : settings)
    this.transport.openMedia()
    this.#heard('media', 'media-failed')
  }

  /** Gives up the link, and comes in again. */
  restart(): void {
    this.#lose('lost')
  }

  close(): void {
    this.#cancelTimer()
    this.transport?.close()
    this.transport = undefined
  }

  #open(): void {
    const link = new ServerTransport(
      this.#platform.network,
      this.#appUrl,
      {
        message: (message) => {
          this.#heard('socket', 'lost')
          if (message.type === 'heartbeat') this.#reconnect.handleSeated()
          if (message.type === 'heartbeat' && this.monitor.isStuck(this.#platform.now()))
            this.#renewMedia(link)
          if (message.type === 'media-lost') this.#renewMedia(link)
          else if (message.type === 'nodes') this.#noteNodes(message)
          else if (message.type === 'draining') this.#noteDraining()
          else if (message.type === 'media-route') this.monitor.transport = message.protocol
          else this.#events.message(message, link)
        },
        frame: (bytes, arrival) => this.#takeFrame(link, bytes, arrival),
        dropped: (fault) => this.#events.dropped(fault),
        ended: (why, detail, closed) => this.#takeEnd(why, detail, closed),
      },
      this.#failover.current,
    )
    this.transport = link
    this.draining = this.cutOff = false
    this.#watched = {}
    this.#heard('socket', 'unreachable')
    this.#watch()
  }

  #takeFrame(link: ServerTransport, bytes: Uint8Array, arrival: ArrivalStats | undefined): void {
    const { settings, downBytes, sideFormat } = this.#format!
    const decoded = demultiplex(bytes, downBytes, sideFormat)
    if (typeof decoded === 'string') return this.#events.dropped(decoded)
    const { frame, side } = decoded
    if (side) this.#events.frame(frame, true)
    // The connection is judged by one stream: the mix, or the side stream in a switchboard, which has no mix.
    if (side && !settings.switchboard) return this.monitor.countTraffic(bytes.length, arrival)
    this.#reconnect.handleAudio()
    this.#failover.handleConnected()
    this.#heard('media', 'lost')
    this.monitor.observe(frame, bytes.length, arrival, this.#platform.now())
    link.setLanes(this.monitor.lanesWanted)
    if (!side) this.#events.frame(frame, false)
  }

  #noteNodes({ urls, cutOff }: Extract<TransportMessage, { type: 'nodes' }>): void {
    this.#failover.addNodes(urls)
    this.cutOff = cutOff
    this.#events.poll()
  }

  #noteDraining(): void {
    this.draining = true
    this.#events.poll()
  }

  #renewMedia(link: ServerTransport): void {
    if (!link.hasMedia) return
    link.closeMedia()
    this.openMedia(this.#format!.settings, this.#format!.sideFormat)
  }

  #heard(part: 'socket' | 'media', failure: DisconnectReason): void {
    this.#watched[part] = { at: this.#platform.now(), failure }
  }

  #watch(): void {
    this.#cancelTimer = this.#platform.after(WATCH_MS, () => {
      const parts = Object.values(this.#watched)
      const silentFor =
        (ms: number) =>
        ({ at }: { at: number }) =>
          this.#platform.now() - at > ms
      if (this.#failover.hasOthers && parts.every(silentFor(SILENT_NODE_MS))) return this.#lose('unreachable')
      const silent = parts.find(silentFor(SILENCE_MS))
      if (silent) return this.#lose(silent.failure)
      this.#watch()
      this.#events.poll()
    })
  }

  #takeEnd(why: DisconnectReason, detail: EndDetail | undefined, closed: ClosedMessage | undefined): void {
    if (!closed || !needsSignature(why) || this.#events.verifyClose(closed))
      return this.#lose(why, detail, closed)
    this.#reconnect.handleUnsignedClose()
    this.#lose('lost')
  }

  #lose(why: DisconnectReason, detail?: EndDetail, closed?: ClosedMessage): void {
    this.close()
    const delay =
      OF_ONE_NODE.includes(why) && this.#failover.tryNext() ? HOP_MS : this.#reconnect.delayAfter(why)
    if (delay === undefined) return this.#events.ended(endingFor(why, detail), closed)
    this.#cancelTimer = this.#platform.after(delay, () => this.#open())
    this.#events.interrupted()
  }
}
