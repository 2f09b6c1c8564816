// The resampler's inner loop, in AssemblyScript. SIMD makes it several times quicker than JavaScript can be.

/**
 * Filters the samples at `history` with the row of coefficients at `row` and with the row after it, and
 * interpolates between the two results. A row is `bytes` long, which must be a multiple of 16.
 */
export function filter(history: usize, row: usize, bytes: usize, fraction: f32): f32 {
  let before = f32x4.splat(0)
  let after = f32x4.splat(0)
  for (let at: usize = 0; at < bytes; at += 16) {
    const samples = v128.load(history + at)
    before = f32x4.add(before, f32x4.mul(samples, v128.load(row + at)))
    after = f32x4.add(after, f32x4.mul(samples, v128.load(row + bytes + at)))
  }
  const sums = f32x4.add(before, f32x4.mul(f32x4.sub(after, before), f32x4.splat(fraction)))
  return (
    f32x4.extract_lane(sums, 0) +
    f32x4.extract_lane(sums, 1) +
    f32x4.extract_lane(sums, 2) +
    f32x4.extract_lane(sums, 3)
  )
}
