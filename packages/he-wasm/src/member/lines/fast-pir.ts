import { MAILBOX_BYTES } from '@sotto/protocol'
import {
  CELL_BITS,
  COLUMN_PAIRS,
  decompressAnswer,
  FAST_PIR_RING,
  GALOIS_INDEXES,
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
    open: (key) => fastPirClient(context(), unpackKey(key, ringSize)!),
  }
}

function fastPirClient(context: RnsContext, coefficients: Int8Array): PirClient {
  const { seal } = context
  const factory = secretKeyFactoryOf(context)
  const key = factory.open(coefficients)
  const encoder = new seal.BatchEncoder(context.context)
  const encryptor = new seal.Encryptor(context.context, factory.unusedPublicKey, key)
  const decryptor = new seal.Decryptor(context.context, key)

  return {
    rotationKeys(): Uint8Array[] {
      return withTemporaries((temporary) => {
        const generator = temporary(new seal.KeyGenerator(context.context, key))
        const keys = temporary(generator.createGaloisKeysWithSteps(Int32Array.from(ROTATIONS)))
        return toPieces(context.coefficientsOfKeySet(keys, GALOIS_INDEXES))
      })
    },

    /** The one-hot vector is in both halves, so one product selects from two columns (section 4.4). */
    query(mailbox: number, mailboxes: number): Uint8Array[] {
      return withTemporaries((temporary) => {
        const plain = temporary(new seal.Plaintext())
        const cipher = temporary(new seal.Ciphertext())
        return Array.from({ length: Math.ceil(mailboxes / ROWS) }, (_, block) => {
          const slots = new BigUint64Array(ringSize)
          slots[mailbox % ROWS] = slots[ROWS + (mailbox % ROWS)] = BigInt(
            block === Math.floor(mailbox / ROWS),
          )
          encoder.encode(slots, plain)
          encryptor.encryptSymmetric(plain, cipher)
          return toPieces(context.coefficientsOf(cipher))
        }).flat()
      })
    },

    decode(answer: Uint8Array, mailbox: number): Uint8Array {
      const pair = decompressAnswer(answer)
      const slots = withTemporaries((temporary) => {
        const plain = temporary(new seal.Plaintext())
        decryptor.decrypt(temporary(context.load(pair, { primes: 1, scale: 1 })), plain)
        return encoder.decodeBigUint64(plain) as BigUint64Array
      })

      const cells = new Uint8Array(Math.ceil((2 * COLUMN_PAIRS * CELL_BITS) / 8))
      const writer = new BitWriter(cells)
      for (let columns = 0; columns < COLUMN_PAIRS; columns++) {
        const slot = (mailbox - columns + ROWS) % ROWS
        writer.write(Number(slots[slot]), CELL_BITS)
        writer.write(Number(slots[ROWS + slot]), CELL_BITS)
      }
      return cells.subarray(0, MAILBOX_BYTES)
    },

    close(): void {
      deleteAll([decryptor, encryptor, encoder, key])
    },
  }
}
