// A ternary secret key is sent as two bits for each coefficient, so it is valid if every field is.
import { BitWriter } from '../../params/rlwe/bits.ts'

export function packKey(coefficients: Float64Array): Uint8Array {
  const packed = new Uint8Array(coefficients.length / 4)
  const writer = new BitWriter(packed)
  for (const coefficient of coefficients) writer.write(coefficient + 1, 2)
  return packed
}

export function unpackKey(packed: Uint8Array, n: number): Int8Array | undefined {
  if (packed.length !== n / 4) return undefined
  const coefficients = new Int8Array(n)
  for (let i = 0; i < n; i++) coefficients[i] = ((packed[i >> 2]! >> (2 * (i & 3))) & 3) - 1
  return coefficients.includes(2) ? undefined : coefficients
}
