import { expect } from '@playwright/test'
import { amplitudeAt } from '../../testbed/tones.ts'

/** Each person's tone in Hz. None is a harmonic of another. */
export const TONES = { Ada: 410, Ben: 670, Cleo: 950, Dev: 1490, Eli: 1810, Fay: 2270 }
/** Tones have an amplitude of 0.1. One counts as heard within 3 dB of that, and as absent 40 dB below. */
const HEARD = 0.07
const ABSENT = 0.001
/** A jitter buffer changes its speed by up to 0.3%, which moves a high tone by more than the window resolves. */
const DRIFTS = [0.997, 0.998, 0.999, 1.001, 1.002, 1.003]

/** A tone's amplitude. If it is at least `floor`, that is its amplitude at the frequency to which it has drifted. */
export function levelOf(hz, samples, sampleRate, floor) {
  const amplitude = amplitudeAt(hz, samples, sampleRate)
  if (amplitude < floor) return amplitude
  return Math.max(amplitude, ...DRIFTS.map((drift) => amplitudeAt(hz * drift, samples, sampleRate)))
}

/**
 * The people whose tones are in a signal. A tone that is neither heard nor absent gets a question mark, which
 * no test expects.
 */
export function voicesIn(samples, sampleRate) {
  return Object.entries(TONES).flatMap(([name, hz]) => {
    const amplitude = levelOf(hz, samples, sampleRate, ABSENT)
    return amplitude < ABSENT ? [] : [amplitude > HEARD ? name : `${name}?`]
  })
}

/** A tab or a bot that can tell whose test tones it hears. */
export abstract class ToneListener {
  name: string

  constructor(name: string) {
    this.name = name
  }

  abstract voices(): string[] | Promise<string[]>

  /** Waits until it hears these people's tones at full level, and no others. */
  async hears(...names: string[]) {
    await expect
      .poll(() => this.voices(), { message: `what ${this.name} hears`, intervals: [300] })
      .toEqual(names)
  }
}
