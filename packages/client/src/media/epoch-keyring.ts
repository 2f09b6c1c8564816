import { equalBytes } from '@noble/curves/utils.js'
import type { Cipher, Cryptosystem } from '@sotto/he-wasm/member'
import type { EpochKeys, FrameHeader } from '@sotto/protocol'
import type { KeysCommand } from './media-pipeline.ts'

/**
 * The old key is dropped this long after the next one is announced, counted in audio. Otherwise a server could
 * keep it in use for someone who was removed, by never letting the announced tick come.
 */
export const KEY_OVERLAP_MS = 3000
export const MAX_KEYS = 4

export type KeyLabel = Pick<FrameHeader, 'epoch' | 'generation'>

export const hasLabel = (keys: EpochKeys, { epoch, generation }: KeyLabel): boolean =>
  keys.epoch === epoch && keys.generation === generation

interface OpenEpochKey extends Pick<KeysCommand, 'keys' | 'serial' | 'startsAt'> {
  cipher: Cipher
  ageMs: number
}

/** Holds the ciphers of the current generation and of those announced, oldest first, and drops those that expire. */
export class EpochKeyring {
  readonly #cryptosystem: Cryptosystem
  readonly #keys: OpenEpochKey[] = []

  constructor(cryptosystem: Cryptosystem) {
    this.#cryptosystem = cryptosystem
  }

  /** For the receiver. A server can make two keys share a label, and then the later one counts. */
  get(label: KeyLabel): OpenEpochKey | undefined {
    return this.#keys.findLast(({ keys }) => hasLabel(keys, label))
  }

  /** For the sender. Once a generation has begun there is no way back to an older key, whatever tick comes next. */
  forTick(tick: number): OpenEpochKey | undefined {
    this.#dropBefore(this.#keys.findLastIndex(({ startsAt }) => startsAt <= tick))
    return this.#keys[0]
  }

  /** Adding a key again only changes its first tick. */
  add({ keys, serial, startsAt }: KeysCommand): void {
    const held = this.#keys.find((key) => key.serial === serial)
    if (held) return void (held.startsAt = startsAt)
    // Opening a cipher takes milliseconds, so the generations of one epoch share it.
    const last = this.#keys.at(-1)
    const isSameEpoch =
      last && equalBytes(last.keys.audioKey, keys.audioKey) && equalBytes(last.keys.seed, keys.seed)
    const cipher = isSameEpoch ? last.cipher : this.#cryptosystem.open(keys)
    // A new key ends the older ones even if it is invalid.
    if (!cipher) return this.close()
    this.#keys.push({ keys, serial, startsAt, cipher, ageMs: 0 })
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
    const dropped = new Set(this.#keys.splice(0, index).map(({ cipher }) => cipher))
    for (const cipher of dropped) if (cipher !== this.#keys[0]?.cipher) cipher.close()
  }
}
