import type { ArrivalStats, LineCommand, ReceiverCommand, PipelineEvent } from '@sotto/client'

/** The first message to the sender's and the receiver's worker: its line to the other. */
export interface Setup {
  sibling: MessagePort
}

/** A line to the worklet, in place of any earlier one. */
export interface WorkletLine {
  type: 'worklet'
  port: MessagePort
}

/** Hands the data channels to the sender's worker. */
export type CarrierCommand = { type: 'lane'; lane: number; channel: RTCDataChannel } | { type: 'one-lane' }

export interface ForLine {
  type: 'line'
  command: LineCommand
}

/** `at` is when it was posted, by `Date.now()`. */
export type Dated = (ReceiverCommand | ForLine) & { at: number }

/** `received` is the page's copy of a frame that came on channels which the worker holds. */
export type SenderEvent = PipelineEvent | { type: 'received'; bytes: Uint8Array; arrival: ArrivalStats }
