import { compactParametersOf, DOWN_C0_BITS, DOWN_C1_BITS } from '../src/params/compact/parameters.ts'
import { BitReader } from '../src/params/rlwe/bits.ts'

export const open = (cryptosystem) => cryptosystem.open(cryptosystem.createSecret())

/** One frame of seeded noise. */
export function noise({ frameSamples, overlapSamples }, seed, peak) {
  let state = seed
  return Int16Array.from({ length: frameSamples + overlapSamples }, () => {
    state = (Math.imul(state, 1_664_525) + 1_013_904_223) | 0
    return Math.round((state / 2 ** 31) * peak)
  })
}

export function sum({ frameSamples, overlapSamples }, frames) {
  const total = new Int32Array(frameSamples + overlapSamples)
  for (const frame of frames) frame.forEach((sample, i) => (total[i] += sample))
  return total
}

export function render(evaluator, suite, seat, masks) {
  const out = new Uint8Array(suite.downBytes)
  evaluator.render(seat, out, masks)
  return out
}

/** The largest difference between two downlink bodies' fields. Ties may round either way, which gives 1. */
export function largestGap(settings, one, other) {
  const { used, n } = compactParametersOf(settings)
  const [a, b] = [new BitReader(one), new BitReader(other)]
  let largest = 0
  for (let i = 0; i < used + n; i++) {
    const bits = i < used ? DOWN_C0_BITS : DOWN_C1_BITS
    const gap = Math.abs(a.read(bits) - b.read(bits))
    largest = Math.max(largest, Math.min(gap, 2 ** bits - gap))
  }
  return largest
}
