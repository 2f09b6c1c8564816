import type {
  LaneMultiplexer,
  MediaChannelEvents,
  MediaPipeline,
  PipelineEvent,
  ReceiverCommand,
  SenderCommand,
} from '@sotto/client'
import { LIMITS } from '@sotto/protocol'
import type { AudioDevices } from '../audio/audio-devices.ts'
import type { BatchedEvent, ReceiverMessage, SenderMessage, WorkletCommand } from './messages.ts'
import { notLoadedCause } from './not-loaded.ts'
import ReceiverWorker from './receiver.worker.ts?worker'
import { relayChannel } from './relayed-channel.ts'
import SenderWorker from './sender.worker.ts?worker'

/** Runs each half of the media pipeline in a worker, so that encryption never waits for decryption. */
export class WorkerMediaPipeline implements MediaPipeline {
  readonly hasSideStream = true
  readonly #sender = new SenderWorker()
  readonly #receiver = new ReceiverWorker()
  #reportReceived: MediaChannelEvents['received'] | undefined

  constructor(devices: AudioDevices, emit: (event: PipelineEvent) => void) {
    const fail = (message?: string): void => emit({ type: 'failed', message: message || notLoadedCause() })
    const { port1, port2 } = new MessageChannel()
    for (const [worker, sibling] of [
      [this.#sender, port1],
      [this.#receiver, port2],
    ] as const) {
      worker.onmessage = ({ data: batch }: MessageEvent<BatchedEvent[]>) => {
        for (const { event, ageMs } of batch) {
          if (event.type !== 'received') emit(event)
          else this.#reportReceived?.(withBlankBody(event.header, event.length), { ...event.arrival, ageMs })
        }
      }
      worker.onerror = ({ message }) => fail(message)
      worker.postMessage(sibling, [sibling])
    }
    devices.connect((graph) => {
      graph.wire({ capture: portTo(this.#sender), playback: portTo(this.#receiver) }).catch(() => fail())
    })
  }

  /** The sender's worker does the work. It sends its own frames, and gives those that come to both halves itself. */
  createMultiplexer(received: MediaChannelEvents['received']): LaneMultiplexer {
    const post = (message: SenderMessage, ...transfer: Transferable[]): void =>
      this.#sender.postMessage(message, transfer)
    this.#reportReceived = received
    return {
      attach(lane, channel) {
        try {
          post({ type: 'lane', lane, channel }, channel)
        } catch {
          const port = relayChannel(channel)
          post({ type: 'lane', lane, channel: port }, port)
        }
      },
      useOneLane: () => post({ type: 'one-lane' }),
      setSocket: (address) => post({ type: 'socket', address }),
      send() {},
    }
  }

  toSender(command: SenderCommand): void {
    if (command.type !== 'arrival') this.#sender.postMessage(command)
  }

  toReceiver(command: ReceiverCommand): void {
    if (command.type !== 'frame')
      this.#receiver.postMessage({ ...command, postedAt: Date.now() } satisfies ReceiverMessage)
  }

  close(): void {
    this.#sender.terminate()
    this.#receiver.terminate()
  }
}

const blankFrame = new Uint8Array(LIMITS.splitFrameBytes)

/** The page reads only a frame's header and length. The result is overwritten by the next call. */
function withBlankBody(header: Uint8Array, length: number): Uint8Array {
  blankFrame.set(header)
  return blankFrame.subarray(0, length)
}

function portTo(worker: Worker): MessagePort {
  const { port1, port2 } = new MessageChannel()
  worker.postMessage({ type: 'worklet', port: port1 } satisfies WorkletCommand, [port1])
  return port2
}
