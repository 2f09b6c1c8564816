import { decode, Encoder } from '@msgpack/msgpack'
import { z } from 'zod'
import { hasHonestLengths } from './msgpack-lengths.ts'

/** The first byte of every message and frame. Both ends must have the same: nothing is negotiated. */
export const PROTOCOL_VERSION = 2

/** Stored keys and signatures depend on this, so it never follows the protocol's version. */
const STORED_VERSION = 1

export const DECODE_FAILURES = ['size', 'version', 'malformed'] as const
export type DecodeFailure = (typeof DECODE_FAILURES)[number]

export const u32 = z.int().min(0).max(0xffff_ffff)

export function bytes(min: number, max: number = min): z.ZodType<Uint8Array> {
  return z.custom<Uint8Array>(
    (value) => value instanceof Uint8Array && value.length >= min && value.length <= max,
  )
}

export function keyOf<Key extends string>(table: Record<Key, unknown>): z.ZodEnum<{ [K in Key]: K }> {
  return z.enum(Object.keys(table) as Key[])
}

/** Like `z.array`, but stops at the first bad item. Describing a message full of them takes zod 0.5 s. */
export function list<T>(item: z.ZodType<T>, most: number): z.ZodType<T[]> {
  const isList = (value: unknown): boolean =>
    Array.isArray(value) && value.length <= most && value.every((one) => item.safeParse(one).success)
  return z.custom<unknown[]>(isList).pipe(z.array(item))
}

export function message<const Type extends string, Shape extends z.ZodRawShape>(
  type: Type,
  shape: Shape,
): z.ZodObject<{ type: z.ZodLiteral<Type> } & Shape> {
  return z.object({ type: z.literal(type), ...shape })
}

/** The server's number for one connection to a meeting. */
export const seat = u32.clone()
/** The number by which frames and masks name the audio key that they are under. */
export const epoch = u32.min(1)

const encoder = new Encoder({ sortKeys: true, ignoreUndefined: true })

export function pack(value: unknown): Uint8Array {
  return encoder.encode(value)
}

export function unpack<T>(schema: z.ZodType<T>, packed: Uint8Array): T | undefined {
  return hasHonestLengths(packed) ? orUndefined(() => schema.parse(decode(packed))) : undefined
}

/** What `attempt` returns, or undefined if it throws, as parsers and ciphers do on bad input. */
export function orUndefined<T>(attempt: () => T): T | undefined {
  try {
    return attempt()
  } catch {
    return undefined
  }
}

/** A deep copy for keeping. Decoded bytes are views of the whole message, all of which `structuredClone` copies. */
export function compactCopy<T>(value: T): T {
  return decode(pack(value)) as T
}

const LENGTH_BYTES = 4

/** Packs a value into exactly `size` bytes, so that its length reveals nothing about it. */
export function packPadded(value: unknown, size: number): Uint8Array {
  const packed = pack(value)
  if (LENGTH_BYTES + packed.length > size)
    throw new RangeError(`${packed.length} bytes do not fit in ${size}`)
  const padded = new Uint8Array(size)
  viewOf(padded).setUint32(0, packed.length)
  padded.set(packed, LENGTH_BYTES)
  return padded
}

export function packInBlocks(value: unknown, blockBytes: number): Uint8Array {
  return packPadded(value, blockBytes * Math.ceil((LENGTH_BYTES + pack(value).length) / blockBytes))
}

export function unpackPadded<T>(schema: z.ZodType<T>, padded: Uint8Array): T | undefined {
  if (padded.length < LENGTH_BYTES) return undefined
  const end = LENGTH_BYTES + viewOf(padded).getUint32(0)
  return end > padded.length ? undefined : unpack(schema, padded.subarray(LENGTH_BYTES, end))
}

/** Encodes the input of a signature, hash or key derivation. The label gives domain separation. */
export function transcript(label: string, ...parts: unknown[]): Uint8Array {
  return pack(['sotto', PROTOCOL_VERSION, label, ...parts])
}

/** The same, for what outlives a protocol version: charters, endorsements, contact keys and their codes. */
export function storedTranscript(label: string, ...parts: unknown[]): Uint8Array {
  return pack(['sotto', STORED_VERSION, label, ...parts])
}

export function viewOf(array: Uint8Array): DataView {
  return new DataView(array.buffer, array.byteOffset, array.byteLength)
}
