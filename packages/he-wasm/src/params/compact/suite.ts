import type { Settings } from '@sotto/protocol'
import { allBelow } from '../rlwe/bits.ts'
import { SEED_BYTES } from '../rlwe/parameters.ts'
import { type Circuit, frameShapeOf, type Suite } from '../suite.ts'
import { capacity } from './noise.ts'
import {
  type CompactParameters,
  compactParametersOf,
  MASK_ROWS,
  PLAIN_MODULUS,
  UP_BITS,
} from './parameters.ts'

/** The kernel's time at 128-bit security. At 256 bits the ring, and so the time, is twice as large. */
const MICROS = { frame: 40, mute: 70, rooms: 60, roomSlot: 24 }

function workMicros(level: Settings['level'], { mutes, roomSlots }: Circuit): number {
  const rooms = roomSlots > 1 ? MICROS.rooms + MICROS.roomSlot * roomSlots : 0
  return ((MICROS.frame + (mutes ? MICROS.mute : 0) + rooms) * level) / 128
}

/** On the wire, each RGSW row of a mask is a seeded ciphertext: the seed of c1, then c0 with no rounding. */
export function rgswRowsOf(
  { maskRowBytes }: CompactParameters,
  mask: Uint8Array,
): { seed: Uint8Array; c0: Uint8Array }[] {
  return Array.from({ length: MASK_ROWS }, (_, i) => {
    const row = mask.subarray(i * maskRowBytes, (i + 1) * maskRowBytes)
    return { seed: row.subarray(0, SEED_BYTES), c0: row.subarray(SEED_BYTES) }
  })
}

export function compactSuite(settings: Settings): Suite {
  const parameters = compactParametersOf(settings)
  const { n, q, qBits, used, upBytes, downBytes, maskRowBytes } = parameters
  const maskBytes = MASK_ROWS * maskRowBytes
  const bitsInLastByte = (used * UP_BITS) % 8 || 8
  return {
    ...frameShapeOf(settings),
    maxSum: (PLAIN_MODULUS - 1) / 2,
    upBytes,
    downBytes,
    maskBytes,
    maskMemory: MASK_ROWS * 16 * n,
    divisible: true,
    capacity: (circuit) => capacity(parameters, circuit),
    workMicros: (circuit) => workMicros(settings.level, circuit),
    isMask: (bytes) =>
      bytes.length === maskBytes && rgswRowsOf(parameters, bytes).every(({ c0 }) => allBelow(q, qBits, c0)),
    // Every seed and every field is valid, so only the padding can be out of range.
    isUplink: (body) => body.length === upBytes && body[upBytes - 1]! >> bitsInLastByte === 0,
  }
}
