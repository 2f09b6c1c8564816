import { MAILBOX_BYTES, type QueryPart } from '@sotto/protocol'
import type { Ciphertext, GaloisKeys, Plaintext } from 'node-seal/allows'
import {
  CELL_BITS,
  COLUMN_PAIRS,
  compressAnswer,
  FAST_PIR,
  FAST_PIR_RING,
  fromPieces,
  GALOIS_INDEXES,
  ROTATIONS,
  ROWS,
} from '../../params/lines/fast-pir.ts'
import { BitReader } from '../../params/rlwe/bits.ts'
import { RnsContext } from '../../params/rlwe/rns-context.ts'
import { deleteAll, type Seal } from '../../params/rlwe/seal.ts'
import type { PirResponder } from './pir-responder.ts'

interface Client {
  keys?: GaloisKeys
  inForce: Ciphertext[]
  staged: Ciphertext[]
  /** Pieces that do not yet make a whole ciphertext or key set. */
  pieces: Record<QueryPart, Uint8Array[]>
}

export function fastPirResponder(seal: Seal): PirResponder {
  const context = new RnsContext(seal, FAST_PIR_RING)
  const { evaluator } = context
  const encoder = new seal.BatchEncoder(context.context)
  const clients = new Map<number, Client>()
  const sums = Array.from({ length: COLUMN_PAIRS }, () => new seal.Ciphertext())
  const product = new seal.Ciphertext()
  /** The database: for each block of rows, a plaintext in NTT form for each pair of columns. */
  let blocks: Plaintext[][] = []

  return {
    addPiece(id: number, part: QueryPart, index: number, piece: Uint8Array): void {
      const client = clients.get(id) ?? { inForce: [], staged: [], pieces: { keys: [], query: [] } }
      clients.set(id, client)
      if (index === 0) client.pieces[part] = []
      if (index === 0 && part === 'query') deleteAll(client.staged.splice(0))
      const pieces = client.pieces[part]
      if (pieces.push(piece) < (part === 'keys' ? FAST_PIR.keyPieces : 2)) return
      const coefficients = fromPieces(pieces.splice(0))
      if (part === 'keys') {
        client.keys = context.loadKeySet(new seal.GaloisKeys(), coefficients, GALOIS_INDEXES)
      } else {
        client.staged.push(context.load(coefficients, { primes: 1, scale: 1 }))
        evaluator.cipherTransformToNttInplace(client.staged.at(-1)!)
      }
    },

    commit(id: number): void {
      const client = clients.get(id)!
      deleteAll(client.inForce)
      client.inForce = client.staged.splice(0)
    },

    setDatabase(mailboxes: Uint8Array): void {
      const blockBytes = ROWS * MAILBOX_BYTES
      deleteAll(blocks.flat())
      blocks = Array.from({ length: Math.ceil(mailboxes.length / blockBytes) }, (_, block) =>
        columnsOf(mailboxes.subarray(block * blockBytes, (block + 1) * blockBytes)).map((slots) => {
          const plain = new seal.Plaintext()
          encoder.encode(slots, plain)
          evaluator.plainTransformToNttInplace(plain, context.parmsId(1))
          return plain
        }),
      )
    },

    answer(id: number, out: Uint8Array): void {
      const { keys, inForce } = clients.get(id)!
      sums.forEach((sum, columns) => {
        inForce.slice(0, blocks.length).forEach((query, block) => {
          evaluator.multiplyPlain(query, blocks[block]![columns]!, block === 0 ? sum : product)
          if (block > 0) evaluator.addInplace(sum, product)
        })
        evaluator.cipherTransformFromNttInplace(sum)
      })
      // In a tree, each rotation is by a power of two, and so takes one key switch (section 4.3).
      for (const step of ROTATIONS) {
        for (let left = 0; left + step < COLUMN_PAIRS; left += 2 * step) {
          evaluator.rotateRowsInplace(sums[left + step]!, step, keys!)
          evaluator.addInplace(sums[left]!, sums[left + step]!)
        }
      }
      compressAnswer(context.coefficientsOf(sums[0]!), out)
    },

    remove(id: number): void {
      const client = clients.get(id)
      if (client) deleteAll([...client.inForce, ...client.staged])
      client?.keys?.delete()
      clients.delete(id)
    },

    close(): void {
      for (const id of clients.keys()) this.remove(id)
      deleteAll([...blocks.flat(), ...sums, product, encoder])
    },
  }
}

/** The slots of each plaintext of one block. */
function columnsOf(mailboxes: Uint8Array): BigUint64Array[] {
  const words = Array.from({ length: COLUMN_PAIRS }, () => new Uint32Array(2 * FAST_PIR_RING.ringSize))
  for (let row = 0; row * MAILBOX_BYTES < mailboxes.length; row++) {
    const reader = new BitReader(mailboxes.subarray(row * MAILBOX_BYTES, (row + 1) * MAILBOX_BYTES))
    for (const slots of words) {
      slots[2 * row] = reader.read(CELL_BITS)
      slots[2 * (ROWS + row)] = reader.read(CELL_BITS)
    }
  }
  return words.map(({ buffer }) => new BigUint64Array(buffer))
}
