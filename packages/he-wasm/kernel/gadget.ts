// Gadget decomposition: polynomials on the torus become small signed digits, in NTT form.
import { forwardNtt } from './ntt'
import { primes } from './residues'
import { n, residueBytes } from './ring'

/** One digit for each of `count` polynomials: the nearest whole multiple of 1/base, centred on zero. */
export function decompose(torus: usize, count: i32, base: i32, digits: usize): void {
  const p = primes()
  const scale = i32x4.splat(base)
  const half = i64x2.splat(1 << 31)
  for (; count > 0; count--, digits += residueBytes) {
    for (let at = digits, end = digits + 8 * n; at < end; at += 32, torus += 16) {
      const x = v128.load(torus)
      const first = i64x2.add(i64x2.extmul_low_i32x4_s(x, scale), half)
      const second = i64x2.add(i64x2.extmul_high_i32x4_s(x, scale), half)
      v128.store(at, i32x4.add(i32x4.shuffle(first, first, 1, 1, 3, 3), p))
      v128.store(at, i32x4.add(i32x4.shuffle(second, second, 1, 1, 3, 3), p), 16)
    }
    forwardNtt(digits)
  }
}
