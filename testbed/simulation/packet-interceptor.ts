import type { Channel, ChannelEvents, MediaChannel, Network } from '@sotto/client'
import type { Packet } from './simulated-network.ts'

export interface PacketInterceptorOptions {
  network: Network
  /** Receives every packet, in both directions. A packet goes no further unless it is given to `pass`. */
  intercept(packet: Packet): void
  /** Runs a piece of the client's code, as its tab. */
  enter(work: () => void): void
}

type Ends = Partial<Record<Packet['channel'], { pipe: Channel; events: Pick<ChannelEvents, 'received'> }>>

/** Sits between a client and its network, where it can delay a packet or deliver one that nobody sent. */
export class PacketInterceptor implements Network {
  readonly #options: PacketInterceptorOptions
  readonly #ends: Ends = {}

  constructor(options: PacketInterceptorOptions) {
    this.#options = options
  }

  /** Delivers a packet over the current connection, if there is one. */
  pass({ direction, channel, bytes }: Packet): void {
    const end = this.#ends[channel]
    if (direction === 'up') end?.pipe.send(bytes as Uint8Array<ArrayBuffer>)
    else if (end) this.#options.enter(() => this.#ends[channel] === end && end.events.received(bytes))
  }

  openSocket(appUrl: string, events: ChannelEvents, nodeUrl?: string): Channel {
    const pipe = this.#options.network.openSocket(appUrl, this.#listen('socket', events), nodeUrl)
    return this.#hold('socket', pipe, events)
  }

  openMedia(events: Parameters<Network['openMedia']>[0]): MediaChannel {
    const pipe = this.#options.network.openMedia({
      received: (bytes) => this.#options.intercept({ direction: 'down', channel: 'media', bytes }),
      failed: () => this.#options.enter(() => events.failed()),
      offered: (...offer) => this.#options.enter(() => events.offered(...offer)),
    })
    return { ...pipe, ...this.#hold('media', pipe, events) }
  }

  #listen(channel: Packet['channel'], events: ChannelEvents): ChannelEvents {
    return {
      received: (bytes) => this.#options.intercept({ direction: 'down', channel, bytes }),
      closed: () => this.#options.enter(() => this.#ends[channel]?.events === events && events.closed()),
    }
  }

  #hold(channel: Packet['channel'], pipe: Channel, events: Pick<ChannelEvents, 'received'>): Channel {
    const end = (this.#ends[channel] = { pipe, events })
    return {
      send: (bytes) =>
        this.#ends[channel] === end && this.#options.intercept({ direction: 'up', channel, bytes }),
      close: () => {
        if (this.#ends[channel] === end) this.#ends[channel] = undefined
        pipe.close()
      },
    }
  }
}
