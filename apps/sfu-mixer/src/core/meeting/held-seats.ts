import { bytesToHex } from '@noble/curves/utils.js'
import type { Seat } from './seat-table.ts'
import type { MixPipeline } from '../mixing/mix-pipeline.ts'

/** As long as a client keeps trying. */
const HELD_MS = 5 * 60_000

/**
 * The seats of members who lost their connection while nobody led. Only a leader can make masks, so these keep theirs
 * until their owners are back, or somebody leads.
 */
export class HeldSeats {
  readonly #sound: MixPipeline
  /** By token, the oldest first. */
  readonly #held = new Map<string, { number: number; audience: boolean; since: number }>()

  constructor(sound: MixPipeline) {
    this.#sound = sound
  }

  hold({ token, number }: Seat, date: number): void {
    const { mixer } = this.#sound
    mixer.remove(number)
    this.#held.set(bytesToHex(token), { number, audience: mixer.audience.delete(number), since: date })
  }

  /** Gives the seat's number, once. */
  take(token: Uint8Array): number | undefined {
    const held = this.#held.get(bytesToHex(token))
    this.#held.delete(bytesToHex(token))
    if (held?.audience) this.#sound.mixer.audience.add(held.number)
    return held?.number
  }

  /** Frees those that have been held too long at that date, or with no date, all. */
  release(date = Infinity): void {
    for (const [token, { number, since }] of this.#held) {
      if (date - since < HELD_MS) return
      this.#held.delete(token)
      this.#sound.remove(number)
    }
  }
}
