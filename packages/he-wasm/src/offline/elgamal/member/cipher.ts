// Lifted (exponential) ElGamal, as Ueno, Mitsunari, Kobayashi and Murakami use it for audio. With the key s
// and a fresh r, a word m becomes S = (m + rs)·G and T = r·G. Then S − s·T is m·G, and a table gives m.
import type { Cipher, Cryptosystem, DecryptedFrame, EpochSecret } from '../../../member/cipher.ts'
import { hintOf, USUAL_HINT_MODULUS } from '../../../member/speaker-hint.ts'
import { HINT_WORDS, NAMED_SPEAKERS } from '../../../params/suite.ts'
import { type CurveGroup, MclArena, POINT, type Pointer, SCALAR } from '../curve-group.ts'
import { arePoints } from '../point-format.ts'
import { type ElGamalLayout, MAX_SENDERS, MAX_SUM, NO_MASKS } from '../suite.ts'
import { ElGamalCheckWord } from './check-word.ts'
import { discreteLogFinder, type LogFinder } from './discrete-log-table.ts'
import { type BaseMultiplier, fixedBaseMultiplier } from './fixed-base-table.ts'
import { bytesForScalar, fillRandomly, isKey, readScalars, scalarsFrom } from './scalars.ts'

interface Tables {
  group: CurveGroup
  multiplyBase: BaseMultiplier
  findLog: LogFinder
}

export function elGamalCryptosystem(group: CurveGroup, layout: ElGamalLayout): Cryptosystem {
  const tables = { group, multiplyBase: fixedBaseMultiplier(group), findLog: discreteLogFinder(group) }
  return {
    createSecret: () => ({
      audioKey: fillRandomly(new Uint8Array(bytesForScalar(group.curve))),
      seed: fillRandomly(new Uint8Array(32)),
    }),
    open: (secret) => openCipher(tables, layout, secret),
  }
}

function openCipher(tables: Tables, layout: ElGamalLayout, secret: EpochSecret): Cipher | undefined {
  const { group, multiplyBase, findLog } = tables
  if (!isKey(group.curve, secret.audioKey)) return undefined
  const { call } = group
  const { words, points, bytes } = layout
  const sampleCount = layout.frameSamples + layout.overlapSamples
  const arena = new MclArena(group)
  const checkWord = new ElGamalCheckWord(group, multiplyBase, arena, secret.seed, words - 1)
  const key = scalarsFrom(group, arena, secret.audioKey)
  const wire = arena.allocate(bytes)
  // For each word m, these hold S and T, then m·G, then r.
  const pairs = arena.allocate(points * POINT)
  const lifted = arena.allocate(words * POINT)
  const nonces = arena.allocate(words * SCALAR)
  const scalar = arena.allocate(SCALAR)

  /** Every member knows s, so both points are fixed-base multiples of G. This overwrites the word's nonce. */
  function encryptWord(i: number, word: Pointer): void {
    const [nonce, pair] = [nonces + i * SCALAR, pairs + 2 * i * POINT]
    multiplyBase(pair + POINT, nonce)
    call._mclBnFr_mul(nonce, nonce, key)
    call._mclBnFr_add(nonce, nonce, word)
    multiplyBase(pair, nonce)
  }

  /** Computes S − s·T. This is nearly all of a decryption's time, because T varies and so has no table. */
  function removeKey(body: Uint8Array): void {
    group.bytes(wire, bytes).set(body)
    group.readPoints(pairs, wire, points)
    for (let i = 0; i < words; i++) {
      const [point, pair] = [lifted + i * POINT, pairs + 2 * i * POINT]
      call._mclBnG1_mul(point, pair + POINT, key)
      call._mclBnG1_sub(point, pair, point)
    }
    call._mclBnG1_normalizeVec(lifted, lifted, words)
  }

  function findWords(values: Int32Array, from: number, to: number, limit: number): boolean {
    for (let i = from; i < to; i++) {
      const value = findLog(lifted + i * POINT, limit)
      if (value === undefined) return false
      values[i] = value
    }
    return true
  }

  return {
    encrypt(samples: Int16Array, member: number, speaking: boolean): Uint8Array {
      if (samples.length !== sampleCount) throw new RangeError(`A frame has ${sampleCount} samples`)
      const values = new Int32Array(words - 1)
      values.set(samples)
      values.set(hintOf(member, speaking), sampleCount)

      fillRandomly(group.bytes(wire, words * bytesForScalar(group.curve)))
      readScalars(group, nonces, wire, words)
      values.forEach((value, i) => {
        call._mclBnFr_setInt32(scalar, value)
        encryptWord(i, scalar)
      })
      encryptWord(words - 1, checkWord.compute(values))
      group.writePoints(wire, pairs, points)
      return group.bytes(wire, bytes).slice()
    },

    decrypt(body: Uint8Array): DecryptedFrame | undefined {
      if (!arePoints(group.curve, points, body)) return undefined
      removeKey(body)
      const values = new Int32Array(sampleCount + HINT_WORDS)
      const countAt = sampleCount
      if (!findWords(values, 0, countAt, MAX_SUM)) return undefined
      if (!findWords(values, countAt, countAt + 1, MAX_SENDERS)) return undefined
      // With more than eight speakers the rest of the hint names nobody, and its logarithms are slow to find.
      const speakers = values[countAt]!
      const known = speakers > NAMED_SPEAKERS ? countAt + 1 : values.length
      if (!findWords(values, countAt + 1, known, speakers * USUAL_HINT_MODULUS)) return undefined
      if (!checkWord.verify(values.subarray(0, known), lifted)) return undefined
      return {
        samples: values.slice(0, countAt),
        hint: {
          sums: Float64Array.from(values.subarray(countAt), (sum) => sum % USUAL_HINT_MODULUS),
          modulus: USUAL_HINT_MODULUS,
        },
      }
    },

    createMask(): Uint8Array {
      throw new RangeError(NO_MASKS)
    },

    close(): void {
      arena.close()
    },
  }
}
