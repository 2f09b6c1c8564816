import { equalBytes } from '@noble/curves/utils.js'
import type { Cipher, Cryptosystem, Cryptosystems, EpochSecret } from '@sotto/he-wasm/member'
import type { MaskKind, Settings } from '@sotto/protocol'
import type { KeyGenerator } from './key-generator.ts'

/** The current epoch and the next both need masks. */
const KEYS_KEPT = 2

/** Makes the leader's homomorphic keys and masks on the calling thread. */
export class LocalKeyGenerator implements KeyGenerator {
  readonly #cryptosystems: Promise<Cryptosystems>
  #open: { seed: Uint8Array; cipher: Cipher }[] = []

  constructor(cryptosystems: Promise<Cryptosystems>) {
    this.#cryptosystems = cryptosystems
  }

  async createSecret(settings: Settings): Promise<EpochSecret> {
    return (await this.#cryptosystems)(settings).createSecret()
  }

  async createMask(
    settings: Settings,
    secret: EpochSecret,
    kind: MaskKind,
    open: boolean,
  ): Promise<Uint8Array> {
    return this.#cipherFor((await this.#cryptosystems)(settings), secret).createMask(kind, open)
  }

  async createKeys(settings: Settings, secret: EpochSecret): Promise<Uint8Array> {
    return this.#cipherFor((await this.#cryptosystems)(settings), secret).createKeys!()
  }

  close(): void {
    for (const { cipher } of this.#open) cipher.close()
    this.#open = []
  }

  #cipherFor(cryptosystem: Cryptosystem, secret: EpochSecret): Cipher {
    let key = this.#open.find(({ seed }) => equalBytes(seed, secret.seed))
    if (!key) this.#open.push((key = { seed: secret.seed, cipher: cryptosystem.open(secret)! }))
    if (this.#open.length > KEYS_KEPT) this.#open.shift()!.cipher.close()
    return key.cipher
  }
}
