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
 * The circuit by ciphertext multiplication. A seat's mute is joined to its room masks when either changes, so that
 * a frame passes two products in a row and only its listener's sum is relinearised. Whoever speaks to all is added to
 * every room instead of beside them, which is the same to a listener who is in exactly one.
 */
export class ClassicEvaluator implements Evaluator {
  readonly #openContext: () => ClassicContext
  #opened: ClassicArithmetic | undefined
  /** x_i: what each seat added in this tick, as it is after its mute. With rooms it is still a product. */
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
    const [arithmetic, { evaluator, ring }] = [this.#arithmetic, this.#context]
    const own = this.#context.load(body, { primes: ring.primes.length, scale: SAMPLE_SCALE })
    this.#own.set(seat, own)
    if (masks.in) this.#addToRooms(own, masks.in, masks)
    if (masks.live)
      evaluator.multiplyInplace(arithmetic.lower(own, LAST_PRODUCT), classic(masks.live).at(LAST_PRODUCT))
    else arithmetic.lower(own, 1)
    arithmetic.align(own)
    if (masks.in) return

    if (masks.live) arithmetic.settle(own, keysIn(masks))
    if (this.#common) evaluator.addInplace(this.#common, own)
    else this.#common = own.copy()
  }

  render(seat: number, out: Uint8Array, masks: SeatMasks = {}): void {
    const heard = masks.in ? this.#roomOf(masks.in, keysIn(masks)) : this.#common?.copy()
    if (!heard) return void out.fill(0)
    const own = this.#own.get(seat)
    if (own) this.#context.evaluator.subInplace(heard, own)
    if (masks.in) this.#arithmetic.settle(heard, keysIn(masks))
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
    this.#opened = undefined
  }

  get #context(): ClassicContext {
    return this.#arithmetic.context
  }

  get #arithmetic(): ClassicArithmetic {
    return (this.#opened ??= new ClassicArithmetic(this.#openContext()))
  }

  /** It may lower the frame. */
  #addToRooms(frame: Ciphertext, choice: readonly Mask[], masks: SeatMasks): void {
    const [arithmetic, keys, { live, all }] = [this.#arithmetic, keysIn(masks), masks]
    if (!live) throw new TypeError('In a classic suite, rooms come with mutes')
    const primes = frame.coeffModulusSize()
    // There are primes for joining only two masks, so beside `all` the mute goes on the frame itself.
    const voice = all
      ? arithmetic.both(frame, classic(live).at(primes), keys)
      : arithmetic.lower(frame, primes - 1)
    choice.forEach((mask, r) => {
      const gate = classic(mask).join(all ? 'either' : 'both', classic(all ?? live), keys)
      this.#rooms[r] = arithmetic.addProduct(this.#rooms[r], voice, gate)
    })
    if (voice !== frame) voice.delete()
  }

  /** A product, or nothing if nobody has sent. The first listener of a tick closes the rooms. */
  #roomOf(choice: readonly Mask[], keys: RelinKeys): Ciphertext | undefined {
    const arithmetic = this.#arithmetic
    if (!this.#roomsClosed) for (const room of this.#rooms) arithmetic.closeRoom(room, keys)
    this.#roomsClosed = true
    const heard = this.#rooms.reduce<Ciphertext | undefined>(
      (sum, room, r) => arithmetic.addProduct(sum, room, classic(choice[r]!).at(LAST_PRODUCT)),
      undefined,
    )
    return heard && arithmetic.align(heard)
  }
}

const classic = (mask: Mask): ClassicMask => mask as ClassicMask

function keysIn({ keys }: SeatMasks): RelinKeys {
  if (!keys) throw new TypeError("A classic suite's masks need the epoch's keys beside them")
  return (keys as ClassicKeys).relinearisation
}
