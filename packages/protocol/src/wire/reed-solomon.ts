// A systematic Reed-Solomon code over GF(256), with a Cauchy matrix: any k of k + m shards restore the data.

/** The field's multiplication table, modulo x⁸ + x⁴ + x³ + x² + 1. */
const PRODUCTS = Array.from({ length: 256 }, (_, a) => {
  const row = new Uint8Array(256)
  for (let b = 1; b < 256; b++) {
    const half = row[b >> 1]!
    row[b] = (half << 1) ^ (half & 0x80 ? 0x1d : 0) ^ (b & 1 ? a : 0)
  }
  return row
})
const INVERSES = Uint8Array.from(PRODUCTS, (row) => row.indexOf(1))

/** An entry of the Cauchy matrix. Data shards are numbered first, so `parity` and `data` always differ. */
const weight = (parity: number, data: number): number => INVERSES[parity ^ data]!

function addMultiple(sum: Uint8Array, term: Uint8Array, factor: number): void {
  const products = PRODUCTS[factor]!
  for (let i = 0; i < term.length; i++) sum[i]! ^= products[term[i]!]!
}

/** Writes parity shard number `index` into `out`, which must be zeros. */
export function writeParity(data: readonly Uint8Array[], index: number, out: Uint8Array): void {
  data.forEach((shard, i) => addMultiple(out, shard, weight(index, i)))
}

/** Returns the `count` data shards, given at least `count` shards by number. It overwrites the parity. */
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

  // Gauss-Jordan elimination. Every square submatrix of a Cauchy matrix is invertible, so no pivot is zero.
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
