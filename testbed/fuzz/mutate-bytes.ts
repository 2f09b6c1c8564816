import type { Random } from '../random.ts'

/** Boundary values of a byte, and the MessagePack headers that announce a length. */
const ODD_BYTES = [0, 1, 0x7f, 0x80, 0xff, 0x81, 0x91, 0xc1, 0xc6, 0xc7, 0xcf, 0xdb, 0xdc, 0xdd, 0xde, 0xdf]
const HEADER_BYTES = 64

type Mutation = (bytes: Uint8Array, at: number, random: Random) => Uint8Array

const OVERWRITES: Mutation[] = [
  (bytes, at, random) => bytes.fill((bytes[at] ?? 0) ^ (1 << random.below(8)), at, at + 1),
  (bytes, at, random) => bytes.fill((bytes[at] ?? 0) + random.below(9) - 4, at, at + 1),
  (bytes, at, random) => bytes.fill(random.pick(ODD_BYTES), at, at + 1),
  (bytes, at, random) => bytes.fill(random.pick([0, 0xff]), at, at + random.size(5)),
  (bytes, at, random) => {
    const from = random.below(bytes.length)
    return bytes.copyWithin(at, from, from + random.size(6))
  },
]

const RESIZES: Mutation[] = [
  (bytes, at) => bytes.subarray(0, at),
  (bytes, at, random) => spliced(bytes, at, random.size(5), new Uint8Array()),
  (bytes, at, random) => spliced(bytes, at, 0, random.bytes(random.size(5))),
  (bytes, at, random) => spliced(bytes, at, 0, bytes.subarray(at, at + random.size(8))),
  // A long run of one byte exposes deep recursion and superlinear time.
  (bytes, at, random) => {
    const run = new Uint8Array(random.size(random.oneIn(50) ? 17 : 6))
    return spliced(bytes, at, 0, run.fill(random.pick(ODD_BYTES)))
  },
]

const MUTATIONS = [...OVERWRITES, ...OVERWRITES, ...RESIZES]

export function mutateBytes(sample: Uint8Array, random: Random): Uint8Array {
  return mutate(sample, MUTATIONS, random)
}

/** Keeps the length, for inputs that a wrong length would stop at the first check. */
export function overwriteBytes(sample: Uint8Array, random: Random): Uint8Array {
  return mutate(sample, OVERWRITES, random)
}

function mutate(sample: Uint8Array, mutations: readonly Mutation[], random: Random): Uint8Array {
  let bytes: Uint8Array = sample.slice()
  for (let left = random.size(2); left > 0; left--)
    bytes = random.pick(mutations)(bytes, placeIn(bytes.length, random), random)
  return bytes
}

/** Favours the start and the end, where headers and padding are. */
function placeIn(length: number, random: Random): number {
  if (random.oneIn(8)) return Math.max(0, length - random.size(3))
  return random.below(random.oneIn(3) ? Math.min(length, HEADER_BYTES) : length)
}

function spliced(bytes: Uint8Array, at: number, removed: number, added: Uint8Array): Uint8Array {
  return new Uint8Array(Buffer.concat([bytes.subarray(0, at), added, bytes.subarray(at + removed)]))
}
