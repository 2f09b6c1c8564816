import type { ClassicName, Settings } from '@sotto/protocol'
import {
  byteLengthOf,
  downLayout,
  freshLayout,
  matchesLayout,
  switchingKeyLayout,
} from '../rlwe/rns-layout.ts'
import { frameShapeOf, type Suite } from '../suite.ts'
import { capacity, FULL_SCALE } from './noise.ts'
import { classicParametersOf, maskMemoryOf } from './parameters.ts'
import { workMicros } from './work.ts'

/** At the largest scale, which is that of `brp`, the last prime holds values only up to 8. */
const CKKS_MAX_SUM = 7 * FULL_SCALE

export function classicSuite(name: ClassicName, settings: Settings): Suite {
  const ring = classicParametersOf(name)
  const [fresh, keys] = [freshLayout(ring), switchingKeyLayout(ring)]
  const multiplies = ring.feature !== 'basic'
  return {
    ...frameShapeOf(settings),
    maxSum: ring.scheme === 'bfv' ? (ring.plainModulus - 1) / 2 : CKKS_MAX_SUM,
    upBytes: byteLengthOf(fresh),
    downBytes: byteLengthOf(downLayout(ring)),
    maskBytes: multiplies ? byteLengthOf(fresh) : 0,
    maskMemory: maskMemoryOf(ring.ringSize, ring.primes.length),
    divisible: false,
    keys: multiplies
      ? { bytes: byteLengthOf(keys), accepts: (bytes) => matchesLayout(keys, bytes) }
      : undefined,
    capacity: (circuit) => capacity(ring, circuit),
    workMicros: (circuit) => workMicros(name, circuit),
    isUplink: (body) => matchesLayout(fresh, body),
    isMask: (bytes) => multiplies && matchesLayout(fresh, bytes),
  }
}
