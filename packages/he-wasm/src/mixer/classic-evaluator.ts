import type { Ciphertext, RelinKeys } from 'node-seal/allows'
import type { ClassicContext } from '../classic/context.ts'
import { LAST_PRODUCT, SAMPLE_SCALE } from '../classic/parameters.ts'
import { ClassicArithmetic } from './classic-arithmetic.ts'
import { ClassicMask } from './classic-mask.ts'
import type { Evaluator, Mask, SeatMasks } from './evaluator.ts'

interface ClassicKeys extends Mask {
  readonly relinearisation: RelinKeys
}

/**
 * The circuit by ciphertext multiplication. To save a level, whoever speaks to all is added to every room instead of
 * beside them, which is the same to a listener who is in exactly one.
 */
export class ClassicEvaluator implements Evaluator {
  readonly #openContext: () => ClassicContext
  #opened: ClassicArithmetic | undefined
  /** x_i, in the downlink's form: what each seat added in this tick, as it is after its mute. */
  readonly #own = new Map<number, Ciphertext>()
  /** The sum of a meeting without rooms. */
  #common: Ciphertext | undefined
  #rooms: Ciphertext[] = []
  #roomsClosed = false

  /** A context is slow to make. It waits for the first ciphertext, so that opening a meeting costs nothing. */
  constructor(openContext: () => ClassicContext) {
    this.#openContext = openContext
  }

  loadMask(bytes: Uint8Array): Mask {
    const { primes, scales } = this.#context.ring
    return new ClassicMask(
      this.#context.load(bytes, { primes: primes.length, scale: scales.mask }),
      this.#arithmetic,
    )
  }

  loadKeys(bytes: Uint8Array): ClassicKeys {
    const relinearisation = this.#context.loadKeys(bytes)
    return { relinearisation, bytes: bytes.length, free: () => relinearisation.delete() }
  }

  add(seat: number, body: Uint8Array, masks: SeatMasks = {}): void {
    const { evaluator, ring } = this.#context
    if (masks.in && !masks.live) throw new TypeError('In a classic suite, rooms come with mutes')
    const own = this.#context.load(body, { primes: ring.primes.length, scale: SAMPLE_SCALE })
    this.#own.set(seat, own)
    if (masks.live) {
      const primes = masks.in ? ring.primes.length : LAST_PRODUCT
      evaluator.multiplyInplace(this.#arithmetic.lower(own, primes), classic(masks.live).at(primes))
      this.#arithmetic.settle(own, keysIn(masks))
    }
    masks.in?.map(classic).forEach((mask, r) => {
      const gate = masks.all ? mask.or(classic(masks.all), keysIn(masks)) : mask.at(own.coeffModulusSize())
      this.#rooms[r] = this.#arithmetic.addProduct(this.#rooms[r], own, gate)
    })
    this.#arithmetic.toDownlink(own)
    if (masks.in) return
    if (this.#common) evaluator.addInplace(this.#common, own)
    else this.#common = own.copy()
  }

  render(seat: number, out: Uint8Array, masks: SeatMasks = {}): void {
    const heard = masks.in ? this.#roomOf(masks.in, keysIn(masks)) : this.#common?.copy()
    if (!heard) return void out.fill(0)
    const own = this.#own.get(seat)
    if (own) this.#context.evaluator.subInplace(heard, own)
    out.set(this.#context.coefficientsOf(heard))
    heard.delete()
  }

  clear(): void {
    for (const cipher of [...this.#own.values(), ...this.#rooms, this.#common]) cipher?.delete()
    this.#own.clear()
    this.#rooms = []
    this.#common = undefined
    this.#roomsClosed = false
  }

  close(): void {
    this.clear()
    this.#opened?.close()
  }

  get #context(): ClassicContext {
    return this.#arithmetic.context
  }

  get #arithmetic(): ClassicArithmetic {
    return (this.#opened ??= new ClassicArithmetic(this.#openContext()))
  }

  /** Nothing if nobody has sent. The first listener of a tick closes the rooms. */
  #roomOf(choice: readonly Mask[], keys: RelinKeys): Ciphertext | undefined {
    const arithmetic = this.#arithmetic
    if (!this.#roomsClosed) for (const room of this.#rooms) arithmetic.closeRoom(room, keys)
    this.#roomsClosed = true
    const heard = this.#rooms.reduce<Ciphertext | undefined>(
      (sum, room, r) => arithmetic.addProduct(sum, room, classic(choice[r]!).at(LAST_PRODUCT)),
      undefined,
    )
    return heard && arithmetic.toDownlink(arithmetic.settle(heard, keys))
  }
}

const classic = (mask: Mask): ClassicMask => mask as ClassicMask

function keysIn({ keys }: SeatMasks): RelinKeys {
  if (!keys) throw new TypeError("A classic suite's masks need the epoch's keys beside them")
  return (keys as ClassicKeys).relinearisation
}
