// The partial sums that the evaluators of one meeting exchange at each tick, as little-endian words of 32 bits. They
// start with two counts: of the frames, and of those that were lifted to the large ring. The sum that everyone hears
// follows, and then one for each room. A coefficient is a fraction of q, so any bytes are in range.
import { type Settings, viewOf } from '@sotto/protocol'
import { compactParametersOf, LARGE_PARTS } from './compact/parameters.ts'

export const SUMS_HEADER_BYTES = 8

export function sumsBytes(settings: Settings, roomSlots: number): number {
  const { blocks, small } = compactParametersOf(settings)
  return SUMS_HEADER_BYTES + 4 * small.n * LARGE_PARTS * blocks * (roomSlots > 1 ? 1 + roomSlots : 1)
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
  for (let at = 0; at < total.length; at += 4)
    sum.setInt32(at, sum.getInt32(at, true) + sign * other.getInt32(at, true), true)
}
