import type { Cipher, Cryptosystem } from '@sotto/he-wasm/member'
import type { KeysCommand } from './media-pipeline.ts'

/**
 * An older key is dropped after this much sound, counted from the next one's announcement. Otherwise a server could
 * keep it in use, for the benefit of someone who was removed, by never letting the announced tick come.
 */
export const KEY_OVERLAP_MS = 3000
const MAX_KEYS = 4

export interface OpenEpochKey extends Pick<KeysCommand, 'serial' | 'startsAt'> {
  epoch: number
  cipher: Cipher
  ageMs: number
}

/** The keys of the epoch in force, and of those that have been announced, in the order that they were given. */
export class EpochKeyring {
  readonly #cryptosystem: Cryptosystem
  readonly #keys: OpenEpochKey[] = []

  constructor(cryptosystem: Cryptosystem) {
    this.#cryptosystem = cryptosystem
  }

  /** A server can have two keys share a number. The later one counts. */
  get(epoch: number): OpenEpochKey | undefined {
    return this.#keys.findLast((key) => key.epoch === epoch)
  }

  /** For a sender. Once an epoch has begun there is no way back to an older key, whatever ticks the server names. */
  forTick(tick: number): OpenEpochKey | undefined {
    this.#dropBefore(this.#keys.findLastIndex(({ startsAt }) => startsAt <= tick))
    return this.#keys[0]
  }

  /** A key that it has already only takes the new first tick. */
  add({ keys, serial, startsAt }: KeysCommand): void {
    const held = this.#keys.find((key) => key.serial === serial)
    if (held) return void (held.startsAt = startsAt)
    const cipher = this.#cryptosystem.open(keys)
    // Even a key that does not open puts an end to the older ones.
    if (!cipher) return this.close()
    this.#keys.push({ epoch: keys.epoch, serial, startsAt, cipher, ageMs: 0 })
    this.#dropBefore(this.#keys.length - MAX_KEYS)
  }

  age(ms: number): void {
    for (const key of this.#keys) key.ageMs += ms
    this.#dropBefore(this.#keys.findLastIndex(({ ageMs }) => ageMs > KEY_OVERLAP_MS))
  }

  close(): void {
    this.#dropBefore(this.#keys.length)
  }

  #dropBefore(index: number): void {
    for (const { cipher } of this.#keys.splice(0, index)) cipher.close()
  }
}
