import { MAILBOX_BYTES, type QueryPart } from '@sotto/protocol'
import { DOWN_C0_BITS, DOWN_C1_BITS, MASK_ROWS } from '../../params/compact/parameters.ts'
import { PACKED, PACKED_SELECTION } from '../../params/lines/packed.ts'
import { BlockPool, KernelInstance, type Pointer } from '../kernel.ts'
import type { PirResponder } from './pir-responder.ts'

const { pieceBytes } = PACKED_SELECTION
const UNIT = 16 * PACKED.n
/** The kernel multiplies a group of four plaintexts by four ciphertexts at a time. */
const GROUP_BYTES = MASK_ROWS * PACKED.perPlaintext * MAILBOX_BYTES

interface LineExports {
  readPlaintexts(packed: Pointer, fields: number, bits: number, digits: Pointer): void
}

interface Client {
  inForce: Pointer[]
  staged: Pointer[]
  /** The pieces of a group that is not yet full. */
  pieces: Uint8Array[]
}

/** Answers packed PIR queries in the SIMD kernel. */
export class PackedPirResponder implements PirResponder {
  readonly #kernel: KernelInstance<LineExports>
  readonly #queryGroups: BlockPool
  readonly #clients = new Map<number, Client>()
  readonly #wire: Pointer
  readonly #zero: Pointer
  readonly #scratch: Pointer
  readonly #product: Pointer
  readonly #plaintexts: Pointer[] = []
  #groups = 0

  constructor(module: WebAssembly.Module) {
    const kernel = (this.#kernel = new KernelInstance<LineExports>(module, PACKED))
    this.#queryGroups = new BlockPool(kernel, MASK_ROWS * UNIT)
    this.#wire = kernel.allocate(MASK_ROWS * pieceBytes)
    this.#zero = kernel.allocate(UNIT)
    this.#scratch = kernel.allocate(UNIT)
    this.#product = kernel.allocate(UNIT)
  }

  addPiece(id: number, _: QueryPart, index: number, piece: Uint8Array): void {
    const client = this.#clients.get(id) ?? { inForce: [], staged: [], pieces: [] }
    this.#clients.set(id, client)
    if (index === 0) {
      this.#free(client.staged)
      client.pieces = []
    }
    if (client.pieces.push(piece) === MASK_ROWS) this.#stageGroup(client)
  }

  commit(id: number): void {
    const client = this.#clients.get(id)!
    if (client.pieces.length > 0) this.#stageGroup(client)
    this.#free(client.inForce)
    client.inForce = client.staged.splice(0)
  }

  setDatabase(mailboxes: Uint8Array): void {
    const kernel = this.#kernel
    this.#groups = Math.ceil(mailboxes.length / GROUP_BYTES)
    for (let group = 0; group < this.#groups; group++) {
      const plaintexts = (this.#plaintexts[group] ??= kernel.allocate(2 * UNIT))
      kernel.zero(this.#wire, GROUP_BYTES)
      kernel.write(this.#wire, mailboxes.subarray(group * GROUP_BYTES, (group + 1) * GROUP_BYTES))
      kernel.call.readPlaintexts(this.#wire, PACKED.perPlaintext * PACKED.used, PACKED.plainBits, plaintexts)
    }
  }

  answer(id: number, out: Uint8Array): void {
    const { call } = this.#kernel
    const { inForce } = this.#clients.get(id)!
    for (let group = 0; group < Math.min(this.#groups, inForce.length); group++)
      call.accumulate(this.#product, this.#plaintexts[group]!, inForce[group]!)
    call.recompose(this.#product, this.#scratch)
    call.writeDifference(this.#scratch, this.#zero, DOWN_C0_BITS, DOWN_C1_BITS, this.#wire)
    out.set(this.#kernel.bytes(this.#wire, out.length))
  }

  remove(id: number): void {
    const client = this.#clients.get(id)
    if (client) this.#free([...client.inForce, ...client.staged])
    this.#clients.delete(id)
  }

  close(): void {}

  /** The last group may be short. Its missing ciphertexts are multiplied only by plaintexts of zeros. */
  #stageGroup(client: Client): void {
    const kernel = this.#kernel
    const group = this.#queryGroups.take()
    kernel.zero(this.#wire, MASK_ROWS * pieceBytes)
    client.pieces.splice(0).forEach((piece, row) => kernel.write(this.#wire + row * pieceBytes, piece))
    kernel.call.readMask(this.#wire, PACKED.qBits, this.#scratch, group)
    client.staged.push(group)
  }

  #free(groups: Pointer[]): void {
    for (const group of groups.splice(0)) this.#queryGroups.give(group)
  }
}
