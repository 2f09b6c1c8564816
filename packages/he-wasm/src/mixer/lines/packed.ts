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

export function packedPirResponder(module: WebAssembly.Module): PirResponder {
  const kernel = new KernelInstance<LineExports>(module, PACKED)
  const { call } = kernel
  const queryGroups = new BlockPool(kernel, MASK_ROWS * UNIT)
  const clients = new Map<number, Client>()
  const wire = kernel.allocate(MASK_ROWS * pieceBytes)
  const zero = kernel.allocate(UNIT)
  const scratch = kernel.allocate(UNIT)
  const product = kernel.allocate(UNIT)
  /** Each group's plaintexts, and how many groups are in use. */
  const database: Pointer[] = []
  let groupCount = 0

  /** The last group may be short. Its missing ciphertexts are multiplied only by plaintexts of zeros. */
  function stageGroup(client: Client): void {
    const group = queryGroups.take()
    kernel.zero(wire, MASK_ROWS * pieceBytes)
    client.pieces.splice(0).forEach((piece, row) => kernel.write(wire + row * pieceBytes, piece))
    call.readMask(wire, PACKED.qBits, scratch, group)
    client.staged.push(group)
  }

  function free(groups: Pointer[]): void {
    for (const group of groups.splice(0)) queryGroups.give(group)
  }

  return {
    addPiece(id: number, _: QueryPart, index: number, piece: Uint8Array): void {
      const client = clients.get(id) ?? { inForce: [], staged: [], pieces: [] }
      clients.set(id, client)
      if (index === 0) {
        free(client.staged)
        client.pieces = []
      }
      if (client.pieces.push(piece) === MASK_ROWS) stageGroup(client)
    },

    commit(id: number): void {
      const client = clients.get(id)!
      if (client.pieces.length > 0) stageGroup(client)
      free(client.inForce)
      client.inForce = client.staged.splice(0)
    },

    setDatabase(mailboxes: Uint8Array): void {
      groupCount = Math.ceil(mailboxes.length / GROUP_BYTES)
      for (let group = 0; group < groupCount; group++) {
        const plaintexts = (database[group] ??= kernel.allocate(2 * UNIT))
        kernel.zero(wire, GROUP_BYTES)
        kernel.write(wire, mailboxes.subarray(group * GROUP_BYTES, (group + 1) * GROUP_BYTES))
        call.readPlaintexts(wire, PACKED.perPlaintext * PACKED.used, PACKED.plainBits, plaintexts)
      }
    },

    answer(id: number, out: Uint8Array): void {
      const { inForce } = clients.get(id)!
      for (let group = 0; group < Math.min(groupCount, inForce.length); group++)
        call.accumulate(product, database[group]!, inForce[group]!)
      call.recompose(product, scratch)
      call.writeDifference(scratch, zero, DOWN_C0_BITS, DOWN_C1_BITS, wire)
      out.set(kernel.bytes(wire, out.length))
    },

    remove(id: number): void {
      const client = clients.get(id)
      if (client) free([...client.inForce, ...client.staged])
      clients.delete(id)
    },

    close(): void {},
  }
}
