// Changes one place in a value and keeps the rest, so that it still decodes and reaches the schema.
import { pack, PROTOCOL_VERSION } from '@sotto/protocol'
import type { Random } from '../random.ts'
import { mutateBytes, overwriteBytes } from './mutate-bytes.ts'
import { mutateText } from './mutate-text.ts'

// prettier-ignore
const ODD_NUMBERS = [
  0, 1, 2, 3, 16, 17, 255, 256, 0xffff, 0x1_0000, 2 ** 31, 2 ** 32 - 1, 2 ** 32, 2 ** 53 - 1, 2 ** 53,
  -1, -0, 0.5, NaN, Infinity,
]
const ODD_VALUES = [
  null,
  undefined,
  true,
  0,
  '',
  [],
  [[]],
  {},
  { length: 1e9 },
  new Uint8Array(),
  new Date(0),
]
const ODD_KEYS = ['__proto__', 'constructor', 'toString', 'length', 'type', '', '0']

export function mutateValue(value: unknown, random: Random): unknown {
  if (random.oneIn(16)) return random.pick(ODD_VALUES)
  if (typeof value === 'boolean') return !value
  if (typeof value === 'number')
    return random.oneIn(2) ? random.pick(ODD_NUMBERS) : value + random.pick([-2, -1, 1, 2])
  if (typeof value === 'string') return mutateText(value, random)
  if (value instanceof Uint8Array) return (random.oneIn(4) ? mutateBytes : overwriteBytes)(value, random)
  if (Array.isArray(value)) return mutateArray(value, random)
  return typeof value === 'object' && value !== null ? mutateObject(value, random) : random.pick(ODD_VALUES)
}

/** Returns a mutation if the schema accepts it, and otherwise the sample. */
export function mutateWithin<T>(
  schema: { safeParse(value: unknown): { data?: T } },
  sample: T,
  random: Random,
): T {
  return schema.safeParse(mutateValue(sample, random)).data ?? sample
}

/** MessagePack with a changed value, changed bytes, or both. */
export function mutatePacked(sample: unknown, random: Random): Uint8Array {
  return mutateEncoded(sample, pack, mutateBytes, random)
}

/** The same as a message. `encodeMessage` would not do, since it takes a value and not bytes. */
export function mutateMessage(sample: unknown, random: Random): Uint8Array {
  return new Uint8Array(Buffer.concat([Uint8Array.of(PROTOCOL_VERSION), mutatePacked(sample, random)]))
}

export function mutateJson(sample: unknown, random: Random): string {
  return mutateEncoded(sample, (value) => JSON.stringify(value ?? null), mutateText, random)
}

function mutateEncoded<Encoded>(
  sample: unknown,
  encode: (value: unknown) => Encoded,
  damage: (encoded: Encoded, random: Random) => Encoded,
  random: Random,
): Encoded {
  if (random.oneIn(3)) return damage(encode(random.oneIn(4) ? mutateValue(sample, random) : sample), random)
  const value = mutateValue(sample, random)
  return encode(random.oneIn(4) ? mutateValue(value, random) : value)
}

function mutateArray(items: readonly unknown[], random: Random): unknown[] {
  if (items.length === 0) return [random.pick(ODD_VALUES)]
  const at = random.below(items.length)
  if (random.oneIn(8)) return items.toSpliced(at, random.size(3))
  if (random.oneIn(8))
    return items.toSpliced(
      at,
      0,
      ...Array<unknown>(random.size(random.oneIn(50) ? 9 : 3)).fill(random.pick(items)),
    )
  return items.with(at, mutateValue(items[at], random))
}

function mutateObject(fields: object, random: Random): object {
  const entries: [string, unknown][] = Object.entries(fields)
  if (entries.length === 0 || random.oneIn(16))
    return { ...fields, [random.pick(ODD_KEYS)]: random.pick(ODD_VALUES) }
  const [key, value] = random.pick(entries)
  return { ...fields, [key]: random.oneIn(16) ? random.pick(entries)[1] : mutateValue(value, random) }
}
