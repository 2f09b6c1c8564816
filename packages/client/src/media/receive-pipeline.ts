import { AudioReceiver } from './audio-receiver.ts'
import type { ReceiveOptions, ReceiverCommand } from './media-pipeline.ts'
import type { SideReceiver, SideStream } from './side-stream.ts'

/** The receiving half of the media pipeline: encrypted frames go in, and playable audio comes out. */
export class ReceivePipeline {
  readonly #options: ReceiveOptions
  readonly #side: SideReceiver | undefined
  #receiver: AudioReceiver | undefined

  constructor(options: ReceiveOptions, sideStream: SideStream | undefined) {
    this.#options = options
    this.#side = sideStream?.createReceiver(options)
  }

  /** A `stale` frame has waited too long to be played, and is skipped. Other commands never are. */
  handle(command: ReceiverCommand, stale = false): void {
    switch (command.type) {
      case 'start':
        // The receiver is kept, so that a server cannot reset its rate limits by forcing a reconnection.
        this.#receiver?.reset()
        this.#receiver ??= new AudioReceiver({ ...this.#options, settings: command.settings })
        return
      case 'side-command':
        return this.#side?.handle(command.command)
      case 'frame':
        if (command.side) return stale ? undefined : this.#side?.receive(command.frame)
        return stale ? this.#options.emit({ type: 'overrun' }) : this.#receiver?.handle(command)
      default:
        return this.#receiver?.handle(command)
    }
  }

  close(): void {
    this.#receiver?.reset()
    this.#receiver = undefined
    this.#side?.close()
  }
}
