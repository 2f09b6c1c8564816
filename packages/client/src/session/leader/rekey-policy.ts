import type { MemberRecord } from '../leader-state.ts'

/** Time to reload a page. */
const GRACE_MS = 5000
/** A new epoch costs a whole set of masks. */
const INTERVAL_MS = 60_000
/** It gives way to a mute or a move for at most this long. */
const PATIENCE_MS = 20_000

/** Decides when those who have left with the key call for a new one, by the leader's own clock. */
export class RekeyPolicy {
  /** The earliest first. */
  #leftAt = new Map<MemberRecord, number>()
  #notBefore = 0

  /** Takes those who hold the newest key, and are not here. */
  trackAbsent(absent: readonly MemberRecord[], now: number): void {
    const entries = absent.map((person) => [person, this.#leftAt.get(person) ?? now] as const)
    this.#leftAt = new Map(entries.sort((a, b) => a[1] - b[1]))
  }

  /** True means that the caller makes one now. */
  startRekeyIfDue(now: number, busy: boolean): boolean {
    const [first = Infinity] = this.#leftAt.values()
    if (now < Math.max(first + GRACE_MS, this.#notBefore) + (busy ? PATIENCE_MS : 0)) return false
    this.#notBefore = now + INTERVAL_MS
    return true
  }
}
