import {
  type CompactParameters,
  LARGE_PARTS,
  type Precision,
  SMALL_PARTS,
  split,
  splitKeys,
  SWITCH_DIGITS,
  SWITCH_MODULUS,
} from '../../params/compact/parameters.ts'
import { SEED_BYTES } from '../../params/rlwe/parameters.ts'
import type { Mask } from '../evaluator.ts'
import { BlockPool, KernelInstance, type Pointer } from '../kernel.ts'

interface KernelMask extends Mask {
  /** By part of the product, and then by row. */
  readonly at: Pointer
  readonly rows: number
}

export interface KernelKeys extends Mask {
  readonly one: Mask
  readonly switchRows: Pointer
}

/**
 * The compact suite's steps on single ciphertexts, in the SIMD kernel. A ciphertext, its digits and a product each
 * have room for three polynomials, of which those in the small ring use two.
 */
export class CompactArithmetic {
  readonly kernel: KernelInstance
  readonly cipherBytes: number
  readonly digitBytes: number
  readonly productBytes: number
  readonly #parameters: CompactParameters
  readonly #pool: BlockPool
  readonly #wire: Pointer
  readonly #fractions: Pointer
  readonly #spectra: Pointer

  constructor(module: WebAssembly.Module, parameters: CompactParameters) {
    const kernel = (this.kernel = new KernelInstance(module, parameters.small.n))
    this.cipherBytes = LARGE_PARTS * kernel.torusBytes
    this.digitBytes = LARGE_PARTS * kernel.residueBytes
    this.productBytes = 2 * this.digitBytes
    this.#parameters = parameters
    this.#pool = new BlockPool(kernel)
    this.#wire = kernel.allocate(this.cipherBytes)
    this.#fractions = kernel.allocate(2 * SMALL_PARTS * kernel.fractionBytes)
    this.#spectra = kernel.allocate((SWITCH_DIGITS + 1) * kernel.spectrumBytes)
  }

  loadMask(wire: Uint8Array): KernelMask {
    const { kernel } = this
    const { large, small, maskRowBytes } = this.#parameters
    const rows = wire.length / maskRowBytes
    const size = rows * this.digitBytes
    const at = this.#pool.take(size)
    const [c0, c1] = [this.#fractions, this.#fractions + kernel.fractionBytes]
    for (const [row, bytes] of split(wire, rows).entries()) {
      const partAt = (part: number): Pointer => at + (part * rows + row) * kernel.residueBytes
      kernel.write(this.#wire, bytes)
      kernel.readSeeded(this.#wire, large, this.#fractions)
      kernel.call.prepareRow(c0, 1, partAt(0))
      kernel.call.prepareRow(c1, 2, partAt(1))
      kernel.call.prepareRow(c1 + 8, 2, partAt(2))
    }
    return { at, rows, bytes: rows * LARGE_PARTS * 8 * small.n, free: () => this.#pool.give(at, size) }
  }

  loadKeys(wire: Uint8Array): KernelKeys {
    const { kernel } = this
    const { small } = this.#parameters
    const { rows, ...rest } = splitKeys(this.#parameters, wire)
    const size = SWITCH_DIGITS * SMALL_PARTS * 16 * small.n
    const switchRows = this.#pool.take(size)
    const [even, odd] = [this.#fractions, this.#fractions + SMALL_PARTS * kernel.fractionBytes]
    for (let digit = 0; digit < SWITCH_DIGITS; digit++) {
      for (const [half, fractions] of [even, odd].entries()) {
        kernel.write(this.#wire, rows[2 * digit + half]!)
        kernel.readSeeded(this.#wire, small, fractions)
      }
      for (let part = 0; part < SMALL_PARTS; part++) {
        kernel.call.narrow(even + part * kernel.fractionBytes, this.#wire)
        kernel.call.narrow(odd + part * kernel.fractionBytes, this.#wire + kernel.torusBytes)
        kernel.call.prepareSwitchRow(this.#wire, digit, part, SWITCH_DIGITS, this.#spectra, switchRows)
      }
    }
    const one = this.loadMask(rest.one)
    const free = (): void => {
      one.free()
      this.#pool.give(switchRows, size)
    }
    return { one, switchRows, bytes: one.bytes + size, free }
  }

  /** Expands one ciphertext of an uplink body. */
  read(block: Uint8Array, bits: number, cipher: Pointer): void {
    const { kernel } = this
    kernel.write(this.#wire, block)
    kernel.call.unpack(this.#wire + SEED_BYTES, this.#parameters.used, bits, cipher)
    kernel.expand(this.#wire, this.#parameters.small, this.#fractions, cipher + kernel.torusBytes)
  }

  /** Rounds a ciphertext of the small ring for the downlink. The view is valid until the next step. */
  write(cipher: Pointer, [c0Bits, c1Bits]: Precision): Uint8Array {
    const { call, torusBytes } = this.kernel
    const { used, small } = this.#parameters
    const c1 = call.pack(cipher, used, c0Bits, this.#wire)
    return this.kernel.bytes(this.#wire, call.pack(cipher + torusBytes, small.n, c1Bits, c1) - this.#wire)
  }

  decompose(cipher: Pointer, parts: number, digits: Pointer): void {
    this.kernel.call.decompose(cipher, parts, this.#parameters.digitBase, digits)
  }

  /** product += mask ⊡ the ciphertext that has these digits */
  accumulate(product: Pointer, mask: Mask, digits: Pointer): void {
    const { at, rows } = mask as KernelMask
    this.kernel.call.accumulate(product, LARGE_PARTS, digits, rows, at)
  }

  /** Adds a product to a ciphertext of the large ring, and resets the product. */
  recompose(product: Pointer, cipher: Pointer): void {
    this.kernel.call.recompose(product, LARGE_PARTS, cipher)
  }

  /** Switches a ciphertext from the large ring to the small, in place. */
  switchDown(cipher: Pointer, { switchRows }: KernelKeys): void {
    this.kernel.call.switchDown(cipher, SWITCH_MODULUS, SWITCH_DIGITS, switchRows, this.#spectra)
  }
}
