import { shake256 } from '@noble/hashes/sha3.js'
import { transcript } from '@sotto/protocol'
import { type CurveGroup, type MclArena, POINT, type Pointer, SCALAR } from '../curve-group.ts'
import type { BaseMultiplier } from './fixed-base-table.ts'
import { bytesForScalar, scalarsFrom } from './scalars.ts'

/** A linearly homomorphic MAC modulo the group's order. It is too large to decrypt, so it is compared as a point. */
export class ElGamalCheckWord {
  readonly #group: CurveGroup
  readonly #multiplyBase: BaseMultiplier
  readonly #covered: number
  readonly #form: Pointer
  readonly #term: Pointer
  readonly #total: Pointer
  readonly #expected: Pointer
  readonly #product: Pointer

  constructor(group: CurveGroup, base: BaseMultiplier, arena: MclArena, seed: Uint8Array, covered: number) {
    const dkLen = covered * bytesForScalar(group.curve)
    this.#group = group
    this.#multiplyBase = base
    this.#covered = covered
    this.#form = scalarsFrom(group, arena, shake256(transcript('elgamal check word', seed), { dkLen }))
    this.#term = arena.allocate(SCALAR)
    this.#total = arena.allocate(SCALAR)
    this.#expected = arena.allocate(POINT)
    this.#product = arena.allocate(POINT)
  }

  /** The returned scalar is valid until the next call. */
  compute(words: Int32Array): Pointer {
    const { call } = this.#group
    call._mclBnFr_setInt32(this.#total, 0)
    words.forEach((word, i) => {
      call._mclBnFr_setInt32(this.#term, word)
      call._mclBnFr_mul(this.#term, this.#term, this.#form + i * SCALAR)
      call._mclBnFr_add(this.#total, this.#total, this.#term)
    })
    return this.#total
  }

  /** `points` has m·G for each word m, and then for the check word. `known` has the first words' values. */
  verify(known: Int32Array, points: Pointer): boolean {
    const { call } = this.#group
    this.#multiplyBase(this.#expected, this.compute(known))
    for (let i = known.length; i < this.#covered; i++) {
      call._mclBnG1_mul(this.#product, points + i * POINT, this.#form + i * SCALAR)
      call._mclBnG1_add(this.#expected, this.#expected, this.#product)
    }
    return call._mclBnG1_isEqual(this.#expected, points + this.#covered * POINT) === 1
  }
}
