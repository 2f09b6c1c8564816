import type { PullOutcome } from '@sotto/audio'
import type { CapturedBlock, CaptureSchedule } from '@sotto/client/capture'
import type { PlayoutStream } from '@sotto/client/media'

export const PROCESSOR_NAME = 'sotto'

/** From the page to the worklet: the ports to the sender's worker and from the receiver's. */
export interface WorkletPorts {
  capture: MessagePort
  playback: MessagePort
}

export interface Captured extends CapturedBlock {
  sampleRate: number
  /** By `Date.now()`, the only clock that a worklet shares with a worker. */
  postedAt: number
}

/** From the sender's worker to the worklet, when one of them changes. The headroom is the jitter buffers'. */
export type Adjustment = { schedule: CaptureSchedule } | { headroomMs: number }

export interface Playback {
  stream: PlayoutStream
  lacksVoice?: boolean
  tick: number
  samples: Float32Array<ArrayBuffer>
}

/** From the worklet to the page, once a second: how the jitter buffer of the mix's current stream has fared. */
export interface PlayoutReport {
  outcomes: Record<PullOutcome, number>
  bufferMs: number
}
