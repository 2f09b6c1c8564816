// The negacyclic Fourier transform of two real polynomials, one in each lane. It is exact enough only for small
// digits, and there takes less than half of the NTT's time.
//
// The coefficients j and j + n/2 make one complex number, modulo X^(n/2) − i. A spectrum is n/2 of those, each a
// vector of real parts and then one of imaginary parts.
import { allocate, n } from './ring'

/** Entry j has the twiddle factor of block j, then that of block 2j, and then their product. */
let table: usize = 0
const ENTRY_BYTES = 48

export function prepareFft(): void {
  table = allocate((ENTRY_BYTES * n) / 4)
  fillTable(1, Math.PI / 4)
}

export function forwardFft(spectrum: usize): void {
  let blocks = 1
  if (ctz(n / 2) & 1) {
    forwardLayer(spectrum)
    blocks = 2
  }
  for (; blocks < n / 2; blocks *= 4) forwardLayers(spectrum, blocks)
}

/** It leaves out the division by n/2. */
export function inverseFft(spectrum: usize): void {
  for (let blocks = n / 8; blocks > 0; blocks /= 4) inverseLayers(spectrum, blocks)
  if (ctz(n / 2) & 1) inverseLayer(spectrum)
}

/** The first layer alone, when the number of layers is odd. Its twiddle factor is (1 + i)/√2. */
function forwardLayer(spectrum: usize): void {
  const w = splat(table + ENTRY_BYTES)
  for (let x = spectrum, y = x + 8 * n, end = y; x < end; x += 32, y += 32) {
    const tRe = f64x2.mul(f64x2.sub(re(y), im(y)), w)
    const tIm = f64x2.mul(f64x2.add(re(y), im(y)), w)
    butterfly(re(x), im(x), tRe, tIm, x, y)
  }
}

function inverseLayer(spectrum: usize): void {
  const w = splat(table + ENTRY_BYTES)
  for (let x = spectrum, y = x + 8 * n, end = y; x < end; x += 32, y += 32) {
    butterfly(re(x), im(x), re(y), im(y), x, y)
    put(y, f64x2.mul(f64x2.add(im(y), re(y)), w), f64x2.mul(f64x2.sub(im(y), re(y)), w))
  }
}

/** Two layers, as one butterfly of radix 4. */
// prettier-ignore
function forwardLayers(spectrum: usize, blocks: i32): void {
  const gap = (4 * n) / blocks
  for (let w = table + ENTRY_BYTES * blocks, a = spectrum, last = w + ENTRY_BYTES * blocks; w < last; w += ENTRY_BYTES, a += 3 * gap) {
    const uRe = splat(w), uIm = splat(w + 8), vRe = splat(w + 16), vIm = splat(w + 24), uvRe = splat(w + 32), uvIm = splat(w + 40)
    for (const end = a + gap; a < end; a += 32) {
      const b = a + gap, c = b + gap, d = c + gap
      let xRe = re(c), xIm = im(c)
      const cRe = productRe(xRe, xIm, uRe, uIm), cIm = productIm(xRe, xIm, uRe, uIm)
      xRe = re(b); xIm = im(b)
      const bRe = productRe(xRe, xIm, vRe, vIm), bIm = productIm(xRe, xIm, vRe, vIm)
      xRe = re(d); xIm = im(d)
      const dRe = productRe(xRe, xIm, uvRe, uvIm), dIm = productIm(xRe, xIm, uvRe, uvIm)
      const aRe = re(a), aIm = im(a)
      butterfly(f64x2.add(aRe, cRe), f64x2.add(aIm, cIm), f64x2.add(bRe, dRe), f64x2.add(bIm, dIm), a, b)
      butterfly(f64x2.sub(aRe, cRe), f64x2.sub(aIm, cIm), f64x2.sub(dIm, bIm), f64x2.sub(bRe, dRe), c, d)
    }
  }
}

/** A product with a twiddle factor's conjugate is the plain product with real and imaginary parts exchanged. */
// prettier-ignore
function inverseLayers(spectrum: usize, blocks: i32): void {
  const gap = (4 * n) / blocks
  for (let w = table + ENTRY_BYTES * blocks, a = spectrum, last = w + ENTRY_BYTES * blocks; w < last; w += ENTRY_BYTES, a += 3 * gap) {
    for (const end = a + gap; a < end; a += 32) {
      const b = a + gap, c = b + gap, d = c + gap
      const eRe = f64x2.add(re(a), re(b)), eIm = f64x2.add(im(a), im(b))
      const fRe = f64x2.sub(re(a), re(b)), fIm = f64x2.sub(im(a), im(b))
      const gRe = f64x2.add(re(c), re(d)), gIm = f64x2.add(im(c), im(d))
      const hRe = f64x2.sub(im(c), im(d)), hIm = f64x2.sub(re(d), re(c))
      put(a, f64x2.add(eRe, gRe), f64x2.add(eIm, gIm))
      putOver(c, f64x2.sub(eRe, gRe), f64x2.sub(eIm, gIm), w)
      putOver(b, f64x2.add(fRe, hRe), f64x2.add(fIm, hIm), w + 16)
      putOver(d, f64x2.sub(fRe, hRe), f64x2.sub(fIm, hIm), w + 32)
    }
  }
}

export function re(at: usize): v128 {
  return v128.load(at)
}

export function im(at: usize): v128 {
  return v128.load(at, 16)
}

export function put(at: usize, real: v128, imaginary: v128): void {
  v128.store(at, real)
  v128.store(at, imaginary, 16)
}

/** Stores x/w, where w is on the unit circle. */
function putOver(at: usize, xRe: v128, xIm: v128, w: usize): void {
  put(at, productIm(xIm, xRe, splat(w), splat(w + 8)), productRe(xIm, xRe, splat(w), splat(w + 8)))
}

/** Stores x + y and x − y. */
function butterfly(xRe: v128, xIm: v128, yRe: v128, yIm: v128, sum: usize, difference: usize): void {
  put(sum, f64x2.add(xRe, yRe), f64x2.add(xIm, yIm))
  put(difference, f64x2.sub(xRe, yRe), f64x2.sub(xIm, yIm))
}

function productRe(xRe: v128, xIm: v128, wRe: v128, wIm: v128): v128 {
  return f64x2.relaxed_nmadd(xIm, wIm, f64x2.mul(xRe, wRe))
}

function productIm(xRe: v128, xIm: v128, wRe: v128, wIm: v128): v128 {
  return f64x2.relaxed_madd(xIm, wRe, f64x2.mul(xRe, wIm))
}

function splat(at: usize): v128 {
  return v128.load64_splat(at)
}

/** A block's twiddle factor is a square root of its parent's, or of minus that. */
function fillTable(block: i32, angle: f64): void {
  if (block >= n / 4) return
  for (let i = 0; i < 3; i++) {
    const turn = i == 0 ? angle : i == 1 ? angle / 2 : 1.5 * angle
    store<f64>(table + ENTRY_BYTES * block + 16 * i, Math.cos(turn))
    store<f64>(table + ENTRY_BYTES * block + 16 * i, Math.sin(turn), 8)
  }
  fillTable(2 * block, angle / 2)
  fillTable(2 * block + 1, angle / 2 + Math.PI / 2)
}
