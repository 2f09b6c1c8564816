// The negacyclic number-theoretic transform (NTT) of a polynomial of residues, with Harvey's lazy butterflies.
// Each pass over memory takes two layers. The order of the results matters only to the inverse.
import { P1, P2, power, primes, reduce, multiplyShoup } from './residues'
import { allocate, n } from './ring'

// Entry i of a table is the twiddle factor ψ^bitreverse(i) for each prime. Their Shoup quotients follow the table.
let forwardTable: usize = 0
let inverseTable: usize = 0

export function prepareNtt(): void {
  forwardTable = allocate(16 * n)
  inverseTable = allocate(16 * n)
  fillTables(P1, 0)
  fillTables(P2, 4)
}

/** Inputs are below 4P, and outputs below 2P. */
export function forwardNtt(residues: usize): void {
  let blocks = 1
  if (ctz(n) & 1) {
    forwardLayer(residues)
    blocks = 2
  }
  for (; blocks < n / 4; blocks *= 4) forwardLayers(residues, blocks)
  forwardLastLayers(residues)
}

/** Inputs and outputs are below 2P. It leaves out the division by n. */
export function inverseNtt(residues: usize): void {
  inverseFirstLayers(residues)
  for (let blocks = n / 16; blocks > 0; blocks /= 4) inverseLayers(residues, blocks)
  if (ctz(n) & 1) inverseLayer(residues)
}

/** The first layer alone, when the number of layers is odd. */
function forwardLayer(residues: usize): void {
  const p = primes()
  const twoP = i32x4.add(p, p)
  for (let at = residues, gap = 4 * n; at < residues + gap; at += 16) {
    const x = reduce(v128.load(at), twoP)
    const y = multiplyTwiddle(v128.load(at + gap), forwardTable + 8, 8 * n, p)
    v128.store(at, i32x4.add(x, y))
    v128.store(at + gap, minus(x, y, twoP))
  }
}

function forwardLayers(residues: usize, blocks: i32): void {
  const p = primes()
  const twoP = i32x4.add(p, p)
  const quotients = 8 * n
  const gap = (2 * n) / blocks
  for (let block = blocks, at = residues; block < 2 * blocks; block++, at += 3 * gap) {
    const outer = forwardTable + 8 * block
    const inner = forwardTable + 16 * block
    for (const end = at + gap; at < end; at += 16) {
      const a = reduce(v128.load(at), twoP)
      const b = reduce(v128.load(at + gap), twoP)
      const c = multiplyTwiddle(v128.load(at + 2 * gap), outer, quotients, p)
      const d = multiplyTwiddle(v128.load(at + 3 * gap), outer, quotients, p)
      const e = reduce(i32x4.add(a, c), twoP)
      const f = multiplyTwiddle(i32x4.add(b, d), inner, quotients, p)
      const g = reduce(minus(a, c, twoP), twoP)
      const h = multiplyTwiddle(minus(b, d, twoP), inner + 8, quotients, p)
      v128.store(at, i32x4.add(e, f))
      v128.store(at + gap, minus(e, f, twoP))
      v128.store(at + 2 * gap, i32x4.add(g, h))
      v128.store(at + 3 * gap, minus(g, h, twoP))
    }
  }
}

/** The last layer pairs the two coefficients of a vector, so two vectors are transposed for it, and left so. */
function forwardLastLayers(residues: usize): void {
  const p = primes()
  const twoP = i32x4.add(p, p)
  const quotients = 8 * n
  let outer = forwardTable + 2 * n
  let inner = forwardTable + 4 * n
  for (let at = residues, end = residues + 8 * n; at < end; at += 32, outer += 8, inner += 16) {
    const a = reduce(v128.load(at), twoP)
    const b = multiplyTwiddle(v128.load(at, 16), outer, quotients, p)
    const c = i32x4.add(a, b)
    const d = minus(a, b, twoP)
    const e = reduce(i64x2.shuffle(c, d, 0, 2), twoP)
    const f = multiplyShoup(i64x2.shuffle(c, d, 1, 3), v128.load(inner), v128.load(inner + quotients), p)
    v128.store(at, reduce(i32x4.add(e, f), twoP))
    v128.store(at, reduce(minus(e, f, twoP), twoP), 16)
  }
}

