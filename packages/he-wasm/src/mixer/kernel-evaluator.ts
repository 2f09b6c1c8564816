import { DOWN_C0_BITS, DOWN_C1_BITS, MASK_ROWS, type Parameters, UP_BITS } from '../compact/parameters.ts'
import type { Evaluator, Mask, SeatMasks } from './evaluator.ts'
import { Kernel, type Pointer, Pool } from './kernel.ts'

interface KernelMask extends Mask {
  readonly at: Pointer
}

interface Room {
  /** The room's sum while frames are added, in the NTT domain. */
  readonly product: Pointer
  /** The same sum, ready to meet the listeners' masks. */
  readonly digits: Pointer
}

export class KernelEvaluator implements Evaluator {
  readonly #parameters: Parameters
  readonly #kernel: Kernel
  /** The size of a ciphertext or a product. Digits take two of these, and a mask four. */
  readonly #unit: number
  readonly #ciphertexts: Pool
  readonly #masks: Pool
  readonly #wire: Pointer
  readonly #zero: Pointer
  readonly #scratch: Pointer
  readonly #digits: Pointer
  readonly #product: Pointer
  /** Σ b_j: what everyone hears. */
  readonly #common: Pointer
  readonly #rooms: Room[] = []
  /** x_i: what each seat added in this tick, as it is after its mute. */
  readonly #own = new Map<number, Pointer>()
  #roomsFilled = 0
  #roomsReady = 0

  constructor(module: WebAssembly.Module, parameters: Parameters) {
    const kernel = (this.#kernel = new Kernel(module, parameters))
    const unit = (this.#unit = 16 * parameters.n)
    this.#parameters = parameters
    this.#ciphertexts = new Pool(kernel, unit)
    this.#masks = new Pool(kernel, MASK_ROWS * unit)
    this.#wire = kernel.allocate(MASK_ROWS * parameters.maskRowBytes)
    this.#digits = kernel.allocate(2 * unit)
    this.#zero = kernel.allocate(unit)
    this.#scratch = kernel.allocate(unit)
    this.#product = kernel.allocate(unit)
    this.#common = kernel.allocate(unit)
  }

  loadMask(bytes: Uint8Array): KernelMask {
    const at = this.#masks.take()
    this.#kernel.write(this.#wire, bytes)
    this.#kernel.call.readMask(this.#wire, this.#parameters.qBits, this.#scratch, at)
    return { at, bytes: MASK_ROWS * this.#unit, free: () => this.#masks.give(at) }
  }

  add(seat: number, body: Uint8Array, masks: SeatMasks = {}): void {
    const { call } = this.#kernel
    const own = this.#ciphertexts.take()
    this.#own.set(seat, own)
    this.#kernel.write(this.#wire, body)
    call.readFrame(this.#wire, UP_BITS, own)
    if (masks.live) this.#apply(masks.live, own, own)
    if (!masks.in) return call.add(this.#common, own)

    if (masks.all) {
      this.#apply(masks.all, own, this.#scratch)
      call.add(this.#common, this.#scratch)
      call.subtract(own, this.#scratch, this.#scratch)
    }
    call.decompose(masks.all ? this.#scratch : own, this.#parameters.digitBits, this.#digits)
    masks.in.forEach((mask, r) => call.accumulate(this.#room(r).product, this.#digits, pointerTo(mask)))
    this.#roomsFilled = masks.in.length
  }

  render(seat: number, out: Uint8Array, masks: SeatMasks = {}): void {
    const { call } = this.#kernel
    if (masks.in) {
      masks.in.forEach((mask, r) => call.accumulate(this.#product, this.#digitsOfRoom(r), pointerTo(mask)))
      call.recompose(this.#product, this.#scratch)
      call.add(this.#scratch, this.#common)
    }
    const heard = masks.in ? this.#scratch : this.#common
    call.writeDifference(heard, this.#own.get(seat) ?? this.#zero, DOWN_C0_BITS, DOWN_C1_BITS, this.#wire)
    out.set(this.#kernel.bytes(this.#wire, this.#parameters.downBytes))
  }

  /** What everyone hears, and then each room's product. */
  sums(): Uint8Array<ArrayBuffer> {
    const parts = [this.#common, ...this.#rooms.slice(0, this.#roomsFilled).map(({ product }) => product)]
    const sums = new Uint8Array(parts.length * this.#unit)
    parts.forEach((part, i) => sums.set(this.#kernel.bytes(part, this.#unit), i * this.#unit))
    return sums
  }

  addSums(sums: Uint8Array): void {
    const { call } = this.#kernel
    const rooms = sums.length / this.#unit - 1
    for (let r = -1; r < rooms; r++) {
      this.#kernel.write(this.#scratch, sums.subarray((r + 1) * this.#unit, (r + 2) * this.#unit))
      if (r < 0) call.add(this.#common, this.#scratch)
      else call.addProduct(this.#room(r).product, this.#scratch)
    }
    this.#roomsFilled = Math.max(this.#roomsFilled, rooms)
  }

  clear(): void {
    for (const own of this.#own.values()) this.#ciphertexts.give(own)
    this.#own.clear()
    this.#kernel.zero(this.#common, this.#unit)
    // A room that was rendered is at zero already.
    for (let r = this.#roomsReady; r < this.#roomsFilled; r++)
      this.#kernel.zero(this.#room(r).product, this.#unit)
    this.#roomsFilled = this.#roomsReady = 0
  }

  close(): void {
    this.clear()
  }

  #apply(mask: Mask, cipher: Pointer, out: Pointer): void {
    const { call } = this.#kernel
    call.decompose(cipher, this.#parameters.digitBits, this.#digits)
    call.accumulate(this.#product, this.#digits, pointerTo(mask))
    call.recompose(this.#product, out)
  }

  #room(r: number): Room {
    const kernel = this.#kernel
    return (this.#rooms[r] ??= {
      product: kernel.allocate(this.#unit),
      digits: kernel.allocate(2 * this.#unit),
    })
  }

  /** The first listener of a tick closes the rooms, in order. */
  #digitsOfRoom(r: number): Pointer {
    const { product, digits } = this.#room(r)
    if (r === this.#roomsReady) {
      this.#kernel.call.recompose(product, this.#scratch)
      this.#kernel.call.decompose(this.#scratch, this.#parameters.digitBits, digits)
      this.#roomsReady++
    }
    return digits
  }
}

const pointerTo = (mask: Mask): Pointer => (mask as KernelMask).at
