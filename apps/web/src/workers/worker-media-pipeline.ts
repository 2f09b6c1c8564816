import {
  FecMultiplexer,
  type LaneMultiplexer,
  type MediaChannelEvents,
  type MediaPipeline,
  type PipelineEvent,
  type ReceiverCommand,
  type SenderCommand,
} from '@sotto/client'
import type { AudioDevices } from '../audio/audio-devices.ts'
import type { ReceiverMessage, SenderMessage, WorkerEvent, WorkletCommand } from './messages.ts'
import ReceiverWorker from './receiver.worker.ts?worker'
import SenderWorker from './sender.worker.ts?worker'

export const NOT_LOADED = 'part of the app could not be loaded. Reload the page.'

/** Runs each half of the media pipeline in a worker, so that encryption never waits for decryption. */
export class WorkerMediaPipeline implements MediaPipeline {
  readonly hasSideStream = true
  readonly #sender = new SenderWorker()
  readonly #receiver = new ReceiverWorker()
  /** Set once the sender's worker holds the data channels. It then gives each frame to both halves itself. */
  #reportReceived: MediaChannelEvents['received'] | undefined

  constructor(devices: AudioDevices, emit: (event: PipelineEvent) => void) {
    const fail = (message?: string): void => emit({ type: 'failed', message: message || NOT_LOADED })
    const { port1, port2 } = new MessageChannel()
    for (const [worker, sibling] of [
      [this.#sender, port1],
      [this.#receiver, port2],
    ] as const) {
      worker.onmessage = ({ data }: MessageEvent<WorkerEvent>) =>
        data.type === 'received' ? this.#reportReceived?.(data.bytes, data.arrival) : emit(data)
      worker.onerror = ({ message }) => fail(message)
      worker.postMessage(sibling, [sibling])
    }
    devices.connect((graph) => {
      graph.wire({ capture: portTo(this.#sender), playback: portTo(this.#receiver) }).catch(() => fail())
    })
  }

  /** Transfers each data channel to the sender's worker if the browser can, so frames need not wait for the page. */
  createMultiplexer(received: MediaChannelEvents['received']): LaneMultiplexer {
    const onPage = new FecMultiplexer(received)
    return {
      attach: (lane, channel) => {
        try {
          this.#sender.postMessage({ type: 'lane', lane, channel } satisfies SenderMessage, [channel])
          this.#reportReceived = received
        } catch {
          onPage.attach(lane, channel)
        }
      },
      useOneLane: () => {
        this.#sender.postMessage({ type: 'one-lane' } satisfies SenderMessage)
        onPage.useOneLane()
      },
      // After a transfer this has no channel and sends nothing: the worker has already sent the frame.
      send: (frame) => onPage.send(frame),
    }
  }

  toSender(command: SenderCommand): void {
    if (!this.#reportReceived || command.type !== 'arrival') this.#sender.postMessage(command)
  }

  toReceiver(command: ReceiverCommand): void {
    if (!this.#reportReceived || command.type !== 'frame')
      this.#receiver.postMessage({ ...command, postedAt: Date.now() } satisfies ReceiverMessage)
  }

  close(): void {
    this.#sender.terminate()
    this.#receiver.terminate()
  }
}

function portTo(worker: Worker): MessagePort {
  const { port1, port2 } = new MessageChannel()
  worker.postMessage({ type: 'worklet', port: port1 } satisfies WorkletCommand, [port1])
  return port2
}
