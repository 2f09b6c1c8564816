import type { ClassicName, Settings } from '@sotto/protocol'
import {
  byteLengthOf,
  downLayout,
  freshLayout,
  matchesLayout,
  switchingKeyLayout,
} from '../rlwe/rns-layout.ts'
import { type Circuit, frameShapeOf, type Suite } from '../suite.ts'
import { capacity, FULL_SCALE } from './noise.ts'
import { classicParametersOf, maskMemoryOf } from './parameters.ts'

/** At the largest scale, which is that of `brp`, the last prime holds values only up to 8. */
const CKKS_MAX_SUM = 7 * FULL_SCALE

/** `Suite.workMicros` with no masks, with a mute, and with a mute and rooms (a fixed part, and one for each slot). */
const MICROS: Record<ClassicName, { plain: number; muted?: number; rooms?: [number, number] }> = {
  'bfv-128-basic': { plain: 70 },
  'bfv-128-ssm': { plain: 225, muted: 8800 },
  'bfv-128-brp': { plain: 1200, muted: 19_000, rooms: [23_000, 35_000] },
  'bfv-256-basic': { plain: 95 },
  'bfv-256-ssm': { plain: 400, muted: 19_000 },
  'bfv-256-brp': { plain: 2500, muted: 37_000, rooms: [44_000, 74_000] },
  'ckks-128-basic': { plain: 65 },
  'ckks-128-ssm': { plain: 200, muted: 4700 },
  'ckks-128-brp': { plain: 620, muted: 5200, rooms: [5700, 1450] },
  'ckks-256-basic': { plain: 120 },
  'ckks-256-ssm': { plain: 390, muted: 10_000 },
  'ckks-256-brp': { plain: 1400, muted: 11_000, rooms: [12_000, 3000] },
}

/** Infinite if the suite cannot evaluate the circuit. */
function workMicros(name: ClassicName, { mutes, roomSlots }: Circuit): number {
  const { plain, muted = Infinity, rooms: [fixed, slot] = [Infinity, 0] } = MICROS[name]
  if (roomSlots > 1) return fixed + slot * roomSlots
  return mutes ? muted : plain
}

export function classicSuite(name: ClassicName, settings: Settings): Suite {
  const ring = classicParametersOf(name)
  const [fresh, keys] = [freshLayout(ring), switchingKeyLayout(ring)]
  const multiplies = ring.feature !== 'basic'
  return {
    ...frameShapeOf(settings),
    maxSum: ring.scheme === 'bfv' ? (ring.plainModulus - 1) / 2 : CKKS_MAX_SUM,
    upBytes: byteLengthOf(fresh),
    downBytes: byteLengthOf(downLayout(ring)),
    upSizes: [byteLengthOf(fresh)],
    downSizes: [byteLengthOf(downLayout(ring))],
    maskBytes: () => (multiplies ? byteLengthOf(fresh) : 0),
    maskMemory: () => maskMemoryOf(ring.ringSize, ring.primes.length),
    divisible: false,
    hasPads: false,
    keys: multiplies
      ? {
          bytes: byteLengthOf(keys),
          memory: byteLengthOf(keys),
          accepts: (bytes) => matchesLayout(keys, bytes),
        }
      : undefined,
    capacity: (circuit) => capacity(ring, circuit),
    workMicros: (circuit) => workMicros(name, circuit),
    isUplink: (body) => matchesLayout(fresh, body),
    isMask: (_kind, bytes) => multiplies && matchesLayout(fresh, bytes),
  }
}
