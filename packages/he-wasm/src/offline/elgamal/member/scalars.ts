import { bytesToNumberLE } from '@noble/curves/utils.js'
import { type CurveGroup, type MclArena, type Pointer, SCALAR } from '../curve-group.ts'
import { type Curve, orderBits } from '../curves.ts'

/** The most that `getRandomValues` gives at once. */
const RANDOM_BYTES_A_CALL = 65_536

/** 128 bits more than the order has, so that the reduced value is statistically close to uniform. */
export const bytesForScalar = (curve: Curve): number => Math.ceil(orderBits(curve) / 8) + 16

/** Reduces each `bytesForScalar` of the bytes to a scalar, and wipes them. */
export function readScalars(group: CurveGroup, scalars: Pointer, bytes: Pointer, count: number): void {
  const size = bytesForScalar(group.curve)
  for (let i = 0; i < count; i++) {
    if (group.call._mclBnFr_setLittleEndianMod(scalars + i * SCALAR, bytes + i * size, size) !== 0)
      throw new Error(`mcl cannot reduce ${size} bytes to a scalar`)
  }
  group.bytes(bytes, count * size).fill(0)
}

export function scalarsFrom(group: CurveGroup, arena: MclArena, bytes: Uint8Array): Pointer {
  const count = bytes.length / bytesForScalar(group.curve)
  const [scalars, copy] = [arena.allocate(count * SCALAR), arena.allocate(bytes.length)]
  group.bytes(copy, bytes.length).set(bytes)
  readScalars(group, scalars, copy, count)
  return scalars
}

export function fillRandomly(bytes: Uint8Array): Uint8Array {
  for (let at = 0; at < bytes.length; at += RANDOM_BYTES_A_CALL)
    crypto.getRandomValues(bytes.subarray(at, at + RANDOM_BYTES_A_CALL) as Uint8Array<ArrayBuffer>)
  return bytes
}

/** A key is the bytes for one scalar. With a scalar of zero, frames would be in the clear. */
export function isKey(curve: Curve, bytes: Uint8Array): boolean {
  return bytes.length === bytesForScalar(curve) && bytesToNumberLE(bytes) % curve.order !== 0n
}
