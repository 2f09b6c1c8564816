import { randomBytes } from '@noble/curves/utils.js'
import { ChatBody, type KeyDelivery } from '@sotto/protocol'
import { deriveKey } from '../crypto/kdf.ts'
import { SealingKey } from '../crypto/sealing-key.ts'

/** Ten minutes of snapshots. */
const KEYS_KEPT = 1200
/** A larger jump in the counter would take too long to follow. The next generation reseeds the ratchet anyway. */
const MOST_STEPS = 20_000
const PADDING_BYTES = 256

type RatchetState = KeyDelivery['chat']

/**
 * A hash ratchet with one chat key for each snapshot. A message is sealed under the key of the snapshot that
 * its writer's screen showed, combined in a breakout room with that room's key. A newcomer is given the
 * ratchet from the next snapshot on, and so cannot read what was written before any screen showed them.
 */
export class ChatRatchet {
  next: RatchetState | undefined
  readonly #keys = new Map<number, Uint8Array>()

  /** The leader calls this for each generation, so that someone who was removed cannot derive later keys. */
  reseed(): void {
    this.next = { counter: this.next?.counter ?? 1, key: randomBytes(32) }
  }

  /** A member calls this for each delivery of keys. */
  resumeFrom(state: RatchetState): void {
    this.advance(state.counter - 1)
    this.next = state
  }

  advance(counter: number): void {
    if (!this.next || counter - this.next.counter > MOST_STEPS) return
    for (let { next } = this; next.counter <= counter; next = this.next) {
      this.#keys.set(next.counter, next.key)
      this.next = { counter: next.counter + 1, key: deriveKey(next.key, 'chat ratchet') }
    }
    for (const oldest of this.#keys.keys()) {
      if (this.#keys.size <= KEYS_KEPT) break
      this.#keys.delete(oldest)
    }
  }

  /** Returns undefined if this ratchet does not hold the key of snapshot `shownBy`. */
  seal(body: ChatBody, shownBy: number, roomKey: Uint8Array | undefined): Uint8Array | undefined {
    return this.#keyFor(shownBy, roomKey)?.sealInBlocks(body, PADDING_BYTES)
  }

  /** Tries each key. If a message named its room, other members would see where people are writing. */
  open(sealed: Uint8Array, shownBy: number, roomKeys: readonly Uint8Array[]): ChatBody | undefined {
    return [undefined, ...roomKeys]
      .map((key) => this.#keyFor(shownBy, key)?.open(ChatBody, sealed))
      .find(Boolean)
  }

  #keyFor(shownBy: number, roomKey: Uint8Array | undefined): SealingKey | undefined {
    const key = this.#keys.get(shownBy)
    return key && new SealingKey(key, 'chat key', roomKey ?? null)
  }
}
