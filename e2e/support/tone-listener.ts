import { expect } from '@playwright/test'
import { amplitudeAt } from '../../testbed/tones.ts'

/** Each person's tone in Hz. None is a harmonic of another. */
export const TONES = { Ada: 410, Ben: 670, Cleo: 950, Dev: 1490, Eli: 1810, Fay: 2270 }
/** Tones have an amplitude of 0.1. One counts as heard within 3 dB of that, and as absent 40 dB below. */
const HEARD = 0.07
const ABSENT = 0.001
/** A jitter buffer changes its speed by up to 0.3%, which moves a high tone by more than the window resolves. */
const DRIFTS = [0.997, 0.998, 0.999, 1.001, 1.002, 1.003]

/**
 * The people whose tones are in a signal. A tone that is neither heard nor absent gets a question mark, which
 * no test expects.
 */
export function voicesIn(samples, sampleRate) {
  return Object.entries(TONES).flatMap(([name, hz]) => {
    const amplitude = amplitudeAt(hz, samples, sampleRate)
    if (amplitude < ABSENT) return []
    const isHeard =
      amplitude > HEARD || DRIFTS.some((drift) => amplitudeAt(hz * drift, samples, sampleRate) > HEARD)
    return [isHeard ? name : `${name}?`]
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
