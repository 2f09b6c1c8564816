import { bytesToHex } from '@noble/curves/utils.js'
import type { MixController } from '../mixing/mix-controller.ts'
import type { Seat } from './seat-table.ts'

/** This is how long a client keeps trying to reconnect. */
const HELD_MS = 5 * 60_000

type HeldSeat = Pick<Seat, 'number' | 'lastKeys'>

/** Keeps the seats and masks of members who disconnect while nobody leads, since only a leader can make masks. */
export class HeldSeats {
  readonly #mixing: MixController
  /** By token, oldest first. */
  readonly #held = new Map<string, HeldSeat & { audience: boolean; since: number }>()

  constructor(mixing: MixController) {
    this.#mixing = mixing
  }

  hold({ token, number, lastKeys }: Seat, date: number): void {
    const { mixer } = this.#mixing
    mixer.remove(number)
    this.#held.set(bytesToHex(token), {
      number,
      lastKeys,
      audience: mixer.audience.delete(number),
      since: date,
    })
  }

  /** Returns the seat that is held for this token, and stops holding it. */
  reclaim(token: Uint8Array): HeldSeat | undefined {
    const held = this.#held.get(bytesToHex(token))
    this.#held.delete(bytesToHex(token))
    if (held?.audience) this.#mixing.mixer.audience.add(held.number)
    return held
  }

  /** Frees the seats that have expired by that date, or all of them if there is no date. */
  release(date = Infinity): void {
    for (const [token, { number, since }] of this.#held) {
      if (date - since < HELD_MS) return
      this.#held.delete(token)
      this.#mixing.remove(number)
    }
  }
}
