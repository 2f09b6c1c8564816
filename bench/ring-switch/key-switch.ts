// With Y = X², the even coefficients of c0 + c1·s are c0_even + c1_even·s_even + Y·c1_odd·s_odd, in a ring of half
// the size. Encryptions of s_even and s_odd under a key of that ring then give a ciphertext under that key.
import { KeyedBfvContext, type Ring, type Seal, SEED_BYTES } from '@sotto/he-wasm/testing'
import type { Ciphertext } from 'node-seal/allows'
import { GadgetProduct } from './gadget-product.ts'
import { type Pair, plus } from './pair.ts'

/** 27 bits are the most that SEAL allows this ring at 128 bits. Larger digits would bring too much noise. */
export const SMALL_RING: Ring = { level: 128, n: 1024, q: 132_120_577n, qBits: 27, digitBits: 2 }
const DIGITS = 12

const half = (polynomial: Float64Array, first: 0 | 1): Float64Array =>
  new Float64Array(SMALL_RING.n).map((_, i) => polynomial[2 * i + first]!)

/** Switches a ciphertext's even coefficients to a key in the small ring, which halves its size. */
export class KeySwitch {
  /** The key in the small ring, which members would decrypt with. */
  readonly smallKey: Float64Array
  readonly #gadget: GadgetProduct
  readonly #rows: Ciphertext[]

  constructor(seal: Seal, key: Float64Array) {
    const base = 2 ** SMALL_RING.digitBits
    const maker = new KeyedBfvContext(seal, SMALL_RING, base ** DIGITS)
    this.smallKey = maker.keyCoefficients()
    this.#gadget = new GadgetProduct(seal, SMALL_RING, DIGITS)
    this.#rows = [half(key, 0), half(key, 1)].flatMap((part) =>
      Array.from({ length: DIGITS }, (_, d) =>
        this.#gadget.loadRow(maker.encrypt(part.map((value) => value * base ** (DIGITS - 1 - d)))),
      ),
    )
    maker.close()
  }

  /** The size of the switching key, which a leader would upload in each epoch. */
  get keyBytes(): number {
    return this.#rows.length * (SEED_BYTES + (SMALL_RING.n * SMALL_RING.qBits) / 8)
  }

  apply({ c0, c1 }: Pair): Pair {
    const odd = half(c1, 1)
    // Times Y, where Y^n = −1.
    const turned = odd.map((_, i) => (i === 0 ? 1 - odd.at(-1)! : odd[i - 1]!))
    const switched = this.#gadget.multiply([half(c1, 0), turned], this.#rows)
    return plus(switched, { c0: half(c0, 0), c1: new Float64Array(SMALL_RING.n) })
  }
}
