import { compactParametersOf, precisionOf, split } from '../src/params/compact/parameters.ts'
import { centred } from '../src/params/compact/parity.ts'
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
  return evaluator.render(seat, new Uint8Array(suite.downSizes.at(-1)), masks)
}

/** The largest difference between two downlink bodies' fields. Ties may round either way, which gives 1. */
export function largestGap(settings, one, other) {
  const parameters = compactParametersOf(settings)
  const { used, small, blocks } = parameters
  const [c0Bits, c1Bits] = precisionOf(parameters, one)
  const fieldsOf = (body) =>
    split(body, blocks).flatMap((block) => {
      const [c0, c1] = [new BitReader(block), new BitReader(block.subarray((-small.n * c1Bits) / 8))]
      return [...Array(used + small.n).keys()].map((i) =>
        i < used ? [c0.read(c0Bits), c0Bits] : [c1.read(c1Bits), c1Bits],
      )
    })
  const others = fieldsOf(other)
  const gaps = fieldsOf(one).map(([field, bits], i) => Math.abs(centred(field - others[i][0], 2 ** bits)))
  return Math.max(...gaps)
}

/** What a listener passes to `decrypt`, if their frame was mixed. */
export const voiceOf = (samples, member = 0, speaking = false) => samples && { samples, member, speaking }
