import type { MemberRecord } from '../leader-state.ts'
import type { KeyRotation } from './key-rotation.ts'

/** Someone who comes back within this time, as after a reload, causes no new key. */
const GRACE_MS = 5000
/** The least time between two of these rotations, since each costs a whole set of masks. */
const INTERVAL_MS = 60_000
/** A rotation waits at most this long for the upload of a mute or a move. */
const PATIENCE_MS = 20_000

/** Changes the audio key after its holders leave, by a clock that the server cannot delay. */
export class RekeyPolicy {
  #leftAt = new Map<MemberRecord, number>()
  #notBefore = 0

  rotateIfDue(keys: KeyRotation, now: number, busy: boolean): void {
    this.#leftAt = new Map(keys.absentEpochHolders.map((person) => [person, this.#leftAt.get(person) ?? now]))
    const first = [...this.#leftAt.values()].reduce((a, b) => Math.min(a, b), Infinity)
    const dueAt = Math.max(first + GRACE_MS, this.#notBefore)
    if (!keys.mayRotate || now < dueAt + (busy ? PATIENCE_MS : 0)) return
    this.#notBefore = now + INTERVAL_MS
    keys.rotate()
  }
}
