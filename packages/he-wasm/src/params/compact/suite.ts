import type { MaskKind, Settings } from '@sotto/protocol'
import { allBelow } from '../rlwe/bits.ts'
import { type Ring, SEED_BYTES } from '../rlwe/parameters.ts'
import type { Circuit, Suite } from '../suite.ts'
import { capacity } from './noise.ts'
import {
  compactParametersOf,
  downBytesAt,
  LARGE_PARTS,
  MASK_ROWS,
  SMALL_PARTS,
  split,
  splitKeys,
  SWITCH_DIGITS,
  UP_BITS,
  upBitsOf,
  upBytesAt,
} from './parameters.ts'

/** The kernel's time for one ciphertext at 128-bit security. At 256 bits the rings, and so the time, are twice as large. */
const MICROS = { frame: 16, mute: 15, rooms: 115, roomSlot: 12 }

function workMicros({ mutes, roomSlots }: Circuit): number {
  if (roomSlots === 1) return MICROS.frame + (mutes ? MICROS.mute : 0)
  return MICROS.frame + MICROS.mute + MICROS.rooms + MICROS.roomSlot * roomSlots
}

const areRowsOf = ({ q, qBits }: Ring, rows: Uint8Array[]): boolean =>
  rows.every((row) => allBelow(q, qBits, row.subarray(SEED_BYTES)))

export function compactSuite(settings: Settings): Suite {
  const parameters = compactParametersOf(settings)
  const { frameSamples, overlapSamples, small, large, blocks, used, maskRowBytes } = parameters
  const upSizes = UP_BITS.map((bits) => upBytesAt(parameters, bits))
  const downSizes = parameters.precisions.map((precision) => downBytesAt(parameters, precision))
  const maskBytes = (kind: MaskKind): number => MASK_ROWS[kind] * maskRowBytes
  const isMask = (kind: MaskKind, bytes: Uint8Array): boolean =>
    bytes.length === maskBytes(kind) && areRowsOf(large, split(bytes, MASK_ROWS[kind]))
  const maskMemory = (kind: MaskKind): number => MASK_ROWS[kind] * LARGE_PARTS * 8 * small.n
  const keysBytes = maskBytes('live') + 2 * SWITCH_DIGITS * parameters.switchRowBytes
  return {
    frameSamples,
    overlapSamples,
    maxSum: (parameters.t - 1) / 2,
    upBytes: upSizes[0]!,
    upSizes,
    downBytes: downSizes[0]!,
    downSizes,
    maskBytes,
    maskMemory,
    divisible: true,
    hasPads: true,
    keys: {
      bytes: keysBytes,
      memory: maskMemory('live') + SWITCH_DIGITS * SMALL_PARTS * 16 * small.n,
      accepts(bytes) {
        if (bytes.length !== keysBytes) return false
        const { one, rows } = splitKeys(parameters, bytes)
        return isMask('live', one) && areRowsOf(small, rows)
      },
    },
    capacity: (circuit) => capacity(parameters, circuit),
    workMicros: (circuit) => (workMicros(circuit) * blocks * settings.level) / 128,
    isMask,
    // Every seed and every field is valid, so only the padding can be out of range.
    isUplink(body) {
      const bits = upBitsOf(parameters, body)
      if (!bits) return false
      const blockBytes = body.length / blocks
      const bitsInLastByte = (used * bits) % 8 || 8
      for (let end = blockBytes; end <= body.length; end += blockBytes)
        if (body[end - 1]! >> bitsInLastByte) return false
      return true
    },
  }
}
