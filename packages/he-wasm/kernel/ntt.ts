// The negacyclic number-theoretic transform (NTT) of n quads, with Harvey's lazy butterflies.
import { P1, P2, power, primes, reduce, multiplyShoup } from './residues'
import { allocate, n } from './ring'

// Entry i of a table is the twiddle factor ψ^bitreverse(i) for each prime, then their Shoup quotients.
let forwardTable: usize = 0
let inverseTable: usize = 0

export function prepareNtt(): void {
  forwardTable = allocate(16 * n)
  inverseTable = allocate(16 * n)
  fillTables(P1, 0)
  fillTables(P2, 4)
}

/** Inputs and outputs are below 4P. The inputs after the first `filled` must be zeros. */
export function forwardNtt(quads: usize, filled: i32): void {
  let blocks = 1
  if (ctz(n) & 1) {
    if (2 * filled <= n) memory.copy(quads + 8 * n, quads, 8 * n)
    else forwardLayer(quads)
    blocks = 2
  }
  for (; blocks < n; blocks *= 4) forwardLayers(quads, blocks)
}

/** Inputs and outputs are below 2P. It leaves out the division by n. */
export function inverseNtt(quads: usize): void {
  for (let blocks = n / 4; blocks > 0; blocks /= 4) inverseLayers(quads, blocks)
  if (ctz(n) & 1) inverseLayer(quads)
}

/** The first layer alone, when the number of layers is odd. */
function forwardLayer(quads: usize): void {
  const p = primes()
  const twoP = i32x4.add(p, p)
  for (let at = quads, gap = 8 * n; at < quads + gap; at += 16) {
    const x = reduce(v128.load(at), twoP)
    const y = multiplyTwiddle(v128.load(at + gap), forwardTable + 16, p)
    v128.store(at, i32x4.add(x, y))
    v128.store(at + gap, minus(x, y, twoP))
  }
}

/** Two layers in one pass over memory. */
function forwardLayers(quads: usize, blocks: i32): void {
  const p = primes()
  const twoP = i32x4.add(p, p)
  const gap = (4 * n) / blocks
  for (let block = blocks, at = quads; block < 2 * blocks; block++, at += 3 * gap) {
    const outer = forwardTable + 16 * block
    const inner = forwardTable + 32 * block
    for (const end = at + gap; at < end; at += 16) {
      const a = reduce(v128.load(at), twoP)
      const b = reduce(v128.load(at + gap), twoP)
      const c = multiplyTwiddle(v128.load(at + 2 * gap), outer, p)
      const d = multiplyTwiddle(v128.load(at + 3 * gap), outer, p)
      const e = reduce(i32x4.add(a, c), twoP)
      const f = multiplyTwiddle(i32x4.add(b, d), inner, p)
      const g = reduce(minus(a, c, twoP), twoP)
      const h = multiplyTwiddle(minus(b, d, twoP), inner + 16, p)
      v128.store(at, i32x4.add(e, f))
      v128.store(at + gap, minus(e, f, twoP))
      v128.store(at + 2 * gap, i32x4.add(g, h))
      v128.store(at + 3 * gap, minus(g, h, twoP))
    }
  }
}

function inverseLayers(quads: usize, blocks: i32): void {
  const p = primes()
  const twoP = i32x4.add(p, p)
  const gap = (4 * n) / blocks
  for (let block = blocks, at = quads; block < 2 * blocks; block++, at += 3 * gap) {
    const outer = inverseTable + 16 * block
    const inner = inverseTable + 32 * block
    for (const end = at + gap; at < end; at += 16) {
      const a = v128.load(at)
      const b = v128.load(at + gap)
      const c = v128.load(at + 2 * gap)
      const d = v128.load(at + 3 * gap)
      const e = reduce(i32x4.add(a, b), twoP)
      const f = multiplyTwiddle(minus(a, b, twoP), inner, p)
      const g = reduce(i32x4.add(c, d), twoP)
      const h = multiplyTwiddle(minus(c, d, twoP), inner + 16, p)
      v128.store(at, reduce(i32x4.add(e, g), twoP))
      v128.store(at + gap, reduce(i32x4.add(f, h), twoP))
      v128.store(at + 2 * gap, multiplyTwiddle(minus(e, g, twoP), outer, p))
      v128.store(at + 3 * gap, multiplyTwiddle(minus(f, h, twoP), outer, p))
    }
  }
}

function inverseLayer(quads: usize): void {
  const p = primes()
  const twoP = i32x4.add(p, p)
  for (let at = quads, gap = 8 * n; at < quads + gap; at += 16) {
    const x = v128.load(at)
    const y = v128.load(at + gap)
    v128.store(at, reduce(i32x4.add(x, y), twoP))
    v128.store(at + gap, multiplyTwiddle(minus(x, y, twoP), inverseTable + 16, p))
  }
}

function multiplyTwiddle(x: v128, entry: usize, p: v128): v128 {
  return multiplyShoup(x, v128.load64_splat(entry), v128.load64_splat(entry, 8), p)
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
    store<u32>(table + 16 * reversed, u32(w))
    store<u32>(table + 16 * reversed, u32((w << 32) / p), 8)
  }
}
