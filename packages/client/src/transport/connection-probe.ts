import { suiteOf } from '@sotto/he-wasm'
import {
  decodeFrame,
  encodeFrame,
  FRAME_HEADER_BYTES,
  lanesFor,
  lanesHelp,
  type Settings,
} from '@sotto/protocol'
import type { MediaRoute, NetworkPlatform } from './network.ts'
import { ServerTransport } from './server-transport.ts'

/** WebRTC gets this long, and then the media socket does. */
const CONNECT_MS = 4000
const TRIAL_MS = 1500
/** Extra lanes get this long to open before the second trial. */
const WARM_UP_MS = 2500
/** An answer that takes this much longer than the quickest would be too late to play. */
const GRACE_MS = 120
const GOOD_SHARE = 0.94
const FAR_MS = 350

/**
 * `lossy` keeps up only with extra lanes, `slow` not even then, and `far` has a long round trip. `blocked`
 * means that no frame came by any route, and `unknown` that the server did not take part.
 */
export type ProbeReport =
  | { verdict: 'good' | 'lossy' | 'slow' | 'far'; transport: MediaRoute | undefined; roundTripMs: number }
  | { verdict: 'blocked' | 'unknown' }

/** Tests the network before joining, with frames of a meeting's size and rate. It names no meeting. */
export class ConnectionProbe {
  readonly report: Promise<ProbeReport>
  readonly #platform: NetworkPlatform
  readonly #settings: Settings
  readonly #transport: ServerTransport
  readonly #sentAt: number[] = []
  readonly #roundTrips = new Map<number, number>()
  #protocol: MediaRoute | undefined
  #ended = false
  #webRtcFailed = false
  #gotHello = false

  constructor(platform: NetworkPlatform, appUrl: string, settings: Settings) {
    this.#platform = platform
    this.#settings = settings
    this.#transport = new ServerTransport(platform.network, appUrl, {
      message: (message) => {
        if (message.type === 'media-route') this.#protocol ??= message.protocol
        if (message.type !== 'hello') return
        this.#gotHello = true
        this.#transport.send({ type: 'probe', settings })
        this.#transport.openMedia()
      },
      frame: (bytes, arrival) => {
        const frame = decodeFrame(bytes, suiteOf(settings).downBytes)
        if (typeof frame === 'string' || frame.tick >= this.#sentAt.length) return
        if (arrival?.bySocket) this.#protocol = 'websocket'
        this.#roundTrips.set(frame.tick, platform.now() - this.#sentAt[frame.tick]!)
      },
      webRtcFailed: () => (this.#webRtcFailed = true),
      ended: () => (this.#ended = true),
    })
    this.report = this.#run().finally(() => this.#transport.close())
  }

  cancel(): void {
    this.#ended = true
    this.#transport.close()
  }

  async #run(): Promise<ProbeReport> {
    const isConnected = (): boolean => this.#roundTrips.size > 0
    await this.#send(CONNECT_MS, () => isConnected() || this.#webRtcFailed)
    if (!isConnected()) this.#transport.requestMediaSocket()
    await this.#send(CONNECT_MS, isConnected)
    if (!isConnected()) return { verdict: this.#gotHello && !this.#ended ? 'blocked' : 'unknown' }
    const isReliable = this.#protocol === 'tcp' || this.#protocol === 'websocket'
    let verdict: 'good' | 'lossy' | 'slow' = 'good'
    if (!(await this.#keepsUp())) {
      const frameBytes = FRAME_HEADER_BYTES + suiteOf(this.#settings).downBytes
      if (!isReliable && lanesHelp(frameBytes) && !this.#ended) this.#transport.setLanes(lanesFor(frameBytes))
      await this.#send(WARM_UP_MS)
      // TCP loses nothing, so there the first trial failed only because of slow start.
      verdict = (await this.#keepsUp()) ? (isReliable ? 'good' : 'lossy') : 'slow'
    }
    if (this.#ended) return { verdict: 'unknown' }
    const roundTripMs = Math.round(this.#quickestMs)
    return {
      verdict: verdict !== 'slow' && roundTripMs > FAR_MS ? 'far' : verdict,
      transport: this.#protocol,
      roundTripMs,
    }
  }

  get #quickestMs(): number {
    return Math.min(...this.#roundTrips.values())
  }

  async #keepsUp(): Promise<boolean> {
    const first = this.#sentAt.length
    await this.#send(TRIAL_MS)
    const counted = [...this.#sentAt.keys()].slice(first)
    const allowedMs = this.#quickestMs + GRACE_MS
    await this.#send(Math.min(TRIAL_MS, allowedMs))
    const inTime = counted.filter((tick) => (this.#roundTrips.get(tick) ?? Infinity) <= allowedMs)
    return inTime.length >= GOOD_SHARE * counted.length
  }

  async #send(ms: number, done = (): boolean => false): Promise<void> {
    const platform = this.#platform
    const body = new Uint8Array(suiteOf(this.#settings).upBytes)
    for (let due = platform.now(), end = due + ms; due < end && !this.#ended && !done();) {
      const tick = this.#sentAt.push(platform.now()) - 1
      this.#transport.sendFrame(encodeFrame({ epoch: 0, tick, sequence: 0, body }))
      // It does not catch up after a late timer, since a burst would look like loss.
      due = Math.max(due + this.#settings.batchMs, platform.now())
      await new Promise<void>((resolve) => platform.after(due - platform.now(), resolve))
    }
  }
}
