// A point on the wire is x and then y, little-endian. (0, 0) is on none of the curves, and stands for
// infinity. Compression would halve the size, but cost the mixer a slow square root for each point.
import { viewOf } from '@sotto/protocol'
import type { Curve } from './curves.ts'

/** Whether the bytes are exactly `count` points of the curve. mcl must never be given any others. */
export function arePoints({ p, a, b, coordinateBytes }: Curve, count: number, bytes: Uint8Array): boolean {
  if (bytes.length !== 2 * coordinateBytes * count) return false
  const view = viewOf(bytes)
  for (let at = 0; at < bytes.length; at += 2 * coordinateBytes) {
    const x = readCoordinate(view, at, coordinateBytes)
    const y = readCoordinate(view, at + coordinateBytes, coordinateBytes)
    if (x >= p || y >= p) return false
    if (((x * x + a) * x + b - y * y) % p !== 0n && (x !== 0n || y !== 0n)) return false
  }
  return true
}

/** The length is a multiple of 4. */
function readCoordinate(view: DataView, at: number, length: number): bigint {
  let end = at + length - (length % 8 || 8)
  let value = length % 8 ? BigInt(view.getUint32(end, true)) : view.getBigUint64(end, true)
  for (; end > at; end -= 8) value = (value << 64n) | view.getBigUint64(end - 8, true)
  return value
}
