import type {
  ArrivalStats,
  MediaSocketAddress,
  PipelineEvent,
  ReceiverCommand,
  SenderCommand,
} from '@sotto/client'

/** A port to the audio worklet, which replaces any earlier one. */
export interface WorkletCommand {
  type: 'worklet'
  port: MessagePort
}

export type SenderMessage =
  | SenderCommand
  | WorkletCommand
  /** These are the calls of a `LaneMultiplexer`. A port stands for a channel that the page relays. */
  | { type: 'lane'; lane: number; channel: RTCDataChannel | MessagePort }
  | { type: 'one-lane' }
  | { type: 'socket'; address: MediaSocketAddress | undefined }

/** `postedAt` is by `Date.now()`, which all threads share. */
export type ReceiverMessage = (ReceiverCommand & { postedAt: number }) | WorkletCommand

/** The page gets no frame's body, which would pile up there until a full garbage collection. */
export type WorkerEvent =
  PipelineEvent | { type: 'received'; header: Uint8Array; length: number; arrival: ArrivalStats }

/** `ageMs` is how long it waited for its batch. */
export interface BatchedEvent {
  event: WorkerEvent
  ageMs: number
}