function inverseFirstLayers(residues: usize): void {
  const p = primes()
  const twoP = i32x4.add(p, p)
  const quotients = 8 * n
  let outer = inverseTable + 2 * n
  let inner = inverseTable + 4 * n
  for (let at = residues, end = residues + 8 * n; at < end; at += 32, outer += 8, inner += 16) {
    const a = v128.load(at)
    const b = v128.load(at, 16)
    const c = reduce(i32x4.add(a, b), twoP)
    const d = multiplyShoup(minus(a, b, twoP), v128.load(inner), v128.load(inner + quotients), p)
    const e = i64x2.shuffle(c, d, 0, 2)
    const f = i64x2.shuffle(c, d, 1, 3)
    v128.store(at, reduce(i32x4.add(e, f), twoP))
    v128.store(at, multiplyTwiddle(minus(e, f, twoP), outer, quotients, p), 16)
  }
}

function inverseLayers(residues: usize, blocks: i32): void {
  const p = primes()
  const twoP = i32x4.add(p, p)
  const quotients = 8 * n
  const gap = (2 * n) / blocks
  for (let block = blocks, at = residues; block < 2 * blocks; block++, at += 3 * gap) {
    const outer = inverseTable + 8 * block
    const inner = inverseTable + 16 * block
    for (const end = at + gap; at < end; at += 16) {
      const a = v128.load(at)
      const b = v128.load(at + gap)
      const c = v128.load(at + 2 * gap)
      const d = v128.load(at + 3 * gap)
      const e = reduce(i32x4.add(a, b), twoP)
      const f = multiplyTwiddle(minus(a, b, twoP), inner, quotients, p)
      const g = reduce(i32x4.add(c, d), twoP)
      const h = multiplyTwiddle(minus(c, d, twoP), inner + 8, quotients, p)
      v128.store(at, reduce(i32x4.add(e, g), twoP))
      v128.store(at + gap, reduce(i32x4.add(f, h), twoP))
      v128.store(at + 2 * gap, multiplyTwiddle(minus(e, g, twoP), outer, quotients, p))
      v128.store(at + 3 * gap, multiplyTwiddle(minus(f, h, twoP), outer, quotients, p))
    }
  }
}

function inverseLayer(residues: usize): void {
  const p = primes()
  const twoP = i32x4.add(p, p)
  for (let at = residues, gap = 4 * n; at < residues + gap; at += 16) {
    const x = v128.load(at)
    const y = v128.load(at + gap)
    v128.store(at, reduce(i32x4.add(x, y), twoP))
    v128.store(at + gap, multiplyTwiddle(minus(x, y, twoP), inverseTable + 8, 8 * n, p))
  }
}

function multiplyTwiddle(x: v128, entry: usize, quotients: usize, p: v128): v128 {
  return multiplyShoup(x, v128.load64_splat(entry), v128.load64_splat(entry + quotients), p)
}

function minus(x: v128, y: v128, twoP: v128): v128 {
  return i32x4.add(i32x4.sub(x, y), twoP)
}

function fillTables(p: u64, lane: usize): void {
  // For a quadratic non-residue g, ψ = g^((p − 1) / 2n) has order exactly 2n.
  let generator: u64 = 2
  while (power(generator, (p - 1) / 2, p) == 1) generator++
  const psi = power(generator, (p - 1) / (2 * n), p)
  fillTable(forwardTable + lane, psi, p)
  fillTable(inverseTable + lane, power(psi, p - 2, p), p)
}

function fillTable(table: usize, root: u64, p: u64): void {
  let w: u64 = 1
  for (let i = 0; i < n; i++, w = (w * root) % p) {
    let reversed = 0
    for (let bit = 1; bit < n; bit <<= 1) reversed = (reversed << 1) | i32((i & bit) != 0)
    store<u32>(table + 8 * reversed, u32(w))
    store<u32>(table + 8 * (n + reversed), u32((w << 32) / p))
  }
}
