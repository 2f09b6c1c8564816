import { NO_EPOCH } from '@sotto/protocol'
import { AudioSender } from './audio-sender.ts'
import type { CaptureSchedule } from './capture-schedule.ts'
import type { SenderCommand, SendOptions } from './media-pipeline.ts'
import type { MicrophoneBlock } from './packetizer.ts'
import { PadSchedule } from './pad-schedule.ts'
import type { SideSender, SideStream } from './side-stream.ts'

/** The sending half of the media pipeline. It never sees decrypted audio, so nothing it sends can depend on that. */
export class SendPipeline {
  readonly #options: SendOptions
  readonly #side: SideSender | undefined
  readonly #pads = new PadSchedule()
  /** Absent before the first start, and in a switchboard, which has no mix. */
  #sender: AudioSender | undefined
  #inMix = false

  constructor(options: SendOptions, sideStream: SideStream | undefined) {
    this.#options = options
    this.#side = sideStream?.createSender(options)
  }

  /** Whether samples that are pushed from now on will be heard without a gap. */
  get ready(): boolean {
    return this.#sender ? this.#inMix && this.#sender.settled : (this.#side?.settled ?? false)
  }

  /** Whether a codec is at work, which takes longer over speech than over silence. */
  get runsCodec(): boolean {
    return this.#side?.running ?? false
  }

  /** When the next samples are needed. Undefined beside a side stream, whose frames fall at other times. */
  get nextFrame(): CaptureSchedule | undefined {
    return this.runsCodec ? undefined : this.#sender?.nextFrame
  }

  handle(command: SenderCommand): void {
    switch (command.type) {
      case 'start': {
        const { settings } = command
        this.#sender?.close()
        this.#sender = settings.switchboard
          ? undefined
          : new AudioSender({ ...this.#options, settings, pads: this.#pads })
        return
      }
      case 'side-command':
        return this.#side?.handle(command.command)
      case 'headroom':
        if (this.#side) this.#side.headroomMs = command.ms
        return this.#sender?.handle(command)
      case 'arrival':
        if (command.side) return this.#side?.synchronize(command.header)
        this.#inMix = command.header.epoch !== NO_EPOCH
        return this.#sender?.handle(command)
      default:
        return this.#sender?.handle(command)
    }
  }

  /**
   * Sends the frames that the side stream made from the previous block. Call it first when a block is due. A
   * codec takes longer over speech than over silence, and this delay keeps that out of the frames' timing.
   */
  flush(): void {
    this.#side?.flush()
  }

  push(block: MicrophoneBlock): void {
    this.#sender?.push(block)
    // This comes last, so that the meeting's frame never waits for the side stream's codec.
    this.#side?.push(block)
  }

  close(): void {
    this.#sender?.close()
    this.#sender = undefined
    this.#side?.close()
  }
}
