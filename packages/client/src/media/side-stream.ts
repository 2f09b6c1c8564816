import type { Frame, FrameHeader } from '@sotto/protocol'
import type { SideStreamFormat } from '../transport/demultiplex.ts'
import type { ReceiveOptions, SendOptions } from './media-pipeline.ts'
import type { MicrophoneBlock } from './packetizer.ts'

/** A feature's second audio stream. It shares the devices and data channels, with its own codec, keys and ticks. */
export interface SideStream {
  format: SideStreamFormat
  createSender(options: SendOptions): SideSender
  createReceiver(options: ReceiveOptions): SideReceiver
}

export interface SideSender {
  /** Whether it is making frames. That must be the same for every member. */
  readonly running: boolean
  /** Whether its frames are aligned with the server's ticks. */
  readonly settled: boolean
  /** See `SendTiming.headroomMs`. */
  headroomMs: number
  handle(command: unknown): void
  synchronize(header: FrameHeader): void
  /** Encodes a block from the microphone. Finished frames wait for `flush`. */
  push(block: MicrophoneBlock): void
  flush(): void
  close(): void
}

export interface SideReceiver {
  handle(command: unknown): void
  receive(frame: Frame): void
  close(): void
}
