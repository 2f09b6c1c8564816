import { Dealer, type DtlsFingerprint, type Lane, type ServerMessage } from '@sotto/protocol'
import type { FrameBytes } from '../core/client.ts'
import type { Channel } from './media.ts'
import type { Berth, MediaPool } from './media-pool.ts'

export interface LaneEvents {
  received: (bytes: Uint8Array) => void
  tell: (message: ServerMessage) => void
  /** Its worker has died, and every lane with it. */
  lost: () => void
}

/** A place for one lane. Its channel comes a moment later, unless it has been closed by then. */
interface Slot {
  channel?: Channel
  inUse: boolean
}

/** One client's data channels. A lane that fails is left out: it is for the client to ask for another. */
export class ClientLanes {
  readonly #media: MediaPool
  readonly #events: LaneEvents
  readonly #slots = new Map<number, Slot>()
  readonly #dealer = new Dealer()
  #berth: Berth | undefined

  constructor(media: MediaPool, events: LaneEvents) {
    this.#media = media
    this.#events = events
  }

  async open(lane: number, fingerprint: DtlsFingerprint, frameBytes: FrameBytes): Promise<void> {
    const { received, tell, lost } = this.#events
    if (lane === 0) this.close()
    this.#drop(lane)
    const slot: Slot = { inUse: true }
    const isCurrent = (): boolean => this.#slots.get(lane) === slot
    this.#slots.set(lane, slot)
    this.#berth ??= this.#media.enter(lost)
    const channel = await this.#berth.keeper.open(fingerprint, frameBytes, {
      frame: received,
      routed: (protocol) => lane === 0 && tell({ type: 'route', protocol }),
      failed: () => isCurrent() && this.#drop(lane),
    })
    if (!channel || !isCurrent()) return channel?.close()
    slot.channel = channel
    tell({ type: 'media', lane, ...channel.answer })
  }

  /** The others stay open until the client closes them, so that what is on its way still arrives. */
  useOne(): void {
    for (const [lane, slot] of this.#slots) slot.inUse = lane === 0
  }

  send(frame: Uint8Array): void {
    const lanes: Lane[] = []
    for (const { channel, inUse } of this.#slots.values())
      if (inUse && channel?.isOpen()) lanes.push(channel.send)
    this.#dealer.send(frame as Uint8Array<ArrayBuffer>, lanes)
  }

  close(): void {
    for (const lane of this.#slots.keys()) this.#drop(lane)
    this.#berth?.leave()
    this.#berth = undefined
  }

  #drop(lane: number): void {
    this.#slots.get(lane)?.channel?.close()
    this.#slots.delete(lane)
  }
}
