// Lifted (exponential) ElGamal, as Ueno, Mitsunari, Kobayashi and Murakami use it for audio. With the key s
// and a fresh r, a word m becomes S = (m + rs)·G and T = r·G. Then S − s·T is m·G, and a table gives m.
import type { Cipher, Cryptosystem, DecryptedFrame, EpochSecret } from '../../../member/cipher.ts'
import { hintOf } from '../../../member/speaker-hint.ts'
import { PLAIN_MODULUS } from '../../../params/compact/parameters.ts'
import { HINT_WORDS, NAMED_SPEAKERS } from '../../../params/suite.ts'
import { type CurveGroup, MclArena, POINT, type Pointer, SCALAR } from '../curve-group.ts'
import { arePoints } from '../point-format.ts'
import { type ElGamalLayout, MAX_SENDERS, MAX_SUM, NO_MASKS } from '../suite.ts'
import { ElGamalCheckWord } from './check-word.ts'
import { DiscreteLogTable } from './discrete-log-table.ts'
import { FixedBaseTable } from './fixed-base-table.ts'
import { bytesForScalar, fillRandomly, isKey, readScalars, scalarsFrom } from './scalars.ts'

/** They depend on the curve alone, so they serve every key. */
interface Tables {
  base: FixedBaseTable
  logarithms: DiscreteLogTable
}

export function elGamalCryptosystem(group: CurveGroup, layout: ElGamalLayout): Cryptosystem {
  const tables = { base: new FixedBaseTable(group), logarithms: new DiscreteLogTable(group) }
  return {
    createSecret: () => ({
      audioKey: fillRandomly(new Uint8Array(bytesForScalar(group.curve))),
      seed: fillRandomly(new Uint8Array(32)),
    }),
    open: (secret) =>
      isKey(group.curve, secret.audioKey) ? new ElGamalCipher(group, tables, layout, secret) : undefined,
  }
}

/** Encrypts and decrypts frames word by word, with lifted ElGamal. */
class ElGamalCipher implements Cipher {
  readonly #group: CurveGroup
  readonly #tables: Tables
  readonly #layout: ElGamalLayout
  readonly #sampleCount: number
  readonly #arena: MclArena
  readonly #checkWord: ElGamalCheckWord
  readonly #key: Pointer
  readonly #wire: Pointer
  /** S and T for each word. */
  readonly #pairs: Pointer
  /** m·G for each word. */
  readonly #lifted: Pointer
  /** r for each word. */
  readonly #nonces: Pointer
  readonly #word: Pointer

  constructor(group: CurveGroup, tables: Tables, layout: ElGamalLayout, { audioKey, seed }: EpochSecret) {
    const arena = (this.#arena = new MclArena(group))
    this.#group = group
    this.#tables = tables
    this.#layout = layout
    this.#sampleCount = layout.frameSamples + layout.overlapSamples
    this.#checkWord = new ElGamalCheckWord(group, tables.base, arena, seed, layout.words - 1)
    this.#key = scalarsFrom(group, arena, audioKey)
    this.#wire = arena.allocate(layout.bytes)
    this.#pairs = arena.allocate(layout.points * POINT)
    this.#lifted = arena.allocate(layout.words * POINT)
    this.#nonces = arena.allocate(layout.words * SCALAR)
    this.#word = arena.allocate(SCALAR)
  }

  encrypt(samples: Int16Array, member: number, speaking: boolean): Uint8Array {
    const { words, points, bytes } = this.#layout
    const group = this.#group
    if (samples.length !== this.#sampleCount) throw new RangeError(`A frame has ${this.#sampleCount} samples`)
    const values = new Int32Array(words - 1)
    values.set(samples)
    values.set(hintOf(member, speaking), this.#sampleCount)

    fillRandomly(group.bytes(this.#wire, words * bytesForScalar(group.curve)))
    readScalars(group, this.#nonces, this.#wire, words)
    values.forEach((value, i) => {
      group.call._mclBnFr_setInt32(this.#word, value)
      this.#encryptWord(i, this.#word)
    })
    this.#encryptWord(words - 1, this.#checkWord.compute(values))
    group.writePoints(this.#wire, this.#pairs, points)
    return group.bytes(this.#wire, bytes).slice()
  }

  decrypt(body: Uint8Array): DecryptedFrame | undefined {
    if (!arePoints(this.#group.curve, this.#layout.points, body)) return undefined
    this.#removeKey(body)
    const values = new Int32Array(this.#sampleCount + HINT_WORDS)
    const countAt = this.#sampleCount
    if (!this.#findWords(values, 0, countAt, MAX_SUM)) return undefined
    if (!this.#findWords(values, countAt, countAt + 1, MAX_SENDERS)) return undefined
    // With more than eight speakers the rest of the hint names nobody, and its logarithms are slow to find.
    const speakers = values[countAt]!
    const known = speakers > NAMED_SPEAKERS ? countAt + 1 : values.length
    if (!this.#findWords(values, countAt + 1, known, speakers * PLAIN_MODULUS)) return undefined
    if (!this.#checkWord.verify(values.subarray(0, known), this.#lifted)) return undefined
    return {
      samples: values.slice(0, countAt),
      hint: Float64Array.from(values.subarray(countAt), (sum) => sum % PLAIN_MODULUS),
    }
  }

  createMask(): Uint8Array {
    throw new RangeError(NO_MASKS)
  }

  close(): void {
    this.#arena.close()
  }

  /** Every member knows s, so both points are fixed-base multiples of G. This overwrites the word's nonce. */
  #encryptWord(i: number, word: Pointer): void {
    const { call } = this.#group
    const [nonce, pair] = [this.#nonces + i * SCALAR, this.#pairs + 2 * i * POINT]
    this.#tables.base.multiply(pair + POINT, nonce)
    call._mclBnFr_mul(nonce, nonce, this.#key)
    call._mclBnFr_add(nonce, nonce, word)
    this.#tables.base.multiply(pair, nonce)
  }

  /** Computes S − s·T. This is nearly all of a decryption's time, because T varies and so has no table. */
  #removeKey(body: Uint8Array): void {
    const { words, points, bytes } = this.#layout
    const { call } = this.#group
    this.#group.bytes(this.#wire, bytes).set(body)
    this.#group.readPoints(this.#pairs, this.#wire, points)
    for (let i = 0; i < words; i++) {
      const [lifted, pair] = [this.#lifted + i * POINT, this.#pairs + 2 * i * POINT]
      call._mclBnG1_mul(lifted, pair + POINT, this.#key)
      call._mclBnG1_sub(lifted, pair, lifted)
    }
    call._mclBnG1_normalizeVec(this.#lifted, this.#lifted, words)
  }

  #findWords(values: Int32Array, from: number, to: number, limit: number): boolean {
    for (let i = from; i < to; i++) {
      const value = this.#tables.logarithms.find(this.#lifted + i * POINT, limit)
      if (value === undefined) return false
      values[i] = value
    }
    return true
  }
}
