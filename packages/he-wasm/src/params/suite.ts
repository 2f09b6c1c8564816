import { OVERLAP_MS, type Settings } from '@sotto/protocol'

/** Which masks a frame passes. With one room slot there are no room masks. */
export interface Circuit {
  mutes: boolean
  roomSlots: number
}

export interface Suite {
  /** The samples that one tick advances by. */
  readonly frameSamples: number
  /** The samples after those, which overlap the next frame. */
  readonly overlapSamples: number
  /** A sum of samples comes out right up to this size. Beyond it, it wraps. */
  readonly maxSum: number
  /** The size of a frame's body, from a client and to one. */
  readonly upBytes: number
  readonly downBytes: number
  readonly maskBytes: number
  /** The memory that a mask takes once it is loaded. */
  readonly maskMemory: number
  /** Whether its evaluators have `sums`, so that several can share one meeting. */
  readonly divisible: boolean
  /** The public keys that a mixer needs for each epoch before it can apply a mask, if it needs any. */
  readonly keys?: { bytes: number; accepts(bytes: Uint8Array): boolean }
  /** How many senders the noise allows. None, if the suite cannot run that circuit. */
  capacity(circuit: Circuit): number
  /** The mixer's work for one participant in one tick, in microseconds on the reference core. */
  workMicros(circuit: Circuit): number
  /** Whether these bytes are an uplink body. No evaluator may be given any others. */
  isUplink(body: Uint8Array): boolean
  /** The same for a mask. */
  isMask(bytes: Uint8Array): boolean
}

export type Framing = Pick<Settings, 'sampleRate' | 'batchMs'>
export type FrameShape = Pick<Suite, 'frameSamples' | 'overlapSamples'>

export function frameShapeOf({ sampleRate, batchMs }: Framing): FrameShape {
  return { frameSamples: (sampleRate * batchMs) / 1000, overlapSamples: (sampleRate * OVERLAP_MS) / 1000 }
}

// In a plaintext, the samples are followed by the speaker hint and then by the check words.
export const NAMED_SPEAKERS = 8
export const HINT_WORDS = NAMED_SPEAKERS + 1
export const CHECK_WORDS = 3
