// A message is sealed under the key of the snapshot that its writer's screen showed, and in a room under the room's key too.
import { randomBytes } from '@noble/curves/utils.js'
import { ChatBody, type KeyDelivery, pack } from '@sotto/protocol'
import { deriveKey } from '../crypto/kdf.ts'
import { SEAL_OVERHEAD, SealingKey } from '../crypto/sealing-key.ts'

/** Ten minutes of snapshots. */
const KEYS_KEPT = 1200
/** A larger jump in the counter is not worth following. The next epoch starts the ratchet afresh. */
const MOST_STEPS = 20_000
const PADDING_BYTES = 256

type Link = KeyDelivery['chat']

/**
 * A hash ratchet with one key for each snapshot of a session. A newcomer is given the next one, and so cannot open what
 * was written before any screen showed them.
 */
export class ChatRatchet {
  next: Link | undefined
  readonly #keys = new Map<number, Uint8Array>()

  /** For the leader, with each epoch: whoever is left out of it can follow no further. */
  reseed(): void {
    this.next = { counter: this.next?.counter ?? 1, key: randomBytes(32) }
  }

  /** For a member, with each delivery of keys. */
  resumeFrom(link: Link): void {
    this.advance(link.counter - 1)
    this.next = link
  }

  advance(counter: number): void {
    if (!this.next || counter - this.next.counter > MOST_STEPS) return
    for (let { next } = this; next.counter <= counter; next = this.next) {
      this.#keys.set(next.counter, next.key)
      this.next = { counter: next.counter + 1, key: deriveKey(next.key, 'chat ratchet') }
    }
    for (const kept of this.#keys.keys()) {
      if (this.#keys.size <= KEYS_KEPT) break
      this.#keys.delete(kept)
    }
  }

  /** Nothing if that snapshot's key is not at hand. */
  seal(body: ChatBody, shownBy: number, roomKey: Uint8Array | undefined): Uint8Array | undefined {
    const size = SEAL_OVERHEAD + PADDING_BYTES * Math.ceil((4 + pack(body).length) / PADDING_BYTES)
    return this.#keyFor(shownBy, roomKey)?.seal(body, size)
  }

  /** Nothing says which key it is under, so each is tried. */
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
