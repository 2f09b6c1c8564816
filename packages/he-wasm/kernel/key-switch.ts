// The switch from the large ring to the small. The two halves of c1 are written in base 4, and each digit is
// multiplied by its own row of the key. The even half goes in one lane, and the odd half in the other.
import { forwardFft, im, inverseFft, put, re } from './fft'
import { n } from './ring'

/** The key holds all that one frequency needs in one place: for each digit, its row's c0 and c1. */
const ROW_BYTES = 64
/** The low 32 bits of this plus x are x, rounded. */
const ROUNDER: f64 = 6755399441055744

/** Loads one part of both halves' rows for a digit, from two polynomials on the torus. `scratch` is a spectrum. */
export function prepareSwitchRow(
  torus: usize,
  digit: i32,
  part: i32,
  count: i32,
  scratch: usize,
  key: usize,
): void {
  const scale = f64x2.splat(2 / f64(n))
  for (let j = 0; j < n; j++) {
    const both = f64x2(load<i32>(torus + 4 * j), load<i32>(torus + 4 * (n + j)))
    v128.store(scratch + placeOf(j), f64x2.mul(both, scale))
  }
  forwardFft(scratch)
  for (let j = 0; j < n / 2; j++)
    put(key + ROW_BYTES * (j * count + digit) + 32 * part, re(scratch + 32 * j), im(scratch + 32 * j))
}

/** In place. The halves are first rounded to multiples of 1/modulus. `spectra` has room for `count` and one more. */
export function switchDown(cipher: usize, modulus: i32, count: i32, key: usize, spectra: usize): void {
  const stride = 16 * n + 64
  const sum = spectra + count * stride
  roundHalves(cipher + 4 * n, modulus, count, sum)
  for (let digit = 0; digit < count; digit++) {
    writeDigit(sum, digit, spectra + digit * stride)
    forwardFft(spectra + digit * stride)
  }
  multiply(spectra, stride, key, sum)
  inverseFft(sum)
  const rounder = f64x2.splat(ROUNDER)
  for (let j = 0; j < n; j++) {
    const both = f64x2.add(v128.load(sum + placeOf(j)), rounder)
    store<u32>(cipher + 4 * j, load<u32>(cipher + 4 * j) + i32x4.extract_lane(both, 0))
    v128.store32_lane(cipher + 4 * (n + j), both, 2)
  }
}

/** Writes each coefficient with 2 added to every digit, so that its digits are those of an unsigned number. */
function roundHalves(torus: usize, modulus: i32, count: i32, out: usize): void {
  const excess = u64(0xaaaaaaaa) >> (32 - 2 * count)
  const shift = i32x4.splat(u32(((excess << 32) + modulus / 2) / modulus))
  const scale = i32x4.splat(modulus)
  const half = i64x2.splat(1 << 31)
  for (const end = torus + 2 * n; torus < end; torus += 4, out += 16) {
    let x = v128.load32_zero(torus)
    x = v128.load32_lane(torus + 4 * n, x, 1)
    x = v128.load32_lane(torus + 2 * n, x, 2)
    x = i32x4.add(v128.load32_lane(torus + 6 * n, x, 3), shift)
    const real = i64x2.add(i64x2.extmul_low_i32x4_u(x, scale), half)
    const imaginary = i64x2.add(i64x2.extmul_high_i32x4_u(x, scale), half)
    v128.store(out, i32x4.shuffle(real, imaginary, 1, 3, 5, 7))
  }
}

function writeDigit(numbers: usize, digit: i32, spectrum: usize): void {
  const lowBits = i32x4.splat(3)
  const two = i32x4.splat(2)
  for (let i = 0, end = 8 * n; i < end; i += 16) {
    const digits = i32x4.sub(v128.and(i32x4.shr_u(v128.load(numbers + i), 2 * digit), lowBits), two)
    const imaginary = i64x2.shuffle(digits, digits, 1, 1)
    put(spectrum + 2 * i, f64x2.convert_low_i32x4_s(digits), f64x2.convert_low_i32x4_s(imaginary))
  }
}

/** Adds up both lanes of every digit's product. The result follows the spectra, with c0 and c1 as its lanes. */
// prettier-ignore
function multiply(spectra: usize, stride: i32, key: usize, out: usize): void {
  for (let i = 0, end = 16 * n; i < end; i += 32) {
    let c0Re = f64x2.splat(0), c0Im = c0Re, c1Re = c0Re, c1Im = c0Re
    let c0ReLess = c0Re, c0ImMore = c0Re, c1ReLess = c0Re, c1ImMore = c0Re
    for (let x = spectra + i; x < out; x += stride, key += ROW_BYTES) {
      const xRe = re(x), xIm = im(x)
      const bRe = re(key), bIm = im(key), aRe = v128.load(key, 32), aIm = v128.load(key, 48)
      c0Re = f64x2.relaxed_madd(xRe, bRe, c0Re); c0ReLess = f64x2.relaxed_madd(xIm, bIm, c0ReLess)
      c0Im = f64x2.relaxed_madd(xRe, bIm, c0Im); c0ImMore = f64x2.relaxed_madd(xIm, bRe, c0ImMore)
      c1Re = f64x2.relaxed_madd(xRe, aRe, c1Re); c1ReLess = f64x2.relaxed_madd(xIm, aIm, c1ReLess)
      c1Im = f64x2.relaxed_madd(xRe, aIm, c1Im); c1ImMore = f64x2.relaxed_madd(xIm, aRe, c1ImMore)
    }
    put(out + i, addLanes(f64x2.sub(c0Re, c0ReLess), f64x2.sub(c1Re, c1ReLess)), addLanes(f64x2.add(c0Im, c0ImMore), f64x2.add(c1Im, c1ImMore)))
  }
}

function addLanes(x: v128, y: v128): v128 {
  return f64x2.add(f64x2.shuffle(x, y, 0, 2), f64x2.shuffle(x, y, 1, 3))
}

/** Where a coefficient lies in a spectrum, before the transform. */
function placeOf(j: i32): usize {
  return j < n >> 1 ? 32 * j : 32 * j - 16 * n + 16
}
