import { suiteOf } from '@sotto/he-wasm'
import {
  type ClientMessage,
  decodeFrame,
  decodeLineFrame,
  type DecodeFailure,
  type Frame,
  isLineFrame,
  type Settings,
} from '@sotto/protocol'
import { type EndDetail, type Ending, endingFor, type LinkEnd, needsSignature } from '../transport/ending.ts'
import type { Platform } from '../platform.ts'
import { Itinerary } from './itinerary.ts'
import { type Closed, Link, type LinkMessage } from './link.ts'
import { MediaWatch } from './media-watch.ts'
import type { Arrival } from './network.ts'
import { Retries } from './reconnect.ts'

/** With no word from the server for this long, the link counts as lost. */
const SILENCE_MS = 10_000
/** Where there is another node to go to, less will do, if neither socket nor channel brings anything. */
const SILENT_NODE_MS = 2500
const WATCH_MS = 1000
/** Another node may do better. A link that was `lost` first tries the same one, where a leader keeps its session. */
const OF_ONE_NODE: readonly LinkEnd[] = ['unreachable', 'shutdown', 'busy', 'media-failed']
const HOP_MS = 50

export type SessionMessage = Exclude<
  LinkMessage,
  { type: 'media-lost' | 'media-route' | 'draining' | 'nodes' }
>

export interface ConnectionEvents {
  /** `link` stays the same for all messages of one connection. */
  message(message: SessionMessage, link: Link): void
  frame(frame: Frame): void
  lineFrame(frame: Frame): void
  dropped(fault: DecodeFailure): void
  /** About once a second, or less often in a hidden tab. */
  pulse(): void
  /** The link is gone, and another will be tried. */
  interrupted(): void
  /** Whether a leader has signed what the server gives as a leader's decision. */
  believes(closed: Closed): boolean
  ended(ending: Ending, closed: Closed | undefined): void
}

/** Keeps a link to the server up: it notices one that has died, and opens another. */
export class Connection {
  link: Link | undefined
  /** The server has said that it is about to stop. */
  draining = false
  /** This node has lost touch with the rest of its cluster. */
  cutOff = false
  readonly media = new MediaWatch()
  readonly #platform: Platform
  readonly #appUrl: string
  readonly #events: ConnectionEvents
  readonly #retries = new Retries()
  readonly #itinerary: Itinerary
  #format: { settings: Settings; downBytes: number } | undefined
  /** When the socket and the channel were last heard from, and what it would mean if they fell silent. */
  #watched: Partial<Record<'socket' | 'media', { at: number; failure: LinkEnd }>> = {}
  #cancelTimer = (): void => {}

  constructor(platform: Platform, appUrl: string, events: ConnectionEvents) {
    this.#platform = platform
    this.#appUrl = appUrl
    this.#events = events
    this.#itinerary = new Itinerary(appUrl)
    this.#open()
  }

  send(message: ClientMessage): void {
    this.link?.send(message)
  }

  /** It does nothing if the link has a channel. */
  openMedia(settings: Settings): void {
    if (!this.link || this.link.hasMedia) return
    this.#format = { settings, downBytes: suiteOf(settings).downBytes }
    this.media.begin(settings)
    this.link.openMedia()
    this.#heard('media', 'media-failed')
  }

  /** Gives up the link, and comes in again. */
  restart(): void {
    this.#lose('lost')
  }

  close(): void {
    this.#cancelTimer()
    this.link?.close()
    this.link = undefined
  }

  #open(): void {
    const link = new Link(
      this.#platform.network,
      this.#appUrl,
      {
        message: (message) => {
          this.#heard('socket', 'lost')
          if (message.type === 'heartbeat') this.#retries.seated()
          if (message.type === 'heartbeat' && this.media.isStuck(this.#platform.now())) this.#renewMedia(link)
          if (message.type === 'media-lost') this.#renewMedia(link)
          else if (message.type === 'nodes') this.#noteNodes(message)
          else if (message.type === 'draining') this.#noteDraining()
          else if (message.type === 'media-route') this.media.transport = message.protocol
          else this.#events.message(message, link)
        },
        frame: (bytes, arrival) => this.#takeFrame(link, bytes, arrival),
        dropped: (fault) => this.#events.dropped(fault),
        ended: (why, detail, closed) => this.#takeEnd(why, detail, closed),
      },
      this.#itinerary.current,
    )
    this.link = link
    this.draining = this.cutOff = false
    this.#watched = {}
    this.#heard('socket', 'unreachable')
    this.#watch()
  }

  #takeFrame(link: Link, bytes: Uint8Array, arrival: Arrival | undefined): void {
    const { settings, downBytes } = this.#format!
    const ofLine = isLineFrame(bytes)
    const frame = ofLine ? decodeLineFrame(bytes) : decodeFrame(bytes, downBytes)
    if (typeof frame === 'string') return this.#events.dropped(frame)
    if (ofLine) this.#events.lineFrame(frame)
    // A link is judged by one stream of frames: the common room's, if there is one.
    if (ofLine && !settings.switchboard) return this.media.count(bytes.length, arrival)
    this.#retries.heardSound()
    this.#itinerary.arrived()
    this.#heard('media', 'lost')
    this.media.see(frame, bytes.length, arrival, this.#platform.now())
    link.setLanes(this.media.lanesWanted)
    if (!ofLine) this.#events.frame(frame)
  }

  #noteNodes({ urls, cutOff }: Extract<LinkMessage, { type: 'nodes' }>): void {
    this.#itinerary.learn(urls)
    this.cutOff = cutOff
    this.#events.pulse()
  }

  #noteDraining(): void {
    this.draining = true
    this.#events.pulse()
  }

  #renewMedia(link: Link): void {
    if (!link.hasMedia) return
    link.closeMedia()
    this.openMedia(this.#format!.settings)
  }

  #heard(part: 'socket' | 'media', failure: LinkEnd): void {
    this.#watched[part] = { at: this.#platform.now(), failure }
  }

  #watch(): void {
    this.#cancelTimer = this.#platform.after(WATCH_MS, () => {
      const parts = Object.values(this.#watched)
      const silentFor =
        (ms: number) =>
        ({ at }: { at: number }) =>
          this.#platform.now() - at > ms
      if (this.#itinerary.hasOthers && parts.every(silentFor(SILENT_NODE_MS)))
        return this.#lose('unreachable')
      const silent = parts.find(silentFor(SILENCE_MS))
      if (silent) return this.#lose(silent.failure)
      this.#watch()
      this.#events.pulse()
    })
  }

  #takeEnd(why: LinkEnd, detail: EndDetail | undefined, closed: Closed | undefined): void {
    if (!closed || !needsSignature(why) || this.#events.believes(closed))
      return this.#lose(why, detail, closed)
    this.#retries.disbelieved()
    this.#lose('lost')
  }

  #lose(why: LinkEnd, detail?: EndDetail, closed?: Closed): void {
    this.close()
    const delay =
      OF_ONE_NODE.includes(why) && this.#itinerary.moveOn() ? HOP_MS : this.#retries.delayAfter(why)
    if (delay === undefined) return this.#events.ended(endingFor(why, detail), closed)
    this.#cancelTimer = this.#platform.after(delay, () => this.#open())
    this.#events.interrupted()
  }
}
