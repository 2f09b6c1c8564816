import type { Cipher, Cryptosystem } from '@sotto/he-wasm/member'
import type { KeysCommand } from './media-pipeline.ts'

/**
 * The old key is dropped this long after the next one is announced, counted in audio. Otherwise a server could
 * keep it in use for someone who was removed, by never letting the announced tick come.
 */
export const KEY_OVERLAP_MS = 3000
export const MAX_KEYS = 4

interface OpenEpochKey extends Pick<KeysCommand, 'serial' | 'startsAt'> {
  epoch: number
  cipher: Cipher
  ageMs: number
}

/** Holds the ciphers of the current epoch and of those announced, oldest first, and drops those that expire. */
export class EpochKeyring {
  readonly #cryptosystem: Cryptosystem
  readonly #keys: OpenEpochKey[] = []

  constructor(cryptosystem: Cryptosystem) {
    this.#cryptosystem = cryptosystem
  }

  /** For the receiver. A server can make two keys share an epoch number, and then the later one counts. */
  get(epoch: number): OpenEpochKey | undefined {
    return this.#keys.findLast((key) => key.epoch === epoch)
  }

  /** For the sender. Once an epoch has begun there is no way back to an older key, whatever tick comes next. */
  forTick(tick: number): OpenEpochKey | undefined {
    this.#dropBefore(this.#keys.findLastIndex(({ startsAt }) => startsAt <= tick))
    return this.#keys[0]
  }

  /** Adding a key again only changes its first tick. */
  add({ keys, serial, startsAt }: KeysCommand): void {
    const held = this.#keys.find((key) => key.serial === serial)
    if (held) return void (held.startsAt = startsAt)
    const cipher = this.#cryptosystem.open(keys)
    // A new key ends the older ones even if it is invalid.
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
