// The side of an average that handles secret keys. Nothing on the server may import this. SEAL generates each key
// share, encrypts each ballot and decrypts with each share. Only the joint key and the flooding are made here.
import { equalBytes } from '@noble/curves/utils.js'
import { sha256 } from '@noble/hashes/sha2.js'
import { shake256 } from '@noble/hashes/sha3.js'
import { concatBytes, randomBytes } from '@noble/hashes/utils.js'
import { transcript, viewOf } from '@sotto/protocol'
import type { Encryptor } from 'node-seal/allows'
import { expandSeed } from '../../params/polls/index.ts'
import { N, POLL_RING, PRIMES, type Scaling } from '../../params/polls/parameters.ts'
import {
  ballotLayout,
  decryptionShareLayout,
  PUBLIC_KEY_LAYOUT,
  residuesOf,
  type ResidueVectors,
} from '../../params/polls/rns-polynomial-codec.ts'
import { Polynomial } from '../../params/rlwe/polynomial.ts'
import { RnsContext } from '../../params/rlwe/rns-context.ts'
import { type Seal, sharedSeal, withTemporaries } from '../../params/rlwe/seal.ts'
import { packKey, unpackKey } from '../rlwe/key-format.ts'
import { secretKeyFactoryOf } from '../rlwe/secret-key-factory.ts'

/** The collective public key (b, a), whose secret key is the sum of all the key shares. */
export interface JointKey {
  /** The seed of a, the common reference polynomial (CRP). */
  seed: Uint8Array
  publicKey: Uint8Array
}

/** A key share is a ternary key at two bits a coefficient, and then the seed of its noise flooding. */
const PACKED_KEY_BYTES = N / 4
const FLOOD_SEED_BYTES = 32

let loading: Promise<ThresholdCkks> | undefined

export function loadThresholdCkks(): Promise<ThresholdCkks> {
  return (loading ??= sharedSeal().then((seal) => new ThresholdCkks(seal)))
}

/** The secret-key operations of threshold CKKS. It keeps no secret, and callers must check a peer's bytes first. */
export class ThresholdCkks {
  readonly #ring: RnsContext
  readonly #savedKey: Uint8Array
  readonly #savedPlain: Uint8Array
  #prepared: { name: Uint8Array; encryptor: Encryptor } | undefined

