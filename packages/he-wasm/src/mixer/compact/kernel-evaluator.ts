import { viewOf } from '@sotto/protocol'
import { precisionFor } from '../../params/compact/noise.ts'
import {
  type CompactParameters,
  LARGE_PARTS,
  SMALL_PARTS,
  upBitsOf,
} from '../../params/compact/parameters.ts'
import { SUMS_HEADER_BYTES } from '../../params/sums.ts'
import type { Evaluator, Mask, SeatMasks } from '../evaluator.ts'
import { BlockPool, type Pointer } from '../kernel.ts'
import { CompactArithmetic, type KernelKeys } from './arithmetic.ts'

interface Tick {
  senders: number
  /** How many of them have passed a mask, and so are in the large ring. That is all of them, or none. */
  lifted: number
  /** What everyone hears, and then each room's sum. Each is a ciphertext for every block of a frame. */
  readonly sums: Pointer[]
  /** Whether `#roomDigits` holds this tick's rooms. */
  hasDigits: boolean
}

/** Mixes the compact suite in the SIMD kernel. A listener's mix includes their own frame. */
export class KernelEvaluator implements Evaluator {
  readonly #parameters: CompactParameters
  readonly #arithmetic: CompactArithmetic
  readonly #sumBytes: number
  readonly #sums: BlockPool
  /** Working space: ciphertexts, digits and a product. */
  readonly #voice: Pointer
  readonly #scratch: Pointer
  readonly #digits: Pointer
  readonly #product: Pointer
  /** The open tick's `sums` in NTT form, while frames are being added, and which of them are in use. */
  readonly #sumProducts: Pointer[] = []
  readonly #filled = new Set<number>()
  /** For each room but the main one, the digits of its sum less the main room's. */
  readonly #roomDigits: Pointer[] = []
  #open: Tick
  readonly #ended: Tick[] = []

