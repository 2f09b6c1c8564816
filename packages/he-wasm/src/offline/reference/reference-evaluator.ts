import type { Settings } from '@sotto/protocol'
import type { Ciphertext, Evaluator as SealEvaluator, Plaintext } from 'node-seal/allows'
import type { Evaluator, Mask, SeatMasks } from '../../mixer/evaluator.ts'
import { rgswRowsOf } from '../../params/compact/mask-format.ts'
import {
  type CompactParameters,
  compactParametersOf,
  DOWN_C0_BITS,
  DOWN_C1_BITS,
  MASK_ROWS,
  PLAIN_MODULUS,
  UP_BITS,
} from '../../params/compact/parameters.ts'
import { BfvContext } from '../../params/rlwe/bfv-context.ts'
import { SEED_BYTES } from '../../params/rlwe/parameters.ts'
import { type Deletable, deleteAll, loadSeal, type Seal } from '../../params/rlwe/seal.ts'
import { SeededCiphertextLoader } from './seeded-ciphertext-loader.ts'

interface ReferenceMask extends Mask {
  /** In NTT form. */
  readonly rows: Ciphertext[]
}

/** The compact suite's circuit in plain node-seal calls. Tests and benchmarks compare the kernel with it. */
export class ReferenceEvaluator implements Evaluator {
  readonly #parameters: CompactParameters
  readonly #bfv: BfvContext
  readonly #loader: SeededCiphertextLoader
  readonly #evaluator: SealEvaluator
  readonly #zero: Ciphertext
  /** What is freed when the tick ends. */
  readonly #temporaries: Deletable[] = []
  readonly #own = new Map<number, Ciphertext>()
  #common: Ciphertext
  #rooms: Ciphertext[] = []
  #roomDigits: Plaintext[][] = []

  constructor(seal: Seal, parameters: CompactParameters) {
    this.#parameters = parameters
    this.#bfv = new BfvContext(seal, parameters, PLAIN_MODULUS)
    this.#loader = new SeededCiphertextLoader(this.#bfv)
    this.#evaluator = this.#bfv.own(new seal.Evaluator(this.#bfv.context))
    this.#zero = this.#bfv.own(new seal.Ciphertext(this.#bfv.context))
    this.#zero.resize(2)
    this.#common = this.#temporary(this.#zero.copy())
  }

  loadMask(bytes: Uint8Array): ReferenceMask {
    const { n, qBits } = this.#parameters
    const rows = rgswRowsOf(this.#parameters, bytes).map(({ seed, c0 }) =>
      this.#loader.load(seed, (to) => to.unpack(qBits, c0)),
    )
    for (const row of rows) this.#evaluator.cipherTransformToNttInplace(row)
    return { rows, bytes: MASK_ROWS * 16 * n, free: () => deleteAll(rows) }
  }

  add(seat: number, body: Uint8Array, masks: SeatMasks = {}): void {
    const { q, used } = this.#parameters
    const packed = body.subarray(SEED_BYTES)
    const frame = this.#temporary(
      this.#loader.load(body.subarray(0, SEED_BYTES), (c0) => c0.decompress(q, used, UP_BITS, packed)),
    )
    const own = masks.live ? this.#externalProduct(masks.live, frame) : frame
    this.#own.set(seat, own)
    if (!masks.in) return this.#evaluator.addInplace(this.#common, own)

    const toRoom = this.#temporary(own.copy())
    if (masks.all) {
      const toAll = this.#externalProduct(masks.all, own)
      this.#evaluator.addInplace(this.#common, toAll)
      this.#evaluator.subInplace(toRoom, toAll)
    }
    const digits = this.#decompose(toRoom)
    masks.in.forEach((mask, r) => (this.#rooms[r] = this.#accumulate(this.#rooms[r], digits, mask)))
  }

  render(seat: number, out: Uint8Array, masks: SeatMasks = {}): void {
    const { n, q, used, downC0Bytes } = this.#parameters
    const heard = this.#temporary(this.#common.copy())
    let fromRoom: Ciphertext | undefined
    this.#rooms.forEach((room, r) => {
      this.#roomDigits[r] ??= this.#decompose(this.#fromNtt(room))
      fromRoom = this.#accumulate(fromRoom, this.#roomDigits[r], masks.in![r]!)
    })
    if (fromRoom) this.#evaluator.addInplace(heard, this.#fromNtt(fromRoom))
    this.#evaluator.subInplace(heard, this.#own.get(seat) ?? this.#zero)

    const [c0, c1] = this.#bfv.readCipher(heard)
    out.fill(0)
    c0.compress(q, used, DOWN_C0_BITS, out)
    c1.compress(q, n, DOWN_C1_BITS, out.subarray(downC0Bytes))
  }

  clear(): void {
    deleteAll(this.#temporaries.splice(0))
    this.#own.clear()
    this.#rooms = []
    this.#roomDigits = []
    this.#common = this.#temporary(this.#zero.copy())
  }

  close(): void {
    deleteAll(this.#temporaries.splice(0))
    this.#bfv.close()
  }

  #externalProduct(mask: Mask, cipher: Ciphertext): Ciphertext {
    return this.#fromNtt(this.#accumulate(undefined, this.#decompose(cipher), mask))
  }

  /** The high and the low digit of c0, and then of c1, in NTT form. */
  #decompose(cipher: Ciphertext): Plaintext[] {
    const { n, q, digitBits } = this.#parameters
    const bits = BigInt(digitBits)
    const parmsId = this.#temporary(this.#bfv.context.firstParmsId())
    return this.#bfv.readCipher(cipher).flatMap((polynomial) => {
      const top = Array.from({ length: n }, (_, i) => ((polynomial.exact(i) << (2n * bits)) + q / 2n) / q)
      const low = top.map((value) => BigInt.asIntN(digitBits, value))
      const high = top.map((value, i) => BigInt.asIntN(digitBits, (value - low[i]!) >> bits))
      return [high, low].map((digit) => {
        const plain = this.#temporary(new this.#bfv.seal.Plaintext())
        this.#bfv.writePlain(plain, digit.map(Number))
        this.#evaluator.plainTransformToNttInplace(plain, parmsId)
        return plain
      })
    })
  }

  #accumulate(sum: Ciphertext | undefined, digits: Plaintext[], mask: Mask): Ciphertext {
    const terms = (mask as ReferenceMask).rows.map((row, i) => {
      const term = this.#temporary(new this.#bfv.seal.Ciphertext())
      this.#evaluator.multiplyPlain(row, digits[i]!, term)
      return term
    })
    const total = sum ?? terms.pop()!
    for (const term of terms) this.#evaluator.addInplace(total, term)
    return total
  }

  #fromNtt(cipher: Ciphertext): Ciphertext {
    this.#evaluator.cipherTransformFromNttInplace(cipher)
    return cipher
  }

  #temporary<T extends Deletable>(object: T): T {
    this.#temporaries.push(object)
    return object
  }
}

/** `inspect` is given the instance of node-seal, so that a benchmark can time its calls. */
export async function loadReferenceEvaluators(
  inspect?: (seal: Seal) => void,
): Promise<(settings: Settings) => Evaluator> {
  const seal = await loadSeal()
  inspect?.(seal)
  return (settings) => new ReferenceEvaluator(seal, compactParametersOf(settings))
}
