/** The amplitude of one frequency in a signal, seen through a Hann window. */
export function amplitudeAt(hz: number, samples: ArrayLike<number>, sampleRate: number): number {
  let re = 0
  let im = 0
  for (let i = 0; i < samples.length; i++) {
    const weighted = samples[i]! * Math.sin((Math.PI * i) / samples.length) ** 2
    re += weighted * Math.cos((2 * Math.PI * hz * i) / sampleRate)
    im += weighted * Math.sin((2 * Math.PI * hz * i) / sampleRate)
  }
  return (4 * Math.hypot(re, im)) / samples.length
}

/** Returns a function that fills consecutive blocks with one continuous sine. */
export function toneSource(
  hz: number,
  amplitude: number,
): (block: Float32Array, format: { sampleRate: number }) => void {
  let position = 0
  return (block, { sampleRate }) => {
    for (let i = 0; i < block.length; i++)
      block[i] = amplitude * Math.sin((2 * Math.PI * hz * position++) / sampleRate)
  }
}
