// Reed-Solomon over GF(256) with a Cauchy matrix: any k of a frame's k + m shards give it back.

/** Row a holds a·b for each b, modulo x⁸ + x⁴ + x³ + x² + 1. */
const PRODUCTS = Array.from({ length: 256 }, (_, a) => {
  const row = new Uint8Array(256)
  for (let b = 1; b < 256; b++) {
    const half = row[b >> 1]!
    row[b] = (half << 1) ^ (half & 0x80 ? 0x1d : 0) ^ (b & 1 ? a : 0)
  }
  return row
})
const INVERSES = Uint8Array.from(PRODUCTS, (row) => row.indexOf(1))

/** Shards are numbered with the data first, so `parity` and `data` always differ. */
const weight = (parity: number, data: number): number => INVERSES[parity ^ data]!

function addMultiple(sum: Uint8Array, term: Uint8Array, factor: number): void {
  const products = PRODUCTS[factor]!
  for (let i = 0; i < term.length; i++) sum[i]! ^= products[term[i]!]!
}

/** Fills `out`, which is zeros, with shard number `index`. */
export function writeParity(data: readonly Uint8Array[], index: number, out: Uint8Array): void {
  data.forEach((shard, i) => addMultiple(out, shard, weight(index, i)))
}

/** Takes at least `count` shards by their numbers, and gives the first `count`. It writes over the parity shards. */
export function restoreData(shards: ReadonlyMap<number, Uint8Array>, count: number): Uint8Array[] {
  const data = Array.from({ length: count }, (_, i) => shards.get(i))
  const missing = [...data.keys()].filter((i) => !data[i])
  const equations = [...shards]
    .filter(([index]) => index >= count)
    .slice(0, missing.length)
    .map(([index, sum]) => {
      data.forEach((shard, i) => shard && addMultiple(sum, shard, weight(index, i)))
      return { weights: Uint8Array.from(missing, (i) => weight(index, i)), sum }
    })

  // Gauss-Jordan. Every square part of a Cauchy matrix is invertible, so no pivot is zero.
  equations.forEach((pivot, column) => {
    const inverse = INVERSES[pivot.weights[column]!]!
    for (const row of [pivot.weights, pivot.sum]) addMultiple(row, row, inverse ^ 1)
    for (const other of equations) {
      if (other === pivot) continue
      addMultiple(other.sum, pivot.sum, other.weights[column]!)
      addMultiple(other.weights, pivot.weights, other.weights[column]!)
    }
  })
  missing.forEach((i, column) => (data[i] = equations[column]!.sum))
  return data as Uint8Array[]
}
