import { type FrameShape, frameShapeOf, type Framing, HINT_WORDS, type Suite } from '../../params/suite.ts'
import type { Curve } from './curves.ts'
import { arePoints } from './point-format.ts'

/** Sixteen voices at full scale. */
export const MAX_SUM = 2 ** 19

/** Sums gather no noise, so this bounds only the mixer's memory. It is the largest meeting in Ueno et al. */
export const MAX_SENDERS = 1024

export interface ElGamalLayout extends FrameShape {
  /** Samples, overlap, speaker hint and one check word. */
  readonly words: number
  readonly points: number
  readonly bytes: number
}

export function layoutOf({ coordinateBytes }: Curve, framing: Framing): ElGamalLayout {
  const { frameSamples, overlapSamples } = frameShapeOf(framing)
  const words = frameSamples + overlapSamples + HINT_WORDS + 1
  return { frameSamples, overlapSamples, words, points: 2 * words, bytes: 4 * words * coordinateBytes }
}

export const NO_MASKS = 'ElGamal can add but not multiply, so it has no masks for mutes or rooms'

/** The time to check, add, subtract and write one point, on the slowest curve. */
const MICROS_PER_POINT = 4

export function elGamalSuite(curve: Curve, framing: Framing): Suite {
  const { points, bytes } = layoutOf(curve, framing)
  return {
    ...frameShapeOf(framing),
    maxSum: MAX_SUM,
    upBytes: bytes,
    downBytes: bytes,
    upSizes: [bytes],
    downSizes: [bytes],
    maskBytes: () => 0,
    maskMemory: () => 0,
    divisible: false,
    hasPads: false,
    capacity: ({ mutes, roomSlots }) => (mutes || roomSlots > 1 ? 0 : MAX_SENDERS),
    workMicros: () => points * MICROS_PER_POINT,
    isMask: () => false,
    isUplink: (body) => arePoints(curve, points, body),
  }
}
