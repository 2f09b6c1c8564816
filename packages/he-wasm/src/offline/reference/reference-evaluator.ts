import { concatBytes } from '@noble/hashes/utils.js'
import type { Settings } from '@sotto/protocol'
import type { Ciphertext, Plaintext } from 'node-seal/allows'
import type { Evaluator, Mask, SeatMasks } from '../../mixer/evaluator.ts'
import { precisionFor } from '../../params/compact/noise.ts'
import {
  type CompactParameters,
  compactParametersOf,
  LARGE_PARTS,
  split,
  splitKeys,
  SWITCH_DIGITS,
  SWITCH_MODULUS,
  upBitsOf,
} from '../../params/compact/parameters.ts'
import { BitReader, BitWriter } from '../../params/rlwe/bits.ts'
import { SEED_BYTES } from '../../params/rlwe/parameters.ts'
import { deleteAll, loadSeal, type Seal } from '../../params/rlwe/seal.ts'
import { GadgetProduct, type Torus, toTorus } from './gadget-product.ts'

interface ReferenceMask extends Mask {
  readonly rows: Ciphertext[]
  /** Only in the evaluation keys, whose `rows` are those of the switch. */
  readonly one?: Mask
}

const rowsOf = (mask: Mask): Ciphertext[] => (mask as ReferenceMask).rows

/** x + sign × y. A part that `y` lacks counts as zero. */
const combine = (x: Torus[], y: Torus[], sign = 1): Torus[] =>
  x.map((part, p) => part.map((value, i) => value + sign * (y[p]?.[i] ?? 0)))

/** The nearest whole multiple of 1/modulus. */
const nearest = (fraction: number, modulus: number): number =>
  Number((BigInt(fraction) * BigInt(modulus) + 2n ** 31n) >> 32n)

/** One block's sums in the current tick. Products are in NTT form. */
interface BlockSums {
  common: Torus[]
  commonProduct?: Ciphertext
  roomProducts: Ciphertext[]
  roomDigits?: Plaintext[][]
}

/** The compact suite's circuit, with node-seal for every seed and product. Tests and benchmarks compare the kernel with it. */
class ReferenceEvaluator implements Evaluator {
  readonly #parameters: CompactParameters
  readonly #small: GadgetProduct
  readonly #large: GadgetProduct
  #blocks: BlockSums[] = []
  #senders = 0
  #lifted = false

