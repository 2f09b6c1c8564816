import type { ArrivalStats, PipelineEvent, ReceiverCommand, SenderCommand } from '@sotto/client'

/** A port to the audio worklet, which replaces any earlier one. */
export interface WorkletCommand {
  type: 'worklet'
  port: MessagePort
}

export type SenderMessage =
  | SenderCommand
  | WorkletCommand
  /** These two are the calls of a `LaneMultiplexer`. */
  | { type: 'lane'; lane: number; channel: RTCDataChannel }
  | { type: 'one-lane' }

/** `postedAt` is by `Date.now()`, which all threads share. */
export type ReceiverMessage = (ReceiverCommand & { postedAt: number }) | WorkletCommand

/** `received` is the page's copy of a frame that came on a data channel which the sender's worker holds. */
export type WorkerEvent = PipelineEvent | { type: 'received'; bytes: Uint8Array; arrival: ArrivalStats }
