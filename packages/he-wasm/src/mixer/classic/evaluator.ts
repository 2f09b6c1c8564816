import type { Ciphertext, RelinKeys } from 'node-seal/allows'
import type { ClassicContext } from '../../params/classic/context.ts'
import { MIN_PRIMES_TO_MULTIPLY, SAMPLE_SCALE } from '../../params/classic/parameters.ts'
import { RELIN_INDEXES } from '../../params/rlwe/rns-context.ts'
import { deleteAll } from '../../params/rlwe/seal.ts'
import type { Evaluator, Mask, SeatMasks } from '../evaluator.ts'
import { ClassicArithmetic } from './arithmetic.ts'
import { ClassicMask } from './mask.ts'

interface LoadedRelinKeys extends Mask {
  readonly relinKeys: RelinKeys
}

/**
 * Mixes a classic suite by ciphertext multiplication in SEAL. A seat's mute is multiplied into its room masks
 * whenever either changes, so a frame passes only two products in a row. Whoever speaks to all is added to
 * every room, which sounds the same to a listener who is in exactly one.
 */
export class ClassicEvaluator implements Evaluator {
  readonly #openContext: () => ClassicContext
  #opened: ClassicArithmetic | undefined
  /** x_i: each seat's frame in this tick, after its mute. With rooms it is not yet relinearised. */
  readonly #own = new Map<number, Ciphertext>()
  /** The sum of a meeting without rooms. */
  #common: Ciphertext | undefined
  #rooms: Ciphertext[] = []
  #roomsRelinearized = false

  /** A context is slow to create. That waits for the first ciphertext, so opening a meeting costs nothing. */
  constructor(openContext: () => ClassicContext) {
    this.#openContext = openContext
  }

  loadMask(bytes: Uint8Array): Mask {
    const { primes, scales } = this.#context.ring
    const fresh = this.#context.load(bytes, { primes: primes.length, scale: scales.mask })
    return new ClassicMask(fresh, this.#arithmetic)
  }

  loadKeys(bytes: Uint8Array): LoadedRelinKeys {
    const relinKeys = this.#context.loadKeySet(new this.#context.seal.RelinKeys(), bytes, RELIN_INDEXES)
    return { relinKeys, bytes: bytes.length, free: () => relinKeys.delete() }
  }

  add(seat: number, body: Uint8Array, masks: SeatMasks = {}): void {
    const [arithmetic, { evaluator, ring }] = [this.#arithmetic, this.#context]
    const own = this.#context.load(body, { primes: ring.primes.length, scale: SAMPLE_SCALE })
    this.#own.set(seat, own)
    if (masks.in) this.#addToRooms(own, masks.in, masks)
    arithmetic.modSwitchTo(own, masks.live ? MIN_PRIMES_TO_MULTIPLY : 1)
    if (masks.live) evaluator.multiplyInplace(own, classic(masks.live).withPrimes(MIN_PRIMES_TO_MULTIPLY))
    arithmetic.matchScale(own)
    if (masks.in) return

    if (masks.live) arithmetic.relinearizeAndDropPrime(own, relinKeysOf(masks))
    if (this.#common) evaluator.addInplace(this.#common, own)
    else this.#common = own.copy()
  }

  render(seat: number, out: Uint8Array, masks: SeatMasks = {}): Uint8Array {
    const heard = masks.in ? this.#roomOf(masks.in, relinKeysOf(masks)) : this.#common?.copy()
    if (!heard) return out.fill(0)
    const own = this.#own.get(seat)
    if (own) this.#context.evaluator.subInplace(heard, own)
    if (masks.in) this.#arithmetic.relinearizeAndDropPrime(heard, relinKeysOf(masks))
    out.set(this.#context.coefficientsOf(heard))
    heard.delete()
    return out
  }

  clear(): void {
    deleteAll([...this.#own.values(), ...this.#rooms, this.#common])
    this.#own.clear()
    this.#rooms = []
    this.#common = undefined
    this.#roomsRelinearized = false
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

  /** It may switch `frame` to fewer primes. */
  #addToRooms(frame: Ciphertext, choice: readonly Mask[], masks: SeatMasks): void {
    const [arithmetic, keys, { live, all }] = [this.#arithmetic, relinKeysOf(masks), masks]
    if (!live) throw new TypeError('In a classic suite, rooms come with mutes')
    const primes = frame.coeffModulusSize()
    // The primes allow only two masks to be combined, so with `all` the mute multiplies the frame itself.
    const voice = all
      ? arithmetic.both(frame, classic(live).withPrimes(primes), keys)
      : arithmetic.modSwitchTo(frame, primes - 1)
    choice.forEach((mask, r) => {
      const gate = classic(mask).combine(all ? 'either' : 'both', classic(all ?? live), keys)
      this.#rooms[r] = arithmetic.multiplyAccumulate(this.#rooms[r], voice, gate)
    })
    if (voice !== frame) voice.delete()
  }

  /** What a listener hears, not yet relinearised, or undefined if nobody has sent a frame. */
  #roomOf(choice: readonly Mask[], keys: RelinKeys): Ciphertext | undefined {
    const arithmetic = this.#arithmetic
    if (!this.#roomsRelinearized) for (const room of this.#rooms) arithmetic.relinearizeRoom(room, keys)
    this.#roomsRelinearized = true
    const heard = this.#rooms.reduce<Ciphertext | undefined>(
      (sum, room, r) =>
        arithmetic.multiplyAccumulate(sum, room, classic(choice[r]!).withPrimes(MIN_PRIMES_TO_MULTIPLY)),
      undefined,
    )
    return heard && arithmetic.matchScale(heard)
  }
}

const classic = (mask: Mask): ClassicMask => mask as ClassicMask

function relinKeysOf({ keys }: SeatMasks): RelinKeys {
  if (!keys) throw new TypeError("A classic suite's masks need the epoch's keys beside them")
  return (keys as LoadedRelinKeys).relinKeys
}
