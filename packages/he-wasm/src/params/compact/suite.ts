import type { Settings } from '@sotto/protocol'
import type { Circuit, Suite } from '../suite.ts'
import { isMask } from './mask-format.ts'
import { capacity } from './noise.ts'
import { compactParametersOf, MASK_ROWS, PLAIN_MODULUS, UP_BITS } from './parameters.ts'

/** The kernel's time at 128-bit security. At 256 bits the ring, and so the time, is twice as large. */
const MICROS = { frame: 40, mute: 70, rooms: 60, roomSlot: 24 }

function workMicros(level: Settings['level'], { mutes, roomSlots }: Circuit): number {
  const rooms = roomSlots > 1 ? MICROS.rooms + MICROS.roomSlot * roomSlots : 0
  return ((MICROS.frame + (mutes ? MICROS.mute : 0) + rooms) * level) / 128
}

export function compactSuite(settings: Settings): Suite {
  const parameters = compactParametersOf(settings)
  const { frameSamples, overlapSamples, used, upBytes, downBytes } = parameters
  const bitsInLastByte = (used * UP_BITS) % 8 || 8
  return {
    frameSamples,
    overlapSamples,
    maxSum: (PLAIN_MODULUS - 1) / 2,
    upBytes,
    downBytes,
    maskBytes: MASK_ROWS * parameters.maskRowBytes,
    maskMemory: MASK_ROWS * 16 * parameters.n,
    divisible: true,
    capacity: (circuit) => capacity(parameters, circuit),
    workMicros: (circuit) => workMicros(settings.level, circuit),
    isMask: (bytes) => isMask(parameters, bytes),
    // Every seed and every field is valid, so only the padding can be out of range.
    isUplink: (body) => body.length === upBytes && body[upBytes - 1]! >> bitsInLastByte === 0,
  }
}
