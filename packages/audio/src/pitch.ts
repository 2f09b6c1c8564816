/** Voices lie between 400 and 67 Hz. */
export const PERIOD_MS = { least: 2.5, most: 15 } as const

/** The lag, possibly negative, that best correlates with the samples at `at`. A splice at that lag is smooth. */
export function bestLag(signal: Float32Array, at: number, length: number, from: number, to: number): number {
  let best = from
  let bestScore = -Infinity
  for (let lag = from; lag <= to; lag++) {
    let product = 0
    let energy = 1e-12
    for (let i = at; i < at + length; i += 2) {
      const other = signal[i + lag]!
      product += signal[i]! * other
      energy += other * other
    }
    const score = product / Math.sqrt(energy)
    if (score <= bestScore) continue
    best = lag
    bestScore = score
  }
  return best
}
