import { MAILBOX_BYTES, type QueryPart } from '@sotto/protocol'
import { PACKED, PACKED_SELECTION } from '../../params/lines/packed.ts'
import { BlockPool, KernelInstance, MAX_DIGITS, type Pointer } from '../kernel.ts'
import type { PirResponder } from './pir-responder.ts'

const { pieceBytes } = PACKED_SELECTION
/** c0 and c1. */
const PARTS = 2
const FIELDS = PACKED.perPlaintext * PACKED.used
/** The kernel multiplies a group of four plaintexts by four ciphertexts at a time. */
const GROUP_BYTES = MAX_DIGITS * PACKED.perPlaintext * MAILBOX_BYTES

interface LineExports {
  readPlaintext(packed: Pointer, first: number, count: number, bits: number, residues: Pointer): void
}

interface Client {
  inForce: Pointer[]
  staged: Pointer[]
  /** The pieces of a group that is not yet full. */
  pieces: Uint8Array[]
}

export function packedPirResponder(module: WebAssembly.Module): PirResponder {
  const kernel = new KernelInstance<LineExports>(module, PACKED.n)
  const { call, torusBytes, fractionBytes, residueBytes } = kernel
  const queryBytes = PARTS * MAX_DIGITS * residueBytes
  const pool = new BlockPool(kernel)
  const clients = new Map<number, Client>()
  const wire = kernel.allocate(Math.max(pieceBytes, GROUP_BYTES))
  const scratch = kernel.allocate(PARTS * fractionBytes)
  const product = kernel.allocate(PARTS * 2 * residueBytes)
  /** Each group's plaintexts, and how many groups are in use. */
  const database: Pointer[] = []
  let groupCount = 0

  /** The last group may be short. Its missing ciphertexts are zeros. */
  function stageGroup(client: Client): void {
    const group = pool.take(queryBytes)
    kernel.zero(group, queryBytes)
    for (const [row, piece] of client.pieces.splice(0).entries()) {
      kernel.write(wire, piece)
      kernel.readSeeded(wire, PACKED, scratch)
      for (let part = 0; part < PARTS; part++)
        call.prepareRow(scratch + part * fractionBytes, 1, group + (part * MAX_DIGITS + row) * residueBytes)
    }
    client.staged.push(group)
  }

  function free(groups: Pointer[]): void {
    for (const group of groups.splice(0)) pool.give(group, queryBytes)
  }

  return {
    addPiece(id: number, _: QueryPart, index: number, piece: Uint8Array): void {
      const client = clients.get(id) ?? { inForce: [], staged: [], pieces: [] }
      clients.set(id, client)
      if (index === 0) {
        free(client.staged)
        client.pieces = []
      }
      if (client.pieces.push(piece) === MAX_DIGITS) stageGroup(client)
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
        const plaintexts = (database[group] ??= kernel.allocate(MAX_DIGITS * residueBytes))
        kernel.zero(wire, GROUP_BYTES)
        kernel.write(wire, mailboxes.subarray(group * GROUP_BYTES, (group + 1) * GROUP_BYTES))
        for (let row = 0; row < MAX_DIGITS; row++)
          call.readPlaintext(wire, row * FIELDS, FIELDS, PACKED.plainBits, plaintexts + row * residueBytes)
      }
    },

    answer(id: number, out: Uint8Array): void {
      const { inForce } = clients.get(id)!
      for (let group = 0; group < Math.min(groupCount, inForce.length); group++)
        call.accumulate(product, PARTS, database[group]!, MAX_DIGITS, inForce[group]!)
      kernel.zero(scratch, PARTS * torusBytes)
      call.recompose(product, PARTS, scratch)
      const [c0Bits, c1Bits] = PACKED.precision
      call.pack(scratch + torusBytes, PACKED.n, c1Bits, call.pack(scratch, PACKED.used, c0Bits, wire))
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
