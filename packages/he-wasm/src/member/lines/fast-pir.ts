import { MAILBOX_BYTES } from '@sotto/protocol'
import type { BatchEncoder, Decryptor, Encryptor, SecretKey } from 'node-seal/allows'
import {
  CELL_BITS,
  COLUMN_PAIRS,
  decompressAnswer,
  FAST_PIR_RING,
  ROTATIONS,
  ROWS,
  toPieces,
} from '../../params/lines/fast-pir.ts'
import { BitWriter } from '../../params/rlwe/bits.ts'
import { RnsContext } from '../../params/rlwe/rns-context.ts'
import { deleteAll, type Seal, withTemporaries } from '../../params/rlwe/seal.ts'
import { packKey, unpackKey } from '../rlwe/key-format.ts'
import { secretKeyFactoryOf } from '../rlwe/secret-key-factory.ts'
import type { PirClient, PirClientFactory } from './pir-client.ts'

const { ringSize } = FAST_PIR_RING

export function fastPirClients(seal: Seal): PirClientFactory {
  let made: RnsContext | undefined
  const context = (): RnsContext => (made ??= new RnsContext(seal, FAST_PIR_RING))
  return {
    createKey: () => packKey(secretKeyFactoryOf(context()).create()),
    open: (key) => new FastPirClient(context(), unpackKey(key, ringSize)!),
  }
}

/** Makes FastPIR queries and decodes their answers. */
class FastPirClient implements PirClient {
  readonly #context: RnsContext
  readonly #key: SecretKey
  readonly #encoder: BatchEncoder
  readonly #encryptor: Encryptor
  readonly #decryptor: Decryptor

  constructor(context: RnsContext, key: Int8Array) {
    const { seal } = context
    const keys = secretKeyFactoryOf(context)
    this.#context = context
    this.#key = keys.open(key)
    this.#encoder = new seal.BatchEncoder(context.context)
    this.#encryptor = new seal.Encryptor(context.context, keys.unusedPublicKey, this.#key)
    this.#decryptor = new seal.Decryptor(context.context, this.#key)
  }

  rotationKeys(): Uint8Array[] {
    const context = this.#context
    return withTemporaries((temporary) => {
      const generator = temporary(new context.seal.KeyGenerator(context.context, this.#key))
      const keys = temporary(generator.createGaloisKeysWithSteps(Int32Array.from(ROTATIONS)))
      return toPieces(context.coefficientsOfGaloisKeys(keys, ROTATIONS))
    })
  }

  /** The one-hot vector is in both halves, so one product selects from two columns (section 4.4). */
  query(mailbox: number, mailboxes: number): Uint8Array[] {
    const context = this.#context
    return withTemporaries((temporary) => {
      const plain = temporary(new context.seal.Plaintext())
      const cipher = temporary(new context.seal.Ciphertext())
      return Array.from({ length: Math.ceil(mailboxes / ROWS) }, (_, block) => {
        const slots = new BigUint64Array(ringSize)
        slots[mailbox % ROWS] = slots[ROWS + (mailbox % ROWS)] = BigInt(block === Math.floor(mailbox / ROWS))
        this.#encoder.encode(slots, plain)
        this.#encryptor.encryptSymmetric(plain, cipher)
        return toPieces(context.coefficientsOf(cipher))
      }).flat()
    })
  }

  decode(answer: Uint8Array, mailbox: number): Uint8Array {
    const context = this.#context
    const pair = decompressAnswer(answer)
    const slots = withTemporaries((temporary) => {
      const plain = temporary(new context.seal.Plaintext())
      this.#decryptor.decrypt(temporary(context.load(pair, { primes: 1, scale: 1 })), plain)
      return this.#encoder.decodeBigUint64(plain) as BigUint64Array
    })

    const cells = new Uint8Array(Math.ceil((2 * COLUMN_PAIRS * CELL_BITS) / 8))
    const writer = new BitWriter(cells)
    for (let columns = 0; columns < COLUMN_PAIRS; columns++) {
      const slot = (mailbox - columns + ROWS) % ROWS
      writer.write(Number(slots[slot]), CELL_BITS)
      writer.write(Number(slots[ROWS + slot]), CELL_BITS)
    }
    return cells.subarray(0, MAILBOX_BYTES)
  }

  close(): void {
    deleteAll([this.#decryptor, this.#encryptor, this.#encoder, this.#key])
  }
}
