import type { Channel, ChannelEvents, MediaChannel, Network } from '@sotto/client'
import { encodeMessage } from '@sotto/protocol'
import type { ClientEvents, Hub } from '@sotto/sfu-mixer/core'
import type { VirtualScheduler } from './virtual-scheduler.ts'

const FINGERPRINT = { algorithm: 'sha-256', value: Array(32).fill('00').join(':') } as const
const MEDIA_ANSWER = encodeMessage({
  type: 'media-answer',
  lane: 0,
  iceUser: 'a',
  icePassword: 'b',
  fingerprint: FINGERPRINT,
  candidates: [],
})

export interface Packet {
  direction: 'up' | 'down'
  channel: 'socket' | 'media'
  bytes: Uint8Array
}

export interface SimulatedNetworkOptions {
  scheduler: VirtualScheduler
  hub(nodeUrl: string | undefined): Hub | undefined
  /** Sees each packet at the server's end. */
  observe(packet: Packet): void
  /** Waits until the client has handled what it received. */
  settle(): Promise<void>
}

interface OpenConnection {
  connection: ClientEvents
  socket?: ChannelEvents
  media?: Pick<ChannelEvents, 'received'>
  severed: boolean
}

/** One client's connection to the simulated server, with a delay, a limited uplink, and ways to break it. */
export class SimulatedNetwork implements Network {
  address = '192.0.2.1'
  delayMs = 10
  /** While this is set, no connection can be made. */
  offline = false
  /** The total time for which the server has asked to stop reading. The simulation only counts it. */
  pausedMs = 0
  /** Messages and frames share one queue on the way up, as in a home router. */
  uplinkMbits = Infinity
  /** Decides what arrives instead of a packet, to play packet loss, a cheating server or a bad client. */
  tamper = (packet: Packet): Uint8Array[] => [packet.bytes]
  /** The real time that the client has spent on what it received. */
  busyMs = 0
  /** The hub that the client last connected to. */
  hub: Hub | undefined
  readonly #options: SimulatedNetworkOptions
  #uplinkFreeAt = 0
  #stalledUntil = 0
  #open: OpenConnection | undefined

  constructor(options: SimulatedNetworkOptions) {
    this.#options = options
  }

  openSocket(_: string, events: ChannelEvents, nodeUrl?: string): Channel {
    const { scheduler } = this.#options
    const hub = this.offline ? undefined : this.#options.hub(nodeUrl)
    if (!hub) return { send() {}, close: scheduler.after(this.delayMs, () => events.closed()) }

    const down = (channel: Packet['channel'], bytes: Uint8Array): void => {
      const packet = { direction: 'down', channel, bytes: bytes.slice() } as const
      this.#options.observe(packet)
      for (const arriving of this.tamper(packet)) {
        const heldMs = Math.max(0, this.#stalledUntil - scheduler.now)
        if (heldMs > 0 && channel === 'media') continue
        scheduler.after(heldMs + this.delayMs, async () => {
          const start = performance.now()
          if (!open.severed) open[channel]?.received(arriving)
          if (channel === 'socket') await this.#options.settle()
          this.busyMs += performance.now() - start
        })
      }
    }
    const client = {
      address: this.address,
      network: this.address,
      send: (bytes: Uint8Array) => down('socket', bytes),
      sendFrame: (bytes: Uint8Array) => down('media', bytes),
      openMedia: () => down('socket', MEDIA_ANSWER),
      useOneLane() {},
      offerMediaSocket() {},
      pause: (ms: number) => void (this.pausedMs += ms),
      close: () => void scheduler.after(this.delayMs, () => open.socket?.closed()),
    }
    const connection = hub.connect(client, scheduler.now)
    const open: OpenConnection = { connection, socket: events, severed: false }
    this.#open = open
    this.hub = hub
    return {
      send: (bytes) => open.socket && this.inject('socket', bytes),
      close: () => {
        open.socket = undefined
        scheduler.at(Math.max(scheduler.now, this.#uplinkFreeAt) + this.delayMs, () => connection.close())
      },
    }
  }

  openMedia(events: Parameters<Network['openMedia']>[0]): MediaChannel {
    const open = this.#open!
    open.media = events
    const offer = (): void => void this.#options.scheduler.after(0, () => events.offered(0, FINGERPRINT))
    offer()
    return {
      renew: offer,
      setSocket() {},
      answer() {},
      // There is no congestion control here, so more lanes would change nothing.
      setLanes() {},
      send: (bytes) => open.media && this.inject('media', bytes),
      close: () => (open.media = undefined),
    }
  }

  /** Sends bytes to the server over the client's current connection. */
  inject(channel: Packet['channel'], bytes: Uint8Array): void {
    const { scheduler } = this.#options
    const open = this.#open!
    for (const arriving of this.tamper({ direction: 'up', channel, bytes })) {
      if (scheduler.now < this.#stalledUntil && channel === 'media') continue
      this.#uplinkFreeAt =
        Math.max(this.#uplinkFreeAt, this.#stalledUntil, scheduler.now) +
        (arriving.length * 8) / this.uplinkMbits / 1000
      scheduler.at(this.#uplinkFreeAt + this.delayMs, () => {
        if (open.severed) return
        this.#options.observe({ direction: 'up', channel, bytes: arriving })
        if (channel === 'socket') open.connection.receive(arriving, scheduler.now)
        else open.connection.receiveFrame(arriving, scheduler.now)
      })
    }
  }

  /** An outage: frames are lost, and messages wait until it ends, as they would over TCP. */
  stall(ms: number): void {
    this.#stalledUntil = this.#options.scheduler.now + ms
  }

  /** Closes the client's end without telling the server, as when the server's process has died. */
  reset(): void {
    const open = this.#open!
    open.severed = true
    this.#options.scheduler.after(this.delayMs, () => open.socket?.closed())
  }

  /** Breaks the connection, and loses all packets in flight. */
  cut(): void {
    if (!this.#open) return
    this.#open.severed = true
    this.#open.connection.close()
  }
}
