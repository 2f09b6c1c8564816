import { MAILBOX_BYTES, type QueryPart } from '@sotto/protocol'
import type { BatchEncoder, Ciphertext, GaloisKeys, Plaintext } from 'node-seal/allows'
import {
  CELL_BITS,
  COLUMN_PAIRS,
  compressAnswer,
  FAST_PIR,
  FAST_PIR_RING,
  fromPieces,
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

/** Answers FastPIR queries with SEAL. */
export class FastPirResponder implements PirResponder {
  readonly #context: RnsContext
  readonly #encoder: BatchEncoder
  readonly #clients = new Map<number, Client>()
  readonly #sums: Ciphertext[]
  readonly #product: Ciphertext
  /** The database: for each block of rows, a plaintext in NTT form for each pair of columns. */
  #blocks: Plaintext[][] = []

  constructor(seal: Seal) {
    this.#context = new RnsContext(seal, FAST_PIR_RING)
    this.#encoder = new seal.BatchEncoder(this.#context.context)
    this.#sums = Array.from({ length: COLUMN_PAIRS }, () => new seal.Ciphertext())
    this.#product = new seal.Ciphertext()
  }

  addPiece(id: number, part: QueryPart, index: number, piece: Uint8Array): void {
    const context = this.#context
    const client = this.#clients.get(id) ?? { inForce: [], staged: [], pieces: { keys: [], query: [] } }
    this.#clients.set(id, client)
    if (index === 0) client.pieces[part] = []
    if (index === 0 && part === 'query') deleteAll(client.staged.splice(0))
    const pieces = client.pieces[part]
    if (pieces.push(piece) < (part === 'keys' ? FAST_PIR.keyPieces : 2)) return
    const coefficients = fromPieces(pieces.splice(0))
    if (part === 'keys') {
      client.keys = context.loadGaloisKeys(coefficients, ROTATIONS)
    } else {
      client.staged.push(context.load(coefficients, { primes: 1, scale: 1 }))
      context.evaluator.cipherTransformToNttInplace(client.staged.at(-1)!)
    }
  }

  commit(id: number): void {
    const client = this.#clients.get(id)!
    deleteAll(client.inForce)
    client.inForce = client.staged.splice(0)
  }

  setDatabase(mailboxes: Uint8Array): void {
    const context = this.#context
    const blockBytes = ROWS * MAILBOX_BYTES
    deleteAll(this.#blocks.flat())
    this.#blocks = Array.from({ length: Math.ceil(mailboxes.length / blockBytes) }, (_, block) =>
      columnsOf(mailboxes.subarray(block * blockBytes, (block + 1) * blockBytes)).map((slots) => {
        const plain = new context.seal.Plaintext()
        this.#encoder.encode(slots, plain)
        context.evaluator.plainTransformToNttInplace(plain, context.parmsId(1))
        return plain
      }),
    )
  }

  answer(id: number, out: Uint8Array): void {
    const { evaluator } = this.#context
    const { keys, inForce } = this.#clients.get(id)!
    const sums = this.#sums
    sums.forEach((sum, columns) => {
      inForce.slice(0, this.#blocks.length).forEach((query, block) => {
        evaluator.multiplyPlain(query, this.#blocks[block]![columns]!, block === 0 ? sum : this.#product)
        if (block > 0) evaluator.addInplace(sum, this.#product)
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
    compressAnswer(this.#context.coefficientsOf(sums[0]!), out)
  }

  remove(id: number): void {
    const client = this.#clients.get(id)
    if (client) deleteAll([...client.inForce, ...client.staged])
    client?.keys?.delete()
    this.#clients.delete(id)
  }

  close(): void {
    for (const id of this.#clients.keys()) this.remove(id)
    deleteAll([...this.#blocks.flat(), ...this.#sums, this.#product, this.#encoder])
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
