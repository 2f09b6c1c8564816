import type { ClassicName, Settings } from '@sotto/protocol'
import type { Suite } from '../suite.ts'
import { capacity, FULL_SCALE } from './noise.ts'
import { frameShapeOf, maskMemoryOf, ringOf } from './parameters.ts'
import { bytesIn, downLayout, fits, freshLayout, keysLayout } from './wire-format.ts'
import { workMicros } from './work.ts'

/** The last prime holds just 8 at the largest scale, which is BRP's. */
const CKKS_MAX_SUM = 7 * FULL_SCALE

export function classicSuite(name: ClassicName, settings: Settings): Suite {
  const ring = ringOf(name)
  const [fresh, keys] = [freshLayout(ring), keysLayout(ring)]
  const multiplies = ring.feature !== 'basic'
  return {
    ...frameShapeOf(settings),
    maxSum: ring.scheme === 'bfv' ? (ring.plainModulus - 1) / 2 : CKKS_MAX_SUM,
    upBytes: bytesIn(fresh),
    downBytes: bytesIn(downLayout(ring)),
    maskBytes: multiplies ? bytesIn(fresh) : 0,
    maskMemory: maskMemoryOf(ring.ringSize, ring.primes.length),
    divisible: false,
    keys: multiplies ? { bytes: bytesIn(keys), accepts: (bytes) => fits(keys, bytes) } : undefined,
    capacity: (circuit) => capacity(ring, circuit),
    workMicros: (circuit) => workMicros(name, circuit),
    isUplink: (body) => fits(fresh, body),
    isMask: (bytes) => multiplies && fits(fresh, bytes),
  }
}
