import type { Suite } from '../../params/suite.ts'
import type { Curve } from './curves.ts'
import { type Framing, layoutOf, MAX_SENDERS, MAX_SUM } from './layout.ts'
import { arePoints } from './point-format.ts'

export const NO_MASKS = 'ElGamal can add but not multiply, so it has no masks for mutes or rooms'

/** To check, add, subtract and write one, on the slowest curve. */
const MICROS_A_POINT = 4

export function elGamalSuite(curve: Curve, framing: Framing): Suite {
  const { frameSamples, overlapSamples, points, bytes } = layoutOf(curve, framing)
  return {
    frameSamples,
    overlapSamples,
    maxSum: MAX_SUM,
    upBytes: bytes,
    downBytes: bytes,
    maskBytes: 0,
    maskMemory: 0,
    divisible: false,
    capacity: ({ mutes, roomSlots }) => (mutes || roomSlots > 1 ? 0 : MAX_SENDERS),
    workMicros: () => points * MICROS_A_POINT,
    isMask: () => false,
    isUplink: (body) => arePoints(curve, points, body),
  }
}
