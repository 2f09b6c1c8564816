import type { Ciphertext, RelinKeys } from 'node-seal/allows'
import type { RnsContext } from '../../params/rlwe/rns-context.ts'
import { MIN_PRIMES_TO_MULTIPLY, SAMPLE_SCALE } from '../../params/classic/parameters.ts'
import { ClassicArithmetic } from './arithmetic.ts'
import { ClassicMask } from './mask.ts'
import type { Evaluator, Mask, SeatMasks } from '../evaluator.ts'

interface ClassicKeys extends Mask {
  readonly relinearisation: RelinKeys
}

/**
 * The circuit by ciphertext multiplication. A seat's mute is joined to its room masks when either changes, so that
 * a frame passes two products in a row and only its listener's sum is relinearised. Whoever speaks to all is added to
 * every room instead of beside them, which is the same to a listener who is in exactly one.
 */
export class ClassicEvaluator implements Evaluator {
  readonly #openContext: () => RnsContext
  #opened: ClassicArithmetic | undefined
  /** x_i: what each seat added in this tick, as it is after its mute. With rooms it is still a product. */
  readonly #own = new Map<number, Ciphertext>()
  /** The sum of a meeting without rooms. */
  #common: Ciphertext | undefined
  #rooms: Ciphertext[] = []
  #roomsClosed = false

  /** A context is slow to make. It waits for the first ciphertext, so that opening a meeting costs nothing. */
  constructor(openContext: () => RnsContext) {
    this.#openContext = openContext
  }

  loadMask(bytes: Uint8Array): Mask {
    const { primes, scales } = this.#context.ring
    return new ClassicMask(
      this.#context.load(bytes, { primes: primes.length, scale: scales.mask }),
      this.#arithmetic,
    )
  }

  loadRelinKeys(bytes: Uint8Array): ClassicKeys {
    const relinearisation = this.#context.loadRelinKeys(bytes)
    return { relinearisation, bytes: bytes.length, free: () => relinearisation.delete() }
  }

  add(seat: number, body: Uint8Array, masks: SeatMasks = {}): void {
    const [arithmetic, { evaluator, ring }] = [this.#arithmetic, this.#context]
    const own = this.#context.load(body, { primes: ring.primes.length, scale: SAMPLE_SCALE })
    this.#own.set(seat, own)
    if (masks.in) this.#addToRooms(own, masks.in, masks)
    if (masks.live)
      evaluator.multiplyInplace(
        arithmetic.modSwitchTo(own, MIN_PRIMES_TO_MULTIPLY),
        classic(masks.live).withPrimes(MIN_PRIMES_TO_MULTIPLY),
      )
    else arithmetic.modSwitchTo(own, 1)
    arithmetic.matchScale(own)
    if (masks.in) return

    if (masks.live) arithmetic.relinearizeAndDropPrime(own, keysIn(masks))
    if (this.#common) evaluator.addInplace(this.#common, own)
    else this.#common = own.copy()
  }

  render(seat: number, out: Uint8Array, masks: SeatMasks = {}): void {
    const heard = masks.in ? this.#roomOf(masks.in, keysIn(masks)) : this.#common?.copy()
    if (!heard) return void out.fill(0)
    const own = this.#own.get(seat)
    if (own) this.#context.evaluator.subInplace(heard, own)
    if (masks.in) this.#arithmetic.relinearizeAndDropPrime(heard, keysIn(masks))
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

  get #context(): RnsContext {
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
      ? arithmetic.both(frame, classic(live).withPrimes(primes), keys)
      : arithmetic.modSwitchTo(frame, primes - 1)
    choice.forEach((mask, r) => {
      const gate = classic(mask).combine(all ? 'either' : 'both', classic(all ?? live), keys)
      this.#rooms[r] = arithmetic.multiplyAccumulate(this.#rooms[r], voice, gate)
    })
    if (voice !== frame) voice.delete()
  }

  /** A product, or nothing if nobody has sent. The first listener of a tick closes the rooms. */
  #roomOf(choice: readonly Mask[], keys: RelinKeys): Ciphertext | undefined {
    const arithmetic = this.#arithmetic
    if (!this.#roomsClosed) for (const room of this.#rooms) arithmetic.relinearizeRoom(room, keys)
    this.#roomsClosed = true
    const heard = this.#rooms.reduce<Ciphertext | undefined>(
      (sum, room, r) =>
        arithmetic.multiplyAccumulate(sum, room, classic(choice[r]!).withPrimes(MIN_PRIMES_TO_MULTIPLY)),
      undefined,
    )
    return heard && arithmetic.matchScale(heard)
  }
}

const classic = (mask: Mask): ClassicMask => mask as ClassicMask

function keysIn({ relinKeys: keys }: SeatMasks): RelinKeys {
  if (!keys) throw new TypeError("A classic suite's masks need the epoch's keys beside them")
  return (keys as ClassicKeys).relinearisation
}
