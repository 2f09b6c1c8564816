// The rest of an external product: `accumulate` the digits' products with any number of masks,
// and `recompose` the sum.
import { inverseNtt } from './ntt'
import { highHalves, P1, P2, perPrime, primes, reduce } from './residues'
import { n, residueBytes } from './ring'

/**
 * For each of `parts` products, adds the dot product of 2 to 4 digits with as many of the next rows. A product
 * has 64 bits for each residue, and so the size of two polynomials. It is kept below 2P × 2^32.
 */
export function accumulate(products: usize, parts: i32, digits: usize, count: i32, rows: usize): void {
  const bound = i64x2.shl(i64x2.extend_low_i32x4_u(primes()), 33)
  const step = residueBytes
  for (; parts > 0; parts--, products += 2 * step, rows += count * step) {
    for (let at = products, x = digits, y = rows, end = x + 8 * n; x < end; at += 32, x += 16, y += 16) {
      // Four terms, each below 2P², add less than the bound.
      let low = i64x2.add(v128.load(at), i64x2.add(lowProduct(x, y), lowProduct(x + step, y + step)))
      let high = i64x2.add(v128.load(at, 16), i64x2.add(highProduct(x, y), highProduct(x + step, y + step)))
      if (count > 2) {
        low = i64x2.add(low, lowProduct(x + 2 * step, y + 2 * step))
        high = i64x2.add(high, highProduct(x + 2 * step, y + 2 * step))
      }
      if (count > 3) {
        low = i64x2.add(low, lowProduct(x + 3 * step, y + 3 * step))
        high = i64x2.add(high, highProduct(x + 3 * step, y + 3 * step))
      }
      v128.store(at, reduce(low, bound))
      v128.store(at, reduce(high, bound), 16)
    }
  }
}

/** Adds `parts` products to as many polynomials on the torus, and resets the products to zero. */
export function recompose(products: usize, parts: i32, torus: usize): void {
  const excess = perPrime(excessOver4(P1), excessOver4(P2))
  const rounding = i32x4.splat(1)
  for (; parts > 0; parts--, products += 2 * residueBytes) {
    reduceProduct(products)
    inverseNtt(products)
    // By the Chinese remainder theorem a coefficient is y1/P1 + y2/P2 mod 1, and 2^32/P is a little over 4.
    for (let at = products, end = products + 8 * n; at < end; at += 32, torus += 16) {
      const y = v128.load(at)
      const z = v128.load(at, 16)
      const first = i32x4.add(i32x4.shl(y, 2), highHalves(y, excess))
      const second = i32x4.add(i32x4.shl(z, 2), highHalves(z, excess))
      const sum = i32x4.add(
        i32x4.shuffle(first, second, 0, 2, 4, 6),
        i32x4.shuffle(first, second, 1, 3, 5, 7),
      )
      v128.store(torus, i32x4.add(i32x4.add(v128.load(torus), sum), rounding))
    }
    memory.fill(products, 0, 16 * n)
  }
}

/** Montgomery's reduction, which divides by 2^32. The residues take the first half of the product's place. */
function reduceProduct(product: usize): void {
  const p = primes()
  const twoP = i32x4.add(p, p)
  const pInverse = perPrime(inverseMod2To32(P1), inverseMod2To32(P2))
  for (let from = product, to = product, end = to + 8 * n; to < end; from += 32, to += 16) {
    const low = v128.load(from)
    const high = v128.load(from, 16)
    const excess = highHalves(i32x4.mul(i32x4.shuffle(low, high, 0, 2, 4, 6), pInverse), p)
    v128.store(to, reduce(i32x4.add(i32x4.sub(i32x4.shuffle(low, high, 1, 3, 5, 7), excess), p), twoP))
  }
}

function lowProduct(x: usize, y: usize): v128 {
  return i64x2.extmul_low_i32x4_u(v128.load(x), v128.load(y))
}

function highProduct(x: usize, y: usize): v128 {
  return i64x2.extmul_high_i32x4_u(v128.load(x), v128.load(y))
}

/** By Newton's method, in which each step doubles the correct bits. */
function inverseMod2To32(p: u64): u64 {
  let inverse = p
  for (let bits = 3; bits < 32; bits *= 2) inverse *= 2 - p * inverse
  return inverse & 0xffffffff
}

/** 2^32/p − 4, with 32 bits after the point. */
function excessOver4(p: u64): u64 {
  return ((((u64(1) << 30) - p) << 34) + p / 2) / p
}
