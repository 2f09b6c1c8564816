// The partial sums that the evaluators of one meeting exchange at each tick: the sum that everyone hears, and
// then one for each room. A coefficient is a 48-bit fraction of q, so any bytes are in range.
import { type Settings, viewOf } from '@sotto/protocol'
import { compactParametersOf, SUM_BYTES } from './compact/parameters.ts'

export function sumsBytes(settings: Settings, roomSlots: number): number {
  const { used, n } = compactParametersOf(settings)
  return SUM_BYTES * (used + n) * (roomSlots > 1 ? 1 + roomSlots : 1)
}

/** Adds partial sums of one length, and subtracts `less` if it is given. It needs no key and no kernel. */
export function aggregateSums(
  terms: readonly Uint8Array[],
  bytes: number,
  less?: Uint8Array,
): Uint8Array<ArrayBuffer> {
  const total = new Uint8Array(bytes)
  for (const term of terms) addTo(total, term, 1)
  if (less) addTo(total, less, -1)
  return total
}

function addTo(total: Uint8Array, term: Uint8Array, sign: 1 | -1): void {
  const [sum, other] = [viewOf(total), viewOf(term)]
  for (let at = 0; at < total.length; at += SUM_BYTES) {
    const low = sum.getUint16(at, true) + sign * other.getUint16(at, true)
    sum.setUint16(at, low, true)
    sum.setInt32(at + 2, sum.getInt32(at + 2, true) + sign * other.getInt32(at + 2, true) + (low >> 16), true)
  }
}
