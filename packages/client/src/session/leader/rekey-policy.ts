import type { MemberRecord } from '../leader-state.ts'

/** Someone who comes back within this time, as after a reload, causes no new key. */
const GRACE_MS = 5000
/** The least time between two of these rotations, since each costs a whole set of masks. */
const INTERVAL_MS = 60_000
/** A rotation waits at most this long for the upload of a mute or a move. */
const PATIENCE_MS = 20_000

/**
 * Decides when to change the key because people who hold it have left. It goes by the leader's own clock, so
 * that a server cannot put the change off. A removal does not wait for this: it calls `KeyRotation.rotate` at
 * once.
 */
export class RekeyPolicy {
  /** The earliest first. */
  #leftAt = new Map<MemberRecord, number>()
  #notBefore = 0

  /** `absent` are those who hold the newest key and have left. */
  trackAbsent(absent: readonly MemberRecord[], now: number): void {
    const entries = absent.map((person) => [person, this.#leftAt.get(person) ?? now] as const)
    this.#leftAt = new Map(entries.sort((a, b) => a[1] - b[1]))
  }

  /** If this returns true, the caller must rotate the key. */
  startRekeyIfDue(now: number, busy: boolean): boolean {
    const [first = Infinity] = this.#leftAt.values()
    if (now < Math.max(first + GRACE_MS, this.#notBefore) + (busy ? PATIENCE_MS : 0)) return false
    this.#notBefore = now + INTERVAL_MS
    return true
  }
}