  constructor(seal: Seal, settings: Settings) {
    const parameters = (this.#parameters = compactParametersOf(settings))
    this.#small = new GadgetProduct(seal, parameters.small, SWITCH_MODULUS, 1)
    this.#large = new GadgetProduct(seal, parameters.large, parameters.digitBase, 2)
    this.clear()
  }

  loadMask(bytes: Uint8Array): ReferenceMask {
    const rows = split(bytes, bytes.length / this.#parameters.maskRowBytes).map((row) =>
      this.#large.loadRow(row),
    )
    return { rows, bytes: rows.length * 16 * this.#parameters.large.n, free: () => deleteAll(rows) }
  }

  loadKeys(bytes: Uint8Array): ReferenceMask {
    const wire = splitKeys(this.#parameters, bytes)
    const [one, rows] = [this.loadMask(wire.one), wire.rows.map((row) => this.#small.loadRow(row))]
    return {
      one,
      rows,
      bytes: one.bytes + rows.length * 16 * this.#parameters.small.n,
      free: () => deleteAll([...one.rows, ...rows]),
    }
  }

  add(_seat: number, body: Uint8Array, masks: SeatMasks = {}): void {
    const lift = masks.live ?? (masks.in && (masks.keys as ReferenceMask).one)
    this.#senders++
    this.#lifted ||= lift !== undefined
    for (const [block, bytes] of split(body, this.#blocks.length).entries()) {
      const sums = this.#blocks[block]!
      const frame = this.#read(bytes, upBitsOf(this.#parameters, body)!)
      if (!lift) {
        sums.common = combine(sums.common, frame)
      } else if (!masks.in) {
        sums.commonProduct = this.#large.accumulate(sums.commonProduct, rowsOf(lift), this.#digitsOf(frame))
      } else {
        const voice = this.externalProduct(lift, frame)
        const toAll = masks.all ? this.externalProduct(masks.all, voice) : []
        const digits = this.#digitsOf(combine(voice, toAll, -1))
        sums.common = combine(sums.common, toAll)
        sums.roomProducts = masks.in.map((mask, r) =>
          this.#large.accumulate(sums.roomProducts[r], rowsOf(mask), digits),
        )
      }
    }
  }

  /** The sum that everyone hears, for each block. It is what `Evaluator.sums` gives after its header. */
  commonSums(): Torus[] {
    return this.#blocks.flatMap((sums) => this.#commonOf(sums))
  }

  render(_seat: number, out: Uint8Array, masks: SeatMasks = {}): Uint8Array {
    const { used } = this.#parameters
    const circuit = { mutes: this.#lifted, roomSlots: Math.max(1, this.#blocks[0]!.roomProducts.length) }
    const [c0Bits, c1Bits] = precisionFor(this.#parameters, this.#senders, circuit)
    const parts = this.#blocks.flatMap((sums) => {
      const rooms = (sums.roomDigits ??= sums.roomProducts.map((room) =>
        this.#digitsOf(this.#large.finish(room)),
      ))
      const product = rooms.reduce<Ciphertext | undefined>(
        (sum, digits, r) => this.#large.accumulate(sum, rowsOf(masks.in![r]!), digits),
        undefined,
      )
      const heard = combine(this.#commonOf(sums), product ? this.#large.finish(product) : [])
      const [c0, c1] = this.#lifted ? this.#switchDown(heard, masks.keys!) : heard
      return [pack(c0!.subarray(0, used), c0Bits), pack(c1!, c1Bits)]
    })
    const body = concatBytes(...parts)
    out.set(body)
    return out.subarray(0, body.length)
  }

  #switchDown([c0, ...halves]: Torus[], keys: Mask): Torus[] {
    // Digits from −2 to 1 are those of an unsigned number, less 2.
    const excess = (2 * (4 ** SWITCH_DIGITS - 1)) / 3
    const shift = Math.round((excess * 2 ** 32) / SWITCH_MODULUS)
    const unsigned = halves.map((half) => half.map((x) => nearest((x + shift) >>> 0, SWITCH_MODULUS)))
    const digits = rowsOf(keys).map((_, i) =>
      this.#small.digit(unsigned[i % 2]!.map((x) => ((x >> (2 * (i >> 1))) & 3) - 2)),
    )
    return combine(this.#small.finish(this.#small.accumulate(undefined, rowsOf(keys), digits)), [c0!])
  }

  clear(): void {
    const { blocks, small } = this.#parameters
    this.#small.clear()
    this.#large.clear()
    this.#senders = 0
    this.#lifted = false
    this.#blocks = Array.from({ length: blocks }, () => ({
      common: Array.from({ length: LARGE_PARTS }, () => new Int32Array(small.n)),
      roomProducts: [],
    }))
  }

  close(): void {
    this.#small.close()
    this.#large.close()
  }

  #read(block: Uint8Array, bits: number): Torus[] {
    const { small, used } = this.#parameters
    const fields = new BitReader(block.subarray(SEED_BYTES))
    const c0 = Int32Array.from({ length: small.n }, (_, i) =>
      i < used ? fields.read(bits) << (32 - bits) : 0,
    )
    const expanded = this.#small.loader.load(block.subarray(0, SEED_BYTES), (part) => part.bytes.fill(0))
    const c1 = toTorus(this.#small.bfv.readCipher(expanded)[1], small)
    expanded.delete()
    return [c0, c1]
  }

  #commonOf(sums: BlockSums): Torus[] {
    if (sums.commonProduct) sums.common = combine(sums.common, this.#large.finish(sums.commonProduct))
    sums.commonProduct = undefined
    return sums.common
  }

  #digitsOf(cipher: Torus[]): Plaintext[] {
    return cipher.map((part) => this.#large.digit(part.map((x) => nearest(x, this.#parameters.digitBase))))
  }

  externalProduct(mask: Mask, cipher: Torus[]): Torus[] {
    return this.#large.finish(this.#large.accumulate(undefined, rowsOf(mask), this.#digitsOf(cipher)))
  }
}

function pack(part: Torus, bits: number): Uint8Array {
  const packed = new Uint8Array(Math.ceil((part.length * bits) / 8))
  const writer = new BitWriter(packed)
  for (const x of part) writer.write(nearest(x, 2 ** bits), bits)
  return packed
}

/** `inspect` is given the instance of node-seal, so that a benchmark can time its calls. */
export async function loadReferenceEvaluators(
  inspect?: (seal: Seal) => void,
): Promise<(settings: Settings) => ReferenceEvaluator> {
  const seal = await loadSeal()
  inspect?.(seal)
  return (settings) => new ReferenceEvaluator(seal, settings)
}
