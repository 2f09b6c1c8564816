import { concatBytes } from '@noble/hashes/utils.js'
import type { PublicKey, SecretKey } from 'node-seal/allows'
import type { RnsParameters } from '../../params/rlwe/parameters.ts'
import { Polynomial } from '../../params/rlwe/polynomial.ts'
import { RnsContext } from '../../params/rlwe/rns-context.ts'
import { withTemporaries } from '../../params/rlwe/seal.ts'

const all = new WeakMap<RnsContext, SecretKeyFactory>()

export function secretKeyFactoryOf(context: RnsContext): SecretKeyFactory {
  if (!all.has(context)) all.set(context, new SecretKeyFactory(context))
  return all.get(context)!
}

/** Converts secret keys between ternary coefficients and SEAL's RNS and NTT form. It keeps none. */
export class SecretKeyFactory {
  /** node-seal's encryptor requires a public key. This one belongs to no epoch, and is never used. */
  readonly unusedPublicKey: PublicKey
  /** SEAL cannot transform or decrypt modulo the special prime, so that prime gets its own context. */
  readonly special: RnsContext | undefined
  readonly #context: RnsContext
  readonly #header: Uint8Array

  constructor(context: RnsContext) {
    const { seal, ring } = context
    const primes = ring.keyPrimes.slice(ring.primes.length)
    this.#context = context
    if (primes.length > 0) this.special = new RnsContext(seal, { ...ring, primes, keyPrimes: primes })
    const generator = new seal.KeyGenerator(context.context)
    this.unusedPublicKey = generator.createPublicKey()
    const savedKey = withTemporaries((temporary) => context.save(temporary(generator.secretKey())))
    this.#header = savedKey.slice(0, -8 * ring.ringSize * ring.keyPrimes.length)
    generator.delete()
  }

  create(): Float64Array {
    const context = this.#context
    const { ringSize } = context.ring
    return withTemporaries((temporary) => {
      const key = temporary(temporary(new context.seal.KeyGenerator(context.context)).secretKey())
      const pair = new Uint8Array(16 * ringSize)
      pair.set(context.save(key).subarray(this.#header.length, this.#header.length + 8 * ringSize))
      const cipher = temporary(context.load(pair, { primes: 1, scale: 1, ntt: true }))
      context.evaluator.cipherTransformFromNttInplace(cipher)
      const residues = new Polynomial(context.coefficientsOf(cipher))
      return Float64Array.from({ length: ringSize }, (_, i) => (residues.get(i) > 1 ? -1 : residues.get(i)))
    })
  }

  open(coefficients: Int8Array): SecretKey {
    const { seal, context } = this.#context
    const byRing = [this.#context, ...(this.special ? [this.special] : [])].flatMap((part) =>
      part.transformNtt([residuesOf(part.ring, coefficients)], 'to'),
    )
    const key = new seal.SecretKey()
    key.loadFromArray(context, concatBytes(this.#header, ...byRing))
    return key
  }
}

function residuesOf({ primes, ringSize }: RnsParameters, key: Int8Array): Uint8Array {
  const words = new Uint32Array(2 * primes.length * ringSize)
  primes.forEach((prime, p) => {
    const residues = new Uint32Array(BigUint64Array.of(prime - 1n, 0n, 1n).buffer)
    for (let i = 0, at = 2 * p * ringSize; i < ringSize; i++, at += 2) {
      words[at] = residues[2 * key[i]! + 2]!
      words[at + 1] = residues[2 * key[i]! + 3]!
    }
  })
  return new Uint8Array(words.buffer)
}
