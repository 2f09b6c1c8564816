import {
  type CompactParameters,
  DOWN_C0_BITS,
  DOWN_C1_BITS,
  MASK_ROWS,
  SUM_BYTES,
  UP_BITS,
} from '../../params/compact/parameters.ts'
import type { Evaluator, Mask, SeatMasks } from '../evaluator.ts'
import { BlockPool, KernelInstance, type Pointer } from '../kernel.ts'

interface KernelMask extends Mask {
  readonly at: Pointer
}

interface Tick {
  /** Σ b_j: what everyone hears. */
  readonly common: Pointer
  /** room_r, once the adding has ended. */
  readonly rooms: Pointer[]
  /** x_i: each seat's frame after its mute. */
  readonly own: Map<number, Pointer>
}

/** Mixes the compact suite in the SIMD kernel. It applies a mask by an RGSW external product. */
export class KernelEvaluator implements Evaluator {
  readonly #parameters: CompactParameters
  readonly #kernel: KernelInstance
  /** The size of a ciphertext or a product. Digits take two of these, and a mask four. */
  readonly #unit: number
  readonly #packedBytes: number
  readonly #ciphertexts: BlockPool
  readonly #masks: BlockPool
  readonly #wire: Pointer
  readonly #zero: Pointer
  readonly #scratch: Pointer
  readonly #digits: Pointer
  readonly #product: Pointer
  /** Each room's sum in NTT form while frames are being added, and how many are in use. */
  readonly #roomProducts: Pointer[] = []
  #roomsFilled = 0
  /** The gadget digits of each room's sum, for the listeners' masks, and how many have been computed. */
  readonly #roomDigits: Pointer[] = []
  #roomsReady = 0
  #open: Tick
  readonly #ended: Tick[] = []

  constructor(module: WebAssembly.Module, parameters: CompactParameters) {
    const kernel = (this.#kernel = new KernelInstance(module, parameters))
    const unit = (this.#unit = 16 * parameters.n)
    this.#parameters = parameters
    this.#packedBytes = SUM_BYTES * (parameters.used + parameters.n)
    this.#ciphertexts = new BlockPool(kernel, unit)
    this.#masks = new BlockPool(kernel, MASK_ROWS * unit)
    this.#wire = kernel.allocate(MASK_ROWS * parameters.maskRowBytes)
    this.#digits = kernel.allocate(2 * unit)
    this.#zero = kernel.allocate(unit)
    this.#scratch = kernel.allocate(unit)
    this.#product = kernel.allocate(unit)
    this.#open = this.#newTick()
  }

  loadMask(bytes: Uint8Array): KernelMask {
    const at = this.#masks.take()
    this.#kernel.write(this.#wire, bytes)
    this.#kernel.call.readMask(this.#wire, this.#parameters.qBits, this.#scratch, at)
    return { at, bytes: MASK_ROWS * this.#unit, free: () => this.#masks.give(at) }
  }

  add(seat: number, body: Uint8Array, masks: SeatMasks = {}): void {
    const { call } = this.#kernel
    const { common } = this.#open
    const own = this.#ciphertexts.take()
    this.#open.own.set(seat, own)
    this.#kernel.write(this.#wire, body)
    call.readFrame(this.#wire, UP_BITS, own)
    if (masks.live) this.#externalProduct(masks.live, own, own)
    if (!masks.in) return call.add(common, own)

    if (masks.all) {
      this.#externalProduct(masks.all, own, this.#scratch)
      call.add(common, this.#scratch)
      call.subtract(own, this.#scratch, this.#scratch)
    }
    call.decompose(masks.all ? this.#scratch : own, this.#parameters.digitBits, this.#digits)
    masks.in.forEach((mask, r) => {
      const product = (this.#roomProducts[r] ??= this.#kernel.allocate(this.#unit))
      call.accumulate(product, this.#digits, pointerTo(mask))
    })
    this.#roomsFilled = masks.in.length
  }

  sums(roomSlots: number): Uint8Array<ArrayBuffer> {
    const tick = this.#endAdding()
    const sums = new Uint8Array((roomSlots > 1 ? 1 + roomSlots : 1) * this.#packedBytes)
    for (const [i, sum] of [tick.common, ...tick.rooms].entries()) {
      this.#kernel.call.writePacked(sum, this.#wire)
      sums.set(this.#kernel.bytes(this.#wire, this.#packedBytes), i * this.#packedBytes)
    }
    return sums
  }

  addSums(sums: Uint8Array): void {
    const { common, rooms } = this.#oldest()
    for (let at = 0, r = -1; at < sums.length; at += this.#packedBytes, r++) {
      const sum = r < 0 ? common : (rooms[r] ??= this.#emptySum())
      this.#kernel.write(this.#wire, sums.subarray(at, at + this.#packedBytes))
      this.#kernel.call.addPacked(sum, this.#wire)
    }
  }

  render(seat: number, out: Uint8Array, masks: SeatMasks = {}): void {
    const { call } = this.#kernel
    const { common, rooms, own } = this.#oldest()
    if (rooms.length > 0 && masks.in) {
      masks.in.forEach((mask, r) => call.accumulate(this.#product, this.#digitsOf(rooms, r), pointerTo(mask)))
      call.recompose(this.#product, this.#scratch)
    } else if (rooms.length > 0) {
      call.subtract(rooms[0]!, this.#zero, this.#scratch)
    }
    if (rooms.length > 0) call.add(this.#scratch, common)
    const heard = rooms.length > 0 ? this.#scratch : common
    call.writeDifference(heard, own.get(seat) ?? this.#zero, DOWN_C0_BITS, DOWN_C1_BITS, this.#wire)
    out.set(this.#kernel.bytes(this.#wire, this.#parameters.downBytes))
  }

  clear(): void {
    const { common, rooms, own } = this.#oldest()
    for (const sum of [common, ...rooms, ...own.values()]) this.#ciphertexts.give(sum)
    this.#ended.shift()
    this.#roomsReady = 0
  }

  close(): void {}

  #externalProduct(mask: Mask, cipher: Pointer, out: Pointer): void {
    const { call } = this.#kernel
    call.decompose(cipher, this.#parameters.digitBits, this.#digits)
    call.accumulate(this.#product, this.#digits, pointerTo(mask))
    call.recompose(this.#product, out)
  }

  #oldest(): Tick {
    return this.#ended[0] ?? this.#endAdding()
  }

  #endAdding(): Tick {
    const tick = this.#open
    for (const product of this.#roomProducts.slice(0, this.#roomsFilled)) {
      tick.rooms.push(this.#ciphertexts.take())
      this.#kernel.call.recompose(product, tick.rooms.at(-1)!)
    }
    this.#roomsFilled = 0
    this.#open = this.#newTick()
    this.#ended.push(tick)
    return tick
  }

  #newTick(): Tick {
    return { common: this.#emptySum(), rooms: [], own: new Map() }
  }

  #emptySum(): Pointer {
    const sum = this.#ciphertexts.take()
    this.#kernel.zero(sum, this.#unit)
    return sum
  }

  /** Decomposes a room's sum once a tick, for its first listener. Rooms must be asked for in order. */
  #digitsOf(rooms: readonly Pointer[], r: number): Pointer {
    const digits = (this.#roomDigits[r] ??= this.#kernel.allocate(2 * this.#unit))
    if (r === this.#roomsReady) {
      this.#kernel.call.decompose(rooms[r]!, this.#parameters.digitBits, digits)
      this.#roomsReady++
    }
    return digits
  }
}

const pointerTo = (mask: Mask): Pointer => (mask as KernelMask).at
