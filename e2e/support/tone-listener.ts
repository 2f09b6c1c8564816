import { expect } from '@playwright/test'
import { amplitudeAt } from '../../testbed/tones.ts'

/** Each person's tone in Hz. None is a harmonic of another. */
export const TONES = { Ada: 410, Ben: 670, Cleo: 950, Dev: 1490, Eli: 1810, Fay: 2270 }
/** Tones are played at 0.1. One counts as heard within 3 dB of that, and as absent 40 dB below. */
const HEARD = 0.07
const ABSENT = 0.001

/** Whose tones are in a signal. One that is neither heard nor absent gets a question mark, which no test expects. */
export function voicesIn(samples, sampleRate) {
  return Object.entries(TONES).flatMap(([name, hz]) => {
    const amplitude = amplitudeAt(hz, samples, sampleRate)
    return amplitude < ABSENT ? [] : [amplitude > HEARD ? name : `${name}?`]
  })
}

/** A tab or a bot. Each says what it hears in `voices`. */
export abstract class ToneListener {
  name: string

  constructor(name: string) {
    this.name = name
  }

  abstract voices(): string[] | Promise<string[]>

  /** Waits until the speaker gives these people's tones at full level, and no other. */
  async hears(...names: string[]) {
    await expect
      .poll(() => this.voices(), { message: `what ${this.name} hears`, intervals: [300] })
      .toEqual(names)
  }
}
