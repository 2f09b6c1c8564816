import {
  FecMultiplexer,
  type LaneMultiplexer,
  type LineCommand,
  type MediaChannelEvents,
  type ReceiverCommand,
  type SenderCommand,
  type MediaPipeline,
  type PipelineEvent,
} from '@sotto/client'
import type { AudioDevices } from '../audio/audio-devices.ts'
import type { CarrierCommand, Dated, ForLine, SenderEvent, Setup, WorkletLine } from './messages.ts'
import ReceiverWorker from './receiver.worker.ts?worker'
import SenderWorker from './sender.worker.ts?worker'

export const NOT_LOADED = 'part of the app could not be loaded. Reload the page.'

/** Encryption and decryption in a worker each, so that neither ever waits behind the other. */
export class WorkerMediaPipeline implements MediaPipeline {
  readonly #sender = new SenderWorker()
  readonly #receiver = new ReceiverWorker()
  /** Set once the sender's worker holds the data channels. */
  #received: MediaChannelEvents['received'] | undefined

  constructor(devices: AudioDevices, emit: (event: PipelineEvent) => void) {
    const fail = (message?: string): void => emit({ type: 'failed', message: message || NOT_LOADED })
    const { port1, port2 } = new MessageChannel()
    for (const [worker, sibling] of [
      [this.#sender, port1],
      [this.#receiver, port2],
    ] as const) {
      worker.onmessage = ({ data }: MessageEvent<SenderEvent>) =>
        data.type === 'received' ? this.#received?.(data.bytes, data.arrival) : emit(data)
      worker.onerror = ({ message }) => fail(message)
      worker.postMessage({ sibling } satisfies Setup, [sibling])
    }
    devices.connect((graph) => {
      graph.wire({ capture: lineTo(this.#sender), playback: lineTo(this.#receiver) }).catch(() => fail())
    })
  }

  /**
   * Moves each data channel into the sender's worker, where the browser can. Frames then go both ways without
   * waiting for the page, which only watches them. Elsewhere the page carries them.
   */
  createMultiplexer(received: MediaChannelEvents['received']): LaneMultiplexer {
    const onPage = new FecMultiplexer(received)
    return {
      attach: (lane, channel) => {
        try {
          this.#sender.postMessage({ type: 'lane', lane, channel } satisfies CarrierCommand, [channel])
          this.#received = received
        } catch {
          onPage.attach(lane, channel)
        }
      },
      useOneLane: () => {
        this.#sender.postMessage({ type: 'one-lane' } satisfies CarrierCommand)
        onPage.useOneLane()
      },
      send: (frame) => onPage.send(frame),
    }
  }

  toSender(command: SenderCommand): void {
    if (!this.#received || command.type !== 'arrival') this.#sender.postMessage(command)
  }

  toReceiver(command: ReceiverCommand): void {
    if (!this.#received || command.type !== 'frame')
      this.#receiver.postMessage({ ...command, at: Date.now() } satisfies Dated)
  }

  toLine(command: LineCommand): void {
    if (this.#received && command.type === 'frame') return
    this.#sender.postMessage({ type: 'line', command } satisfies ForLine)
    this.#receiver.postMessage({ type: 'line', command, at: Date.now() } satisfies Dated)
  }

  close(): void {
    this.#sender.terminate()
    this.#receiver.terminate()
  }
}

/** Gives the worklet's end. */
function lineTo(worker: Worker): MessagePort {
  const { port1, port2 } = new MessageChannel()
  worker.postMessage({ type: 'worklet', port: port1 } satisfies WorkletLine, [port1])
  return port2
}
