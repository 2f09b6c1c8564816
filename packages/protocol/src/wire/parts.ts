// A value that does not fit a snapshot's fixed space travels in parts, in any order.
import { concatBytes } from '@noble/hashes/utils.js'
import { z } from 'zod'
import { bytes, pack, u32, unpack } from './encoding.ts'

const PART_BYTES = 640
/** Enough for the longest roll. */
const MOST_PARTS = 1024
const MOST_INCOMPLETE = 64

export const Part = z.object({
  id: u32,
  index: u32.max(MOST_PARTS - 1),
  count: u32.min(1).max(MOST_PARTS),
  bytes: bytes(1, PART_BYTES),
})
export type Part = z.infer<typeof Part>

export const randomId = (): number => 2 ** 31 + (crypto.getRandomValues(new Uint32Array(1))[0]! >>> 1)

export function toParts(value: unknown, id: number = randomId()): Part[] {
  const packed = pack(value)
  const count = Math.ceil(packed.length / PART_BYTES)
  return Array.from({ length: count }, (_, index) => ({
    id,
    index,
    count,
    bytes: packed.subarray(index * PART_BYTES, (index + 1) * PART_BYTES),
  }))
}

export class PartJoiner {
  readonly #incomplete = new Map<number, Map<number, Uint8Array>>()

  /** Returns the value once its last part has come, if it fits the schema. */
  add<T>(schema: z.ZodType<T>, { id, index, count, bytes: piece }: Part): T | undefined {
    const parts = this.#incomplete.get(id) ?? new Map<number, Uint8Array>()
    this.#incomplete.delete(id)
    if (parts.set(index, piece.slice()).size >= count)
      return unpack(schema, concatBytes(...[...parts].sort(([a], [b]) => a - b).map(([, one]) => one)))
    if (this.#incomplete.set(id, parts).size > MOST_INCOMPLETE)
      this.#incomplete.delete(this.#incomplete.keys().next().value!)
    return undefined
  }
}
