import type { Ciphertext } from 'node-seal/allows'
import type { BfvContext } from '../../params/rlwe/bfv-context.ts'
import type { Polynomial } from '../../params/rlwe/polynomial.ts'

/** Has SEAL expand a seed, by writing it into a seeded ciphertext that SEAL made under a throwaway key. */
export class SeededCiphertextLoader {
  readonly #bfv: BfvContext
  readonly #template: Uint8Array

  constructor(bfv: BfvContext) {
    const { seal, context } = bfv
    const keys = bfv.own(new seal.KeyGenerator(context))
    const encryptor = new seal.Encryptor(context, bfv.own(keys.createPublicKey()), bfv.own(keys.secretKey()))
    this.#bfv = bfv
    this.#template = bfv.save(
      bfv.own(bfv.own(encryptor).encryptSymmetricSerializable(bfv.own(new seal.Plaintext(1)))),
    )
  }

  load(seed: Uint8Array, fill: (c0: Polynomial) => void): Ciphertext {
    const parts = this.#bfv.seededParts(this.#template)
    parts.seed.set(seed)
    fill(parts.c0)
    const cipher = new this.#bfv.seal.Ciphertext()
    cipher.loadFromArray(this.#bfv.context, this.#template)
    return cipher
  }
}
