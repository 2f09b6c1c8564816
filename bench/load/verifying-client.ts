import type { Platform } from '@sotto/client'
import { LocalMediaPipeline } from '@sotto/client/media'
import { every, nodePlatform } from '@sotto/client/node'
import type { Cryptosystems } from '@sotto/he-wasm/member'
import { type MixVerifier, writePattern } from './patterns.ts'

const SEND_AHEAD_MS = 80

export interface VerifiedFrame {
  tick: number
  at: number
  missing: number
}

/** A whole client, which encrypts its pattern afresh for every frame, and decrypts and judges all that it gets. */
export class VerifyingClient {
  checker: MixVerifier | undefined
  frames: VerifiedFrame[] = []
  wrongFrames = 0
  readonly #person: number
  #missing: number | undefined

  constructor(person: number) {
    this.#person = person
  }

  async platform(real: Cryptosystems): Promise<Platform> {
    const cryptosystems: Cryptosystems = (settings) => ({
      ...real(settings),
      open: (secret) => {
        const cipher = real(settings).open(secret)!
        return {
          createMask: (open) => cipher.createMask(open),
          close: () => cipher.close(),
          encrypt: (samples, member) => {
            const pattern = new Int16Array(samples.length)
            writePattern(pattern, this.#person)
            return cipher.encrypt(pattern, member, false)
          },
          decrypt: (body) => {
            const heard = cipher.decrypt(body)
            this.#missing = heard && this.checker?.missingFrom(heard.samples)
            if (this.#missing === undefined) this.wrongFrames++
            return heard
          },
        }
      },
    })
    const speaker = (tick: number): void => {
      if (this.#missing !== undefined)
        this.frames.push({ tick, at: performance.now(), missing: this.#missing })
    }
    const audio = { sendAheadMs: SEND_AHEAD_MS, speaker }
    return {
      ...(await nodePlatform()),
      openPipeline: (emit) =>
        new LocalMediaPipeline({ cryptosystems, audio, emit, now: () => performance.now(), every }),
    }
  }

  reset(): void {
    this.frames = []
    this.wrongFrames = 0
  }
}
