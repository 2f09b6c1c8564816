import { suiteOf } from '@sotto/he-wasm'
import { type ClientMessage, decodeFrame, type Fault, type Frame, type Settings } from '@sotto/protocol'
import { type EndDetail, type Ending, endingFor, type LinkEnd } from '../ending.ts'
import type { Platform } from '../platform.ts'
import { Link, type LinkMessage } from './link.ts'
import { MediaWatch } from './media-watch.ts'
import type { Arrival } from './network.ts'
import { Retries } from './reconnect.ts'

/** With no word from the server for this long, the link counts as lost. */
const SILENCE_MS = 10_000
const WATCH_MS = 1000

export type SessionMessage = Exclude<LinkMessage, { type: 'media-lost' | 'route' | 'draining' }>

export interface ConnectionEvents {
  /** `link` stays the same for all messages of one connection. */
  message(message: SessionMessage, link: Link): void
  frame(frame: Frame): void
  dropped(fault: Fault): void
  /** About once a second, or less often in a hidden tab. */
  pulse(): void
  /** The link is gone, and another will be tried. */
  interrupted(): void
  ended(ending: Ending): void
}

/** Keeps a link to the server up: it notices one that has died, and opens another. */
export class Connection {
  link: Link | undefined
  /** The server has said that it is about to stop. */
  draining = false
  readonly media = new MediaWatch()
  readonly #platform: Platform
  readonly #appUrl: string
  readonly #events: ConnectionEvents
  readonly #retries = new Retries()
  #format: { settings: Settings; downBytes: number } | undefined
  /** When the socket and the channel were last heard from, and what it would mean if they fell silent. */
  #watched: Partial<Record<'socket' | 'media', { at: number; failure: LinkEnd }>> = {}
  #cancelTimer = (): void => {}

  constructor(platform: Platform, appUrl: string, events: ConnectionEvents) {
    this.#platform = platform
    this.#appUrl = appUrl
    this.#events = events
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
    const link = new Link(this.#platform.network, this.#appUrl, {
      message: (message) => {
        this.#heard('socket', 'lost')
        if (message.type === 'beat') this.#retries.seated()
        if (message.type === 'beat' && this.media.isStuck(this.#platform.now())) this.#renewMedia(link)
        if (message.type === 'media-lost') this.#renewMedia(link)
        else if (message.type === 'draining') this.#noteDraining()
        else if (message.type === 'route') this.media.transport = message.protocol
        else this.#events.message(message, link)
      },
      frame: (bytes, arrival) => this.#takeFrame(link, bytes, arrival),
      dropped: (fault) => this.#events.dropped(fault),
      ended: (why, detail) => this.#lose(why, detail),
    })
    this.link = link
    this.draining = false
    this.#watched = {}
    this.#heard('socket', 'unreachable')
    this.#watch()
  }

  #takeFrame(link: Link, bytes: Uint8Array, arrival: Arrival | undefined): void {
    const frame = decodeFrame(bytes, this.#format!.downBytes)
    if (typeof frame === 'string') return this.#events.dropped(frame)
    this.#retries.heardSound()
    this.#heard('media', 'lost')
    this.media.see(frame, bytes.length, arrival, this.#platform.now())
    link.setLanes(this.media.lanesWanted)
    this.#events.frame(frame)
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
      const silent = Object.values(this.#watched).find(({ at }) => this.#platform.now() - at > SILENCE_MS)
      if (silent) return this.#lose(silent.failure)
      this.#watch()
      this.#events.pulse()
    })
  }

  #lose(why: LinkEnd, detail?: EndDetail): void {
    this.close()
    const delay = this.#retries.delayAfter(why)
    if (delay === undefined) return this.#events.ended(endingFor(why, detail))
    this.#cancelTimer = this.#platform.after(delay, () => this.#open())
    this.#events.interrupted()
  }
}
