import { FecEncoder, type DtlsFingerprint, type Lane, type ServerMessage } from '@sotto/protocol'
import type { FrameBytes } from '../../core/common/client-transport.ts'
import type { DataChannel } from './mediasoup-worker.ts'
import type { WorkerAssignment, MediaWorkerPool } from './media-worker-pool.ts'

export interface LaneEvents {
  received: (bytes: Uint8Array) => void
  tell: (message: ServerMessage) => void
  /** Its worker has died, and every lane with it. */
  lost: () => void
}

/** A place for one lane. Its channel comes a moment later, unless it has been closed by then. */
interface Slot {
  channel?: DataChannel
  inUse: boolean
}

/** One client's data channels. A lane that fails is left out: it is for the client to ask for another. */
export class ClientLanes {
  readonly #media: MediaWorkerPool
  readonly #events: LaneEvents
  readonly #slots = new Map<number, Slot>()
  readonly #encoder = new FecEncoder()
  #berth: WorkerAssignment | undefined

  constructor(media: MediaWorkerPool, events: LaneEvents) {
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
    this.#berth ??= this.#media.assign(lost)
    const channel = await this.#berth.supervisor.open(fingerprint, frameBytes, {
      frame: received,
      routed: (protocol) => lane === 0 && tell({ type: 'media-route', protocol }),
      failed: () => isCurrent() && this.#drop(lane),
    })
    if (!channel || !isCurrent()) return channel?.close()
    slot.channel = channel
    tell({ type: 'media-answer', lane, ...channel.answer })
  }

  /** The others stay open until the client closes them, so that what is on its way still arrives. */
  useOne(): void {
    for (const [lane, slot] of this.#slots) slot.inUse = lane === 0
  }

  send(frame: Uint8Array): void {
    const lanes: Lane[] = []
    for (const { channel, inUse } of this.#slots.values())
      if (inUse && channel?.isOpen()) lanes.push(channel.send)
    this.#encoder.send(frame as Uint8Array<ArrayBuffer>, lanes)
  }

  close(): void {
    for (const lane of this.#slots.keys()) this.#drop(lane)
    this.#berth?.release()
    this.#berth = undefined
  }

  #drop(lane: number): void {
    this.#slots.get(lane)?.channel?.close()
    this.#slots.delete(lane)
  }
}