  constructor(module: WebAssembly.Module, parameters: CompactParameters) {
    const { kernel, cipherBytes, digitBytes, productBytes } = (this.#arithmetic = new CompactArithmetic(
      module,
      parameters,
    ))
    this.#parameters = parameters
    this.#sumBytes = parameters.blocks * cipherBytes
    this.#sums = new BlockPool(kernel)
    this.#voice = kernel.allocate(cipherBytes)
    this.#scratch = kernel.allocate(this.#sumBytes)
    this.#digits = kernel.allocate(digitBytes)
    this.#product = kernel.allocate(productBytes)
    this.#open = this.#newTick()
  }

  get kernelExports(): object {
    return this.#arithmetic.kernel.call
  }

  loadMask(bytes: Uint8Array): Mask {
    return this.#arithmetic.loadMask(bytes)
  }

  loadKeys(bytes: Uint8Array): Mask {
    return this.#arithmetic.loadKeys(bytes)
  }

  add(_seat: number, body: Uint8Array, masks: SeatMasks = {}): void {
    const arithmetic = this.#arithmetic
    const { blocks } = this.#parameters
    const bits = upBitsOf(this.#parameters, body)!
    const blockBytes = body.length / blocks
    const lift = masks.live ?? (masks.in && keysOf(masks).one)
    this.#open.senders++
    if (lift) this.#open.lifted++
    for (let block = 0; block < blocks; block++) {
      const common = this.#open.sums[0]! + block * arithmetic.cipherBytes
      arithmetic.read(body.subarray(block * blockBytes, (block + 1) * blockBytes), bits, this.#voice)
      if (!lift) {
        arithmetic.kernel.call.add(common, this.#voice, SMALL_PARTS, common)
      } else if (!masks.in) {
        arithmetic.decompose(this.#voice, SMALL_PARTS, this.#digits)
        arithmetic.accumulate(this.#productOf(0, block), lift, this.#digits)
      } else {
        this.#externalProduct(lift, this.#voice, SMALL_PARTS, this.#voice)
        if (masks.all) this.#moveToCommon(masks.all, common)
        arithmetic.decompose(this.#voice, LARGE_PARTS, this.#digits)
        masks.in.forEach((mask, r) =>
          arithmetic.accumulate(this.#productOf(1 + r, block), mask, this.#digits),
        )
      }
    }
  }

  sums(roomSlots: number): Uint8Array<ArrayBuffer> {
    const { senders, lifted, sums } = this.#endAdding()
    const bytes = new Uint8Array(SUMS_HEADER_BYTES + (roomSlots > 1 ? 1 + roomSlots : 1) * this.#sumBytes)
    viewOf(bytes).setUint32(0, senders, true)
    viewOf(bytes).setUint32(4, lifted, true)
    for (const [i, sum] of sums.entries())
      bytes.set(this.#arithmetic.kernel.bytes(sum, this.#sumBytes), SUMS_HEADER_BYTES + i * this.#sumBytes)
    return bytes
  }

  addSums(bytes: Uint8Array): void {
    const { kernel } = this.#arithmetic
    const tick = this.#oldest()
    tick.senders += viewOf(bytes).getUint32(0, true)
    tick.lifted += viewOf(bytes).getUint32(4, true)
    for (let at = SUMS_HEADER_BYTES, i = 0; at < bytes.length; at += this.#sumBytes, i++) {
      const sum = (tick.sums[i] ??= this.#emptySum())
      kernel.write(this.#scratch, bytes.subarray(at, at + this.#sumBytes))
      kernel.call.add(sum, this.#scratch, this.#parameters.blocks * LARGE_PARTS, sum)
    }
  }

  /** A listener is in one room, so their mix is the main room plus Σ in_r ⊡ (room_r − main), which saves a mask. */
  render(_seat: number, out: Uint8Array, masks: SeatMasks = {}): Uint8Array {
    const arithmetic = this.#arithmetic
    const { kernel, cipherBytes, digitBytes } = arithmetic
    const tick = this.#oldest()
    const [common, main] = tick.sums as [Pointer, Pointer?]
    const circuit = { mutes: tick.lifted > 0, roomSlots: Math.max(1, tick.sums.length - 1) }
    const precision = precisionFor(this.#parameters, tick.senders, circuit)
    const heard = this.#voice
    let length = 0
    for (let block = 0; block < this.#parameters.blocks; block++) {
      kernel.copy(common + block * cipherBytes, cipherBytes, heard)
      if (main) kernel.call.add(heard, main + block * cipherBytes, LARGE_PARTS, heard)
      if (main && masks.in) {
        for (const [r, digits] of this.#digitsOfRooms(tick).entries())
          arithmetic.accumulate(this.#product, masks.in[1 + r]!, digits + block * digitBytes)
        arithmetic.recompose(this.#product, heard)
      }
      if (tick.lifted > 0) arithmetic.switchDown(heard, keysOf(masks))
      const bytes = arithmetic.write(heard, precision)
      out.set(bytes, length)
      length += bytes.length
    }
    return out.subarray(0, length)
  }

  clear(): void {
    for (const sum of this.#oldest().sums) this.#sums.give(sum, this.#sumBytes)
    this.#ended.shift()
  }

  close(): void {}

  #externalProduct(mask: Mask, cipher: Pointer, parts: number, out: Pointer): void {
    const arithmetic = this.#arithmetic
    arithmetic.decompose(cipher, parts, this.#digits)
    arithmetic.accumulate(this.#product, mask, this.#digits)
    arithmetic.kernel.zero(out, arithmetic.cipherBytes)
    arithmetic.recompose(this.#product, out)
  }

  /** If the mask is 1, everyone hears the voice, and its own room does not hear it a second time. */
  #moveToCommon(all: Mask, common: Pointer): void {
    const { call } = this.#arithmetic.kernel
    this.#externalProduct(all, this.#voice, LARGE_PARTS, this.#scratch)
    call.add(common, this.#scratch, LARGE_PARTS, common)
    call.subtract(this.#voice, this.#scratch, LARGE_PARTS, this.#voice)
  }

  #productOf(sum: number, block: number): Pointer {
    const { kernel, productBytes } = this.#arithmetic
    this.#filled.add(sum)
    return (
      (this.#sumProducts[sum] ??= kernel.allocate(this.#parameters.blocks * productBytes)) +
      block * productBytes
    )
  }

  /** They are worked out once a tick, for its first listener. */
  #digitsOfRooms(tick: Tick): Pointer[] {
    const arithmetic = this.#arithmetic
    const { kernel, digitBytes } = arithmetic
    const polynomials = this.#parameters.blocks * LARGE_PARTS
    const [, main, ...others] = tick.sums
    for (const [r, room] of tick.hasDigits ? [] : others.entries()) {
      this.#roomDigits[r] ??= kernel.allocate(this.#parameters.blocks * digitBytes)
      kernel.call.subtract(room, main!, polynomials, this.#scratch)
      arithmetic.decompose(this.#scratch, polynomials, this.#roomDigits[r])
    }
    tick.hasDigits = true
    return this.#roomDigits.slice(0, others.length)
  }

  #oldest(): Tick {
    return this.#ended[0] ?? this.#endAdding()
  }

  #endAdding(): Tick {
    const tick = this.#open
    for (const i of this.#filled) {
      const sum = (tick.sums[i] ??= this.#emptySum())
      this.#arithmetic.kernel.call.recompose(
        this.#sumProducts[i]!,
        this.#parameters.blocks * LARGE_PARTS,
        sum,
      )
    }
    this.#filled.clear()
    this.#open = this.#newTick()
    this.#ended.push(tick)
    return tick
  }

  #newTick(): Tick {
    return { senders: 0, lifted: 0, sums: [this.#emptySum()], hasDigits: false }
  }

  #emptySum(): Pointer {
    const sum = this.#sums.take(this.#sumBytes)
    this.#arithmetic.kernel.zero(sum, this.#sumBytes)
    return sum
  }
}

function keysOf({ keys }: SeatMasks): KernelKeys {
  if (!keys) throw new TypeError("Masks need the epoch's evaluation keys beside them")
  return keys as KernelKeys
}
