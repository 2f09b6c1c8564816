import { type MaskKind, OVERLAP_MS, type Settings } from '@sotto/protocol'

/** Which masks a frame is multiplied by. With one room slot there are no room masks. */
export interface Circuit {
  mutes: boolean
  roomSlots: number
}

/** The public facts about one homomorphic scheme at one meeting's settings. */
export interface Suite {
  /** The samples that one tick advances by. */
  readonly frameSamples: number
  /** The samples after those, which overlap the next frame. */
  readonly overlapSamples: number
  /** The largest sum of samples that decrypts correctly. A larger one wraps around. */
  readonly maxSum: number
  /** The size of a frame's body on the uplink and on the downlink. */
  readonly upBytes: number
  readonly downBytes: number
  /** Every size that a body can have, from those two up. A meeting of many senders needs more bits. */
  readonly upSizes: readonly number[]
  readonly downSizes: readonly number[]
  /**
   * Whether a mix depends only on the listener's room, and includes their own voice. Several evaluators can then
   * share one meeting by exchanging partial sums, and with no rooms one mix serves everyone.
   */
  readonly divisible: boolean
  /** Whether its frames can be sealed under a room's key. */
  readonly hasPads: boolean
  /** The evaluation keys that a mixer needs in each epoch to apply masks, if it needs any. */
  readonly keys?: { bytes: number; memory: number; accepts(bytes: Uint8Array): boolean }
  maskBytes(kind: MaskKind): number
  /** The memory that a mask takes once it is loaded. */
  maskMemory(kind: MaskKind): number
  /** How many senders the noise budget allows. It is zero if the suite cannot evaluate that circuit. */
  capacity(circuit: Circuit): number
  /** The mixer's time for one participant in one tick, in microseconds on the reference CPU core. */
  workMicros(circuit: Circuit): number
  /** Whether these bytes are a valid uplink body. An evaluator must never be given any others. */
  isUplink(body: Uint8Array): boolean
  /** The same for a mask. */
  isMask(kind: MaskKind, bytes: Uint8Array): boolean
}

export type Framing = Pick<Settings, 'sampleRate' | 'batchMs'>
export type FrameShape = Pick<Suite, 'frameSamples' | 'overlapSamples'>

export function frameShapeOf({ sampleRate, batchMs }: Framing, overlapMs = OVERLAP_MS): FrameShape {
  return { frameSamples: (sampleRate * batchMs) / 1000, overlapSamples: (sampleRate * overlapMs) / 1000 }
}

// In a plaintext, the samples are followed by the speaker hint and then by the check words.
export const NAMED_SPEAKERS = 8
export const HINT_WORDS = NAMED_SPEAKERS + 1
export const CHECK_WORDS = 3
