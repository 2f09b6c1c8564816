import type { DecryptedFrame } from '@sotto/he-wasm/member'

/** Concealment has faded out by then. */
const MOST_MS = 120

/** Notices a mix that lacks the frame of whoever was speaking, so that the listener can conceal the hole. */
export class MissingVoiceDetector {
  /** How many frames were in the last mix that had a speaker, and the time since. */
  #senders = 0
  #sinceMs = Infinity

  /** While someone else is still heard, repeating what was played would double their voice, so that counts as whole. */
  lacksVoice({ hint, places = [] }: DecryptedFrame, frameMs: number): boolean {
    if (hint.sums[0]! > 0) {
      this.#senders = places.length
      this.#sinceMs = 0
      return false
    }
    // A room that is not sealed has no presence bits. A hint that ends by itself follows silence, which is all that gets repeated.
    const hasLostSender = places.length < this.#senders || this.#senders === 0
    this.#sinceMs = hasLostSender ? this.#sinceMs + frameMs : Infinity
    return this.#sinceMs <= MOST_MS
  }
}
