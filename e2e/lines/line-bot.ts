import type { LocalAudio } from '@sotto/client/node'
import { ToneBot } from '../support/tone-bot.ts'

/** A bot that also listens on its private line. */
export class LineBot extends ToneBot {
  #line = []

  /** The last third of a second of audio from its private line. */
  get line() {
    return { samples: this.#line, sampleRate: 16_000 }
  }

  protected override extraAudio(): LocalAudio {
    return {
      lineSpeaker: (_, samples, { shape }) => {
        this.#line = [...this.#line, ...samples.subarray(0, shape.frameSamples)].slice(-5120)
      },
    }
  }
}
