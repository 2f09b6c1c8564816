import { type DtlsFingerprint, FecEncoder, type Lane, type ServerMessage } from '@sotto/protocol'
import type { FrameBytes } from '../../core/common/client-transport.ts'
import type { MediaSupervisor } from './media-supervisor.ts'
import type { DataChannel } from './mediasoup-worker.ts'

interface LaneEvents {
  received: (bytes: Uint8Array) => void
  send: (message: ServerMessage) => void
  lost: () => void
}

/** `channel` is missing while the lane is being set up. */
interface LaneState {
  channel?: DataChannel
  inUse: boolean
}

/** One client's data channels, or lanes. A lane that fails is dropped, and the client may open another. */
export class ClientLanes {
  readonly #workers: readonly MediaSupervisor[]
  readonly #events: LaneEvents
  readonly #lanes = new Map<number, LaneState>()
  readonly #encoder = new FecEncoder()
  #worker: MediaSupervisor | undefined

  constructor(workers: readonly MediaSupervisor[], events: LaneEvents) {
    this.#workers = workers
    this.#events = events
  }

  async open(lane: number, fingerprint: DtlsFingerprint, frameBytes: FrameBytes): Promise<void> {
    const { received, send, lost } = this.#events
    if (lane === 0) this.close()
    this.#drop(lane)
    const state: LaneState = { inUse: true }
    const isCurrent = (): boolean => this.#lanes.get(lane) === state
    this.#lanes.set(lane, state)
    // All of a client's lanes use one worker, the one that had the fewest clients.
    this.#worker ??= this.#workers.reduce((a, b) => (b.clients.size < a.clients.size ? b : a))
    this.#worker.clients.add(lost)
    const channel = await this.#worker.open(fingerprint, frameBytes, {
      frame: received,
      routed: (protocol) => lane === 0 && send({ type: 'media-route', protocol }),
      failed: () => isCurrent() && this.#drop(lane),
    })
    if (!channel || !isCurrent()) return channel?.close()
    state.channel = channel
    send({ type: 'media-answer', lane, ...channel.answer })
  }

  /** Sends on lane 0 only. The others stay open until the client closes them, so frames in flight arrive. */
  useOne(): void {
    for (const [lane, state] of this.#lanes) state.inUse = lane === 0
  }

  send(frame: Uint8Array): void {
    const senders: Lane[] = []
    for (const { channel, inUse } of this.#lanes.values())
      if (inUse && channel?.isOpen()) senders.push(channel.send)
    this.#encoder.send(frame as Uint8Array<ArrayBuffer>, senders)
  }

  close(): void {
    for (const lane of this.#lanes.keys()) this.#drop(lane)
    this.#worker?.clients.delete(this.#events.lost)
    this.#worker = undefined
  }

  #drop(lane: number): void {
    this.#lanes.get(lane)?.channel?.close()
    this.#lanes.delete(lane)
  }
}
