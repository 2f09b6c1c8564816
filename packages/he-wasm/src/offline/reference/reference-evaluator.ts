import type { Settings } from '@sotto/protocol'
import type { Ciphertext, Plaintext } from 'node-seal/allows'
import type { Evaluator, Mask, SeatMasks } from '../../mixer/evaluator.ts'
import {
  compactParametersOf,
  DOWN_C0_BITS,
  DOWN_C1_BITS,
  MASK_ROWS,
  PLAIN_MODULUS,
  UP_BITS,
} from '../../params/compact/parameters.ts'
import { rgswRowsOf } from '../../params/compact/suite.ts'
import { BfvContext } from '../../params/rlwe/bfv-context.ts'
import { SEED_BYTES } from '../../params/rlwe/parameters.ts'
import { type Deletable, deleteAll, loadSeal, type Seal } from '../../params/rlwe/seal.ts'
import { SeededCiphertextLoader } from './seeded-ciphertext-loader.ts'

interface ReferenceMask extends Mask {
  /** In NTT form. */
  readonly rows: Ciphertext[]
}

/** The compact suite's circuit in plain node-seal calls. Tests and benchmarks compare the kernel with it. */
function referenceEvaluator(seal: Seal, settings: Settings): Evaluator {
  const parameters = compactParametersOf(settings)
  const { n, q, qBits, digitBits, used, downC0Bytes } = parameters
  const bfv = new BfvContext(seal, parameters, PLAIN_MODULUS)
  const loader = new SeededCiphertextLoader(bfv)
  const evaluator = bfv.own(new seal.Evaluator(bfv.context))
  const zero = bfv.own(new seal.Ciphertext(bfv.context))
  zero.resize(2)
  const temporaries: Deletable[] = []
  const added = new Map<number, Ciphertext>()
  let common = temporary(zero.copy())
  let rooms: Ciphertext[] = []
  let roomDigits: Plaintext[][] = []

  function externalProduct(mask: Mask, cipher: Ciphertext): Ciphertext {
    return fromNtt(accumulate(undefined, decompose(cipher), mask))
  }

  /** The high and the low digit of c0, and then of c1, in NTT form. */
  function decompose(cipher: Ciphertext): Plaintext[] {
    const bits = BigInt(digitBits)
    const parmsId = temporary(bfv.context.firstParmsId())
    return bfv.readCipher(cipher).flatMap((polynomial) => {
      const top = Array.from({ length: n }, (_, i) => ((polynomial.exact(i) << (2n * bits)) + q / 2n) / q)
      const low = top.map((value) => BigInt.asIntN(digitBits, value))
      const high = top.map((value, i) => BigInt.asIntN(digitBits, (value - low[i]!) >> bits))
      return [high, low].map((digit) => {
        const plain = temporary(new seal.Plaintext())
        bfv.writePlain(plain, digit.map(Number))
        evaluator.plainTransformToNttInplace(plain, parmsId)
        return plain
      })
    })
  }

  function accumulate(sum: Ciphertext | undefined, digits: Plaintext[], mask: Mask): Ciphertext {
    const terms = (mask as ReferenceMask).rows.map((row, i) => {
      const term = temporary(new seal.Ciphertext())
      evaluator.multiplyPlain(row, digits[i]!, term)
      return term
    })
    const total = sum ?? terms.pop()!
    for (const term of terms) evaluator.addInplace(total, term)
    return total
  }

  function fromNtt(cipher: Ciphertext): Ciphertext {
    evaluator.cipherTransformFromNttInplace(cipher)
    return cipher
  }

  function temporary<T extends Deletable>(object: T): T {
    temporaries.push(object)
    return object
  }

  return {
    loadMask(bytes: Uint8Array): ReferenceMask {
      const rows = rgswRowsOf(parameters, bytes).map(({ seed, c0 }) =>
        loader.load(seed, (to) => to.unpack(qBits, c0)),
      )
      for (const row of rows) evaluator.cipherTransformToNttInplace(row)
      return { rows, bytes: MASK_ROWS * 16 * n, free: () => deleteAll(rows) }
    },

    add(seat: number, body: Uint8Array, masks: SeatMasks = {}): void {
      const packed = body.subarray(SEED_BYTES)
      const frame = temporary(
        loader.load(body.subarray(0, SEED_BYTES), (c0) => c0.decompress(q, used, UP_BITS, packed)),
      )
      const own = masks.live ? externalProduct(masks.live, frame) : frame
      added.set(seat, own)
      if (!masks.in) return evaluator.addInplace(common, own)

      const toRoom = temporary(own.copy())
      if (masks.all) {
        const toAll = externalProduct(masks.all, own)
        evaluator.addInplace(common, toAll)
        evaluator.subInplace(toRoom, toAll)
      }
      const digits = decompose(toRoom)
      masks.in.forEach((mask, r) => (rooms[r] = accumulate(rooms[r], digits, mask)))
    },

    render(seat: number, out: Uint8Array, masks: SeatMasks = {}): void {
      const heard = temporary(common.copy())
      let fromRoom: Ciphertext | undefined
      rooms.forEach((room, r) => {
        roomDigits[r] ??= decompose(fromNtt(room))
        fromRoom = accumulate(fromRoom, roomDigits[r], masks.in![r]!)
      })
      if (fromRoom) evaluator.addInplace(heard, fromNtt(fromRoom))
      evaluator.subInplace(heard, added.get(seat) ?? zero)

      const [c0, c1] = bfv.readCipher(heard)
      out.fill(0)
      c0.compress(q, used, DOWN_C0_BITS, out)
      c1.compress(q, n, DOWN_C1_BITS, out.subarray(downC0Bytes))
    },

    clear(): void {
      deleteAll(temporaries.splice(0))
      added.clear()
      rooms = []
      roomDigits = []
      common = temporary(zero.copy())
    },

    close(): void {
      deleteAll(temporaries.splice(0))
      bfv.close()
    },
  }
}

/** `inspect` is given the instance of node-seal, so that a benchmark can time its calls. */
export async function loadReferenceEvaluators(
  inspect?: (seal: Seal) => void,
): Promise<(settings: Settings) => Evaluator> {
  const seal = await loadSeal()
  inspect?.(seal)
  return (settings) => referenceEvaluator(seal, settings)
}
