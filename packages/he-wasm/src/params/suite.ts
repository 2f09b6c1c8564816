// What everyone may know about a suite. `member` adds what needs the key, and `mixer` what needs none.
import { isClassic, type Settings } from '@sotto/protocol'
import { classicSuite } from './classic/suite.ts'
import { compactSuite } from './compact/suite.ts'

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

export function suiteOf(settings: Settings): Suite {
  if (isClassic(settings.suite)) return classicSuite(settings.suite, settings)
  return compactSuite(settings)
}
