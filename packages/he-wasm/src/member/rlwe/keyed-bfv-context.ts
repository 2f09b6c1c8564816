import type { Ciphertext, Decryptor, Encryptor, Plaintext, SecretKey } from 'node-seal/allows'
import { BfvContext } from '../../params/rlwe/bfv-context.ts'
import { type Ring, SEED_BYTES } from '../../params/rlwe/parameters.ts'
import type { Polynomial } from '../../params/rlwe/polynomial.ts'
import type { Seal } from '../../params/rlwe/seal.ts'
import { packKey } from './key-format.ts'

/** A `BfvContext` with a secret key, which does symmetric encryption and decryption. */
export class KeyedBfvContext extends BfvContext {
  readonly #encryptor: Encryptor
  readonly #decryptor: Decryptor
  readonly #plain: Plaintext
  readonly #cipher: Ciphertext

  /** The coefficients of `key` are −1, 0 and 1. Without it, SEAL generates a new key. */
  constructor(seal: Seal, ring: Ring, plainModulus: number, key?: ArrayLike<number>) {
    super(seal, ring, plainModulus)
    this.#plain = this.own(new seal.Plaintext())
    this.#cipher = this.own(new seal.Ciphertext())

    const secretKey = this.own(this.own(new seal.KeyGenerator(this.context)).secretKey())
    if (key) this.#overwrite(secretKey, key)
    // node-seal's encryptor requires a public key. This one is never used or revealed.
    const publicKey = this.own(this.own(new seal.KeyGenerator(this.context, secretKey)).createPublicKey())
    this.#encryptor = this.own(new seal.Encryptor(this.context, publicKey, secretKey))
    this.#decryptor = this.own(new seal.Decryptor(this.context, secretKey))
  }

  encrypt(values: ArrayLike<number>): { c0: Polynomial; seed: Uint8Array } {
    this.writePlain(this.#plain, values)
    const seeded = this.#encryptor.encryptSymmetricSerializable(this.#plain)
    const saved = this.save(seeded)
    seeded.delete()
    return this.seededParts(saved)
  }

  /** Writes an encryption with no rounding: its seed, and then every `step`th coefficient of c0. */
  encryptInto(out: Uint8Array, values: ArrayLike<number>, step = 1): void {
    const { c0, seed } = this.encrypt(values)
    out.set(seed)
    c0.pack(this.ring.qBits, out.subarray(SEED_BYTES), step)
  }

  /** Decrypts `used` coefficients of c0 and then all of c1, rounded to these bits. They may be any bytes. */
  decryptRounded(bytes: Uint8Array, used: number, [c0Bits, c1Bits]: readonly [number, number]): Float64Array {
    const { n, q } = this.ring
    return this.#decrypt(used, (c0, c1) => {
      c0.decompress(q, used, c0Bits, bytes)
      c1.decompress(q, n, c1Bits, bytes.subarray(Math.ceil((used * c0Bits) / 8)))
    })
  }

  #decrypt(count: number, fill: (c0: Polynomial, c1: Polynomial) => void): Float64Array {
    this.writeCipher(this.#cipher, fill)
    this.#decryptor.decrypt(this.#cipher, this.#plain)
    return this.readPlain(this.#plain, count)
  }

  /** Extracts the secret key's coefficients: the ciphertext (0, q/t) decrypts to the key itself. */
  keyCoefficients(): Float64Array {
    return this.#decrypt(this.ring.n, (c0, c1) => {
      c0.bytes.fill(0)
      c1.bytes.fill(0)
      c1.set(0, Number(this.ring.q) / this.plainModulus)
    })
  }

  /** SEAL holds a key as a plaintext in NTT form. */
  #overwrite(secretKey: SecretKey, key: ArrayLike<number>): void {
    const transformed = this.own(new this.seal.Plaintext())
    this.writePlain(transformed, key)
    const evaluator = this.own(new this.seal.Evaluator(this.context))
    evaluator.plainTransformToNttInplace(transformed, this.own(this.context.keyParmsId()))
    const template = this.save(secretKey)
    this.tail(template).bytes.set(this.tail(this.save(transformed)).bytes)
    secretKey.loadFromArray(this.context, template)
  }
}

/** A key depends on no plain modulus. This one is a prime that suits every ring. */
const ANY_PLAIN_MODULUS = 65_537

export function generatePackedKey(seal: Seal, ring: Ring): Uint8Array {
  const context = new KeyedBfvContext(seal, ring, ANY_PLAIN_MODULUS)
  const key = packKey(context.keyCoefficients())
  context.close()
  return key
}
