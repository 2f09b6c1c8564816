// The side of a poll that handles secret keys. Nothing on the server may import this. SEAL generates each key
// share, encrypts each ballot and decrypts with each share. Only the sharing and the flooding are done here.
import { equalBytes } from '@noble/curves/utils.js'
import { sha256 } from '@noble/hashes/sha2.js'
import { shake256 } from '@noble/hashes/sha3.js'
import { concatBytes, randomBytes } from '@noble/hashes/utils.js'
import { transcript, viewOf } from '@sotto/protocol'
import type { Encryptor } from 'node-seal/allows'
import { KEY_SHARE_BYTES, PACKED_KEY_BYTES } from '../../params/polls/index.ts'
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

  /** Generates `count` secret key shares, and the sum of their public key shares. */
  generateKeyShares(seed: Uint8Array, count: number): { shares: Uint8Array[]; publicKey: Uint8Array } {
    const crp = sampleCrp(seed)
    const sum = PUBLIC_KEY_LAYOUT.zeros()
    const shares = Array.from({ length: count }, () => {
      const key = secretKeyFactoryOf(this.#ring).create()
      PUBLIC_KEY_LAYOUT.add(sum, this.#publicKeyShare(crp, Int8Array.from(key)))
      return concatBytes(packKey(key), randomBytes(KEY_SHARE_BYTES - PACKED_KEY_BYTES))
    })
    return { shares, publicKey: PUBLIC_KEY_LAYOUT.write(sum) }
  }

  /** Loads the key ahead of time, so that the next `encrypt` under it is faster. */
  prepare({ seed, publicKey }: JointKey): Encryptor {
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
      this.prepare(key).encrypt(plain, cipher)
      const pair = ring.coefficientsOf(cipher)
      const [c0] = ring.transformNtt([pair.subarray(0, pair.length / 2)], 'from')
      const c1 = readResidues(pair, PRIMES.length)
      return ballotLayout(slots).write([...readResidues(c0!, PRIMES.length, slots), ...c1])
    })
  }

  /**
   * Returns a decryption share for each key share. The flooding noise is derived from the share's seed and
   * the total, so all holders of a share return the same bytes. Independent noise could be averaged away, and
   * would hide a holder who lies.
   */
  decryptionShares(shares: readonly Uint8Array[], total: Uint8Array, scaling: Scaling): Uint8Array[] {
    const { slots, floodBits } = scaling
    const ring = this.#ring
    const c1 = ballotLayout(slots).read(total)!.slice(PRIMES.length)
    const keys = shares.map((share) => unpackKey(share.subarray(0, PACKED_KEY_BYTES), N)!)
    const noC0 = PRIMES.map(() => new Float64Array())
    const products = ring.transformNtt(decrypt(ring, keys, noC0, c1), 'from')
    const [layout, digest] = [decryptionShareLayout(slots), sha256(total)]
    return shares.map((share, s) => {
      const product = readResidues(products[s]!, PRIMES.length, slots)
      const seed = transcript('flooding', share.subarray(PACKED_KEY_BYTES), digest)
      const stream = shake256(seed, { dkLen: 8 * slots })
      const flood = Array.from({ length: slots }, (_, i) =>
        BigInt.asIntN(floodBits + 1, viewOf(stream).getBigUint64(8 * i)),
      )
      return layout.write(layout.add(product, residuesOf(flood)))
    })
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
      ...readResidues(decrypt(ring, [key], b.slice(0, length), a.slice(0, length))[0]!, length),
      ...readResidues(decrypt(keys.special!, [key], b.slice(length), a.slice(length))[0]!, 1),
    ]
  }
}

/** Samples the common reference polynomial: uniform modulo each prime, by rejection. */
function sampleCrp(seed: Uint8Array): ResidueVectors {
  return POLL_RING.keyPrimes.map((prime, p) => {
    const stream = shake256.create().update(transcript('common polynomial', seed, p))
    const [bound, bits] = [Number(prime), prime.toString(2).length]
    const [run, width] = [new Float64Array(N), Math.ceil(bits / 8)]
    for (let filled = 0; filled < N;) {
      const bytes = stream.xof(width * (N - filled))
      for (let at = 0; at < bytes.length; at += width) {
        let value = bytes[at]! >> (8 * width - bits)
        for (let i = 1; i < width; i++) value = 256 * value + bytes[at + i]!
        if (value < bound) run[filled++] = value
      }
    }
    return run
  })
}

/** Returns c0 + c1·s for each key s, which is what CKKS decryption computes. All are in NTT form. */
function decrypt(
  ring: RnsContext,
  keys: readonly Int8Array[],
  c0: ResidueVectors,
  c1: ResidueVectors,
): Uint8Array[] {
  return withTemporaries((temporary) => {
    const cipher = temporary(ring.load(toSealBytes([...c0, ...c1]), { primes: c1.length, scale: 1 }))
    const plain = temporary(new ring.seal.Plaintext())
    return secretKeyFactoryOf(ring)
      .openAll(keys)
      .map((key) => {
        temporary(new ring.seal.Decryptor(ring.context, temporary(key))).decrypt(cipher, plain)
        return ring.save(plain).subarray(-8 * N * c1.length)
      })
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
