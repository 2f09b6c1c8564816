import type { FrameShape, PullOutcome } from '@sotto/audio'

export const PROCESSOR_NAME = 'sotto'

/** From the page to the worklet: where to send the microphone, and where sound will come from. */
export interface Wiring {
  capture: MessagePort
  playback: MessagePort
}

/** From the worklet to the sender's worker. `at` is `Date.now()`, the one clock that a worklet shares with it. */
export interface Captured {
  samples: Float32Array
  sampleRate: number
  at: number
}

/** From the receiver's worker to the worklet. Ticks count afresh in each stream. */
export interface Playback {
  /** From a private line, which plays over the meeting. */
  line?: true
  stream: number
  shape: FrameShape
  sampleRate: number
  tick: number
  samples: Float32Array
}

/** From the worklet to the page, once a second. `outcomes` counts the pulls of this stream. */
export interface PlayoutReport {
  outcomes: Record<PullOutcome, number>
  bufferMs: number
}
