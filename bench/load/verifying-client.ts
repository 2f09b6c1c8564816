import type { Platform } from '@sotto/client'
import { localPlatform } from '@sotto/client/media'
import { every, nodePlatform } from '@sotto/client/node'
import type { Cryptosystems } from '@sotto/he-wasm/member'
import { type MixVerifier, writePattern } from './patterns.ts'

export interface VerifiedFrame {
  tick: number
  at: number
  /** How many voices reached the server too late to be in it. */
  missing: number
}

/** A full client that encrypts its pattern afresh for every frame, and verifies every mix. */
export class VerifyingClient {
  verifier: MixVerifier | undefined
  frames: VerifiedFrame[] = []
  wrongFrames = 0
  readonly #person: number
  #missing: number | undefined

  constructor(person: number) {
    this.#person = person
  }

  async platform(real: Cryptosystems, sendAheadMs: number): Promise<Platform> {
    const cryptosystems: Cryptosystems = (settings) => ({
      ...real(settings),
      open: (secret) => {
        const cipher = real(settings).open(secret)!
        return {
          createMask: (kind, open) => cipher.createMask(kind, open),
          createKeys: () => cipher.createKeys!(),
          close: () => cipher.close(),
          encrypt: (samples, member, _, pad, senders) => {
            // A tick that is repeated after a step in timing gets no pad, and must stay zeros.
            const said = pad?.applied === false ? samples : this.#patternLike(samples)
            return cipher.encrypt(said, member, false, pad, senders)
          },
          decrypt: (body, own, keys) => {
            const heard = cipher.decrypt(
              body,
              own && { ...own, samples: this.#patternLike(own.samples), speaking: false },
              keys,
            )
            this.#missing = heard && this.verifier?.missingFrom(heard.samples)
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
    // With `live`, it times its frames as a tab does.
    const audio = { sendAheadMs, live: true, speaker }
    const local = localPlatform({ cryptosystems, now: () => performance.now(), every }, audio)
    return { ...(await nodePlatform()), ...local }
  }

  reset(): void {
    this.frames = []
    this.wrongFrames = 0
  }

  #patternLike(samples: Int16Array): Int16Array {
    const pattern = new Int16Array(samples.length)
    writePattern(pattern, this.#person)
    return pattern
  }
}
