import type { Cipher, Cryptosystem } from '@sotto/he-wasm/member'
import type { EpochKeys } from '@sotto/protocol'

/**
 * An older key is dropped after this much sound, counted from the next one's announcement. Otherwise a server could
 * keep it in use, for the benefit of someone who was removed, by never letting the announced tick come.
 */
export const OVERLAP_MS = 3000
const MAX_KEYS = 4

/** The keys of the epoch in force, and of those that have been announced. */
export class Keyring {
  readonly #cryptosystem: Cryptosystem
  /** The oldest first. */
  readonly #keys: { epoch: number; cipher: Cipher; ageMs: number }[] = []

  constructor(cryptosystem: Cryptosystem) {
    this.#cryptosystem = cryptosystem
  }

  get oldestEpoch(): number {
    return this.#keys[0]?.epoch ?? 0
  }

  get(epoch: number): Cipher | undefined {
    return this.#keys.find((key) => key.epoch === epoch)?.cipher
  }

  add(keys: EpochKeys): void {
    const cipher = this.#cryptosystem.open(keys)
    if (!cipher) return
    this.#keys.push({ epoch: keys.epoch, cipher, ageMs: 0 })
    this.dropBefore(this.#keys.at(-MAX_KEYS)?.epoch ?? 0)
  }

  age(ms: number): void {
    for (const key of this.#keys) key.ageMs += ms
    this.dropBefore(this.#keys.findLast(({ ageMs }) => ageMs > OVERLAP_MS)?.epoch ?? 0)
  }

  dropBefore(epoch: number): void {
    while (this.#keys[0] && this.#keys[0].epoch < epoch) this.#keys.shift()!.cipher.close()
  }

  close(): void {
    this.dropBefore(Infinity)
  }
}