  constructor(seal: Seal) {
    const ring = (this.#ring = new RnsContext(seal, POLL_RING))
    this.#savedKey = ring.save(secretKeyFactoryOf(ring).unusedPublicKey)
    this.#savedPlain = withTemporaries((temporary) => {
      const plain = temporary(new seal.Plaintext())
      temporary(new seal.CKKSEncoder(ring.context)).encode(Float64Array.of(0), 1, plain)
      return ring.save(plain)
    })
  }

  generateKeyShare(seed: Uint8Array): { keyShare: Uint8Array; publicKey: Uint8Array } {
    const key = secretKeyFactoryOf(this.#ring).create()
    return {
      keyShare: concatBytes(packKey(key), randomBytes(FLOOD_SEED_BYTES)),
      publicKey: PUBLIC_KEY_LAYOUT.write(this.#publicKeyShare(sampleCrp(seed), Int8Array.from(key))),
    }
  }

  /** The last key stays loaded, since one process may encrypt for many parties. */
  #encryptorFor({ seed, publicKey }: JointKey): Encryptor {
    const name = concatBytes(seed, publicKey)
    const last = this.#prepared
    if (last && equalBytes(last.name, name)) return last.encryptor
    const { seal, context } = this.#ring
    const encryptor = withTemporaries((temporary) => {
      const key = temporary(new seal.PublicKey())
      const runs = [...PUBLIC_KEY_LAYOUT.read(publicKey)!, ...sampleCrp(seed)]
      key.loadFromArray(context, withCoefficients(this.#savedKey, toSealBytes(runs)))
      return new seal.Encryptor(context, key)
    })
    last?.encryptor.delete()
    this.#prepared = { name, encryptor }
    return encryptor
  }

  encrypt(key: JointKey, values: readonly number[], { slots, scaleBits }: Scaling): Uint8Array {
    const ring = this.#ring
    const scaled = residuesOf(values.map((value) => BigInt(Math.round(value * 2 ** scaleBits))))
    const [message] = ring.transformNtt([toSealBytes(scaled)], 'to')
    return withTemporaries((temporary) => {
      const [plain, cipher] = [temporary(new ring.seal.Plaintext()), temporary(new ring.seal.Ciphertext())]
      plain.loadFromArray(ring.context, withCoefficients(this.#savedPlain, message!))
      this.#encryptorFor(key).encrypt(plain, cipher)
      const pair = ring.coefficientsOf(cipher)
      const [c0] = ring.transformNtt([pair.subarray(0, pair.length / 2)], 'from')
      const c1 = readResidues(pair, PRIMES.length)
      return ballotLayout(slots).write([...readResidues(c0!, PRIMES.length, slots), ...c1])
    })
  }

  /**
   * The flooding noise is derived from the share's seed and the total. A trustee that answers again after a
   * restart then gives the same bytes, where fresh noise could be averaged away.
   */
  decryptionShare(keyShare: Uint8Array, total: Uint8Array, { slots, floodBits }: Scaling): Uint8Array {
    const ring = this.#ring
    const c1 = ballotLayout(slots).read(total)!.slice(PRIMES.length)
    const key = unpackKey(keyShare.subarray(0, PACKED_KEY_BYTES), N)!
    const noC0 = PRIMES.map(() => new Float64Array())
    const [product] = ring.transformNtt([decrypt(ring, key, noC0, c1)], 'from')
    const seed = transcript('flooding', keyShare.subarray(PACKED_KEY_BYTES), sha256(total))
    const stream = viewOf(shake256(seed, { dkLen: 8 * slots }))
    const flood = Array.from({ length: slots }, (_, i) =>
      BigInt.asIntN(floodBits + 1, stream.getBigUint64(8 * i)),
    )
    const layout = decryptionShareLayout(slots)
    return layout.write(layout.add(readResidues(product!, PRIMES.length, slots), residuesOf(flood)))
  }

  /** Returns −as − e for the CRP a. SEAL's key is (b′ = −a′s − e, a′), so this decrypts (b′, a′ − a). */
  #publicKeyShare(crp: ResidueVectors, key: Int8Array): ResidueVectors {
    const ring = this.#ring
    const keys = secretKeyFactoryOf(ring)
    const own = withTemporaries((temporary) => {
      const generator = temporary(new ring.seal.KeyGenerator(ring.context, temporary(keys.open(key))))
      return readResidues(ring.save(temporary(generator.createPublicKey())), 2 * crp.length)
    })
    const [b, a] = [own.slice(0, crp.length), PUBLIC_KEY_LAYOUT.add(own.slice(crp.length), crp, -1)]
    const { length } = PRIMES
    return [
      ...readResidues(decrypt(ring, key, b.slice(0, length), a.slice(0, length)), length),
      ...readResidues(decrypt(keys.special!, key, b.slice(length), a.slice(length)), 1),
    ]
  }
}

const sampleCrp = (seed: Uint8Array): ResidueVectors =>
  expandSeed('common polynomial', seed, N, POLL_RING.keyPrimes)

/** Returns c0 + c1·s, which is what CKKS decryption computes. All are in NTT form. */
function decrypt(ring: RnsContext, key: Int8Array, c0: ResidueVectors, c1: ResidueVectors): Uint8Array {
  return withTemporaries((temporary) => {
    const cipher = temporary(ring.load(toSealBytes([...c0, ...c1]), { primes: c1.length, scale: 1 }))
    const plain = temporary(new ring.seal.Plaintext())
    const secretKey = temporary(secretKeyFactoryOf(ring).open(key))
    temporary(new ring.seal.Decryptor(ring.context, secretKey)).decrypt(cipher, plain)
    return ring.save(plain).subarray(-8 * N * c1.length)
  })
}

/** Writes 8 bytes a residue, as SEAL does. A short vector is padded with zeros. */
function toSealBytes(runs: ResidueVectors): Uint8Array {
  const all = new Polynomial(new Uint8Array(8 * N * runs.length))
  for (const [r, run] of runs.entries()) for (let i = 0; i < run.length; i++) all.set(N * r + i, run[i]!)
  return all.bytes
}

/** A serialised object ends with its residue vectors. Reads the first `length` values of the last `count`. */
function readResidues(saved: Uint8Array, count: number, length = N): ResidueVectors {
  const all = new Polynomial(saved.subarray(-8 * N * count))
  return Array.from({ length: count }, (_, r) => {
    const run = new Float64Array(length)
    for (let i = 0; i < length; i++) run[i] = all.get(N * r + i)
    return run
  })
}

function withCoefficients(saved: Uint8Array, coefficients: Uint8Array): Uint8Array {
  return concatBytes(saved.subarray(0, -coefficients.length), coefficients)
}
