// Writes the rounds of BLAKE2b's compression function (RFC 7693, section 3.2) as AssemblyScript. That language has no
// macros, and only unrolled rounds keep the sixteen words in registers.
import { mkdirSync, writeFileSync } from 'node:fs'

const ROUNDS = 12
const SIGMA = [
  [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15],
  [14, 10, 4, 8, 9, 15, 13, 6, 1, 12, 0, 2, 11, 7, 5, 3],
  [11, 8, 12, 0, 5, 2, 15, 13, 10, 14, 3, 6, 7, 1, 9, 4],
  [7, 9, 3, 1, 13, 12, 11, 14, 2, 6, 5, 10, 4, 0, 15, 8],
  [9, 0, 5, 7, 2, 4, 10, 15, 14, 1, 11, 12, 6, 8, 3, 13],
  [2, 12, 6, 10, 0, 11, 8, 3, 4, 13, 7, 5, 15, 14, 1, 9],
  [12, 5, 1, 15, 14, 13, 4, 10, 0, 7, 6, 3, 9, 2, 8, 11],
  [13, 11, 7, 14, 12, 1, 3, 9, 5, 0, 15, 4, 8, 6, 2, 10],
  [6, 15, 14, 9, 11, 3, 0, 8, 12, 2, 13, 7, 1, 4, 10, 5],
  [10, 2, 8, 4, 7, 6, 1, 5, 15, 11, 9, 14, 3, 12, 13, 0],
]
/** The words that each call of G in a round mixes: four columns, and then four diagonals. */
const STEPS = [
  [0, 4, 8, 12],
  [1, 5, 9, 13],
  [2, 6, 10, 14],
  [3, 7, 11, 15],
  [0, 5, 10, 15],
  [1, 6, 11, 12],
  [2, 7, 8, 13],
  [3, 4, 9, 14],
]

/** @type {(count: number, line: (i: number) => string) => string} */
const repeat = (count, line) => Array.from({ length: count }, (_, i) => line(i)).join('\n')

/** @type {(a: string, word: number) => string} A block's second half is zeros, which need no adding. */
const plusMessage = (a, word) => (word < 8 ? `i64x2.add(${a}, v128.load(block, ${16 * word}))` : a)

/** @type {(round: number, step: number) => string} */
function g(round, step) {
  const [a, b, c, d] = STEPS[step].map((word) => `v${word}`)
  const [x, y] = SIGMA[round % SIGMA.length].slice(2 * step)
  return `
  ${a} = i64x2.add(${plusMessage(a, x)}, ${b})
  ${d} = ror32(v128.xor(${d}, ${a}))
  ${c} = i64x2.add(${c}, ${d})
  ${b} = v128.relaxed_swizzle(v128.xor(${b}, ${c}), ror24)
  ${a} = i64x2.add(${plusMessage(a, y)}, ${b})
  ${d} = v128.relaxed_swizzle(v128.xor(${d}, ${a}), ror16)
  ${c} = i64x2.add(${c}, ${d})
  ${b} = ror63(v128.xor(${b}, ${c}))`
}

/** @type {(i: number) => string} Stores two words of each lane's digest. */
const storePair = (i) => `
  v128.store(first, i64x2.shuffle(v${2 * i}, v${2 * i + 1}, 0, 2), ${16 * i})
  v128.store(second, i64x2.shuffle(v${2 * i}, v${2 * i + 1}, 1, 3), ${16 * i})`

const source = `// Written by kernel/unroll-blake2b.mjs.
// A relaxed swizzle is one instruction, and exact for indices in range.
const SWIZZLES = memory.data<u8>([
  3, 4, 5, 6, 7, 0, 1, 2, 11, 12, 13, 14, 15, 8, 9, 10,
  2, 3, 4, 5, 6, 7, 0, 1, 10, 11, 12, 13, 14, 15, 8, 9,
], 16)

@inline function ror32(x: v128): v128 { return i32x4.shuffle(x, x, 1, 0, 3, 2) }
@inline function ror63(x: v128): v128 { return v128.or(i64x2.add(x, x), i64x2.shr_u(x, 63)) }

export function rounds(start: usize, block: usize, first: usize, second: usize): void {
  const ror24 = v128.load(SWIZZLES), ror16 = v128.load(SWIZZLES, 16)
${repeat(16, (i) => `  let v${i} = v128.load(start, ${16 * i})`)}
${repeat(ROUNDS, (round) => repeat(STEPS.length, (step) => g(round, step)))}
${repeat(8, (i) => `  v${i} = v128.xor(v128.xor(v${i}, v${i + 8}), v128.load(start, ${16 * i}))`)}
${repeat(4, storePair)}
}
`

mkdirSync('dist', { recursive: true })
writeFileSync('dist/blake2b-rounds.ts', source)
