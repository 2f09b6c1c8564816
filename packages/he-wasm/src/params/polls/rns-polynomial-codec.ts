import { viewOf } from '@sotto/protocol'
import { N, POLL_RING, PRIMES } from './parameters.ts'

/** One vector for each polynomial and prime. Residues have at most 47 bits, so doubles add them exactly. */
export type ResidueVectors = Float64Array[]

/** Reads, writes and adds a poll's polynomials. On the wire, each residue takes a whole number of bytes. */
export class RnsPolynomialCodec {
  readonly bytes: number
  readonly #runs: { prime: number; count: number; width: number }[]

  constructor(...parts: [primes: readonly bigint[], count: number][]) {
    this.#runs = parts.flatMap(([primes, count]) =>
      primes.map((prime) => ({ prime: Number(prime), count, width: prime < 2 ** 16 ? 2 : 6 })),
    )
    this.bytes = this.#runs.reduce((sum, { count, width }) => sum + count * width, 0)
  }

  zeros(): ResidueVectors {
    return this.#runs.map(({ count }) => new Float64Array(count))
  }

  /** Returns undefined unless the length is right and every residue is below its prime. */
  read(bytes: Uint8Array): ResidueVectors | undefined {
    if (bytes.length !== this.bytes) return undefined
    const [view, runs] = [viewOf(bytes), this.zeros()]
    let at = 0
    for (const [r, { prime, count, width }] of this.#runs.entries()) {
      const run = runs[r]!
      for (let i = 0; i < count; i++, at += width) {
        run[i] = view.getUint16(at, true) + (width > 2 ? view.getUint32(at + 2, true) * 2 ** 16 : 0)
        if (run[i]! >= prime) return undefined
      }
    }
    return runs
  }

  write(runs: ResidueVectors): Uint8Array {
    const bytes = new Uint8Array(this.bytes)
    const view = viewOf(bytes)
    let at = 0
    for (const [r, { count, width }] of this.#runs.entries()) {
      for (let i = 0; i < count; i++, at += width) {
        view.setUint16(at, runs[r]![i]!, true)
        if (width > 2) view.setUint32(at + 2, runs[r]![i]! / 2 ** 16, true)
      }
    }
    return bytes
  }

  add(sum: ResidueVectors, term: ResidueVectors, sign: 1 | -1 = 1): ResidueVectors {
    for (const [r, { prime, count }] of this.#runs.entries()) {
      const [into, from] = [sum[r]!, term[r]!]
      for (let i = 0; i < count; i++) {
        const value = into[i]! + sign * from[i]!
        into[i] = value + prime * (Number(value < 0) - Number(value >= prime))
      }
    }
    return sum
  }

  /** Returns undefined if a term is malformed. */
  sum(terms: Iterable<Uint8Array>): Uint8Array | undefined {
    const sum = this.zeros()
    for (const bytes of terms) {
      const term = this.read(bytes)
      if (!term) return undefined
      this.add(sum, term)
    }
    return this.write(sum)
  }
}

/** The b of a public key (b, a), in NTT form. The common reference polynomial a comes from a seed. */
export const PUBLIC_KEY_LAYOUT = new RnsPolynomialCodec([POLL_RING.keyPrimes, N])

/** The used coefficients of c0, and then all of c1 in NTT form. A sum of ballots has the same form. */
export const ballotLayout = (slots: number): RnsPolynomialCodec =>
  new RnsPolynomialCodec([PRIMES, slots], [PRIMES, N])

/** A decryption share, or partial decryption. It reveals only the coefficients that are used. */
export const decryptionShareLayout = (slots: number): RnsPolynomialCodec =>
  new RnsPolynomialCodec([PRIMES, slots])

export function residuesOf(values: readonly bigint[]): ResidueVectors {
  return PRIMES.map((prime) =>
    Float64Array.from(values, (value) => Number(((value % prime) + prime) % prime)),
  )
}
