import { readFile } from 'node:fs/promises'
import { type Ring, SEED_BYTES } from '../params/rlwe/parameters.ts'

/** An address in the kernel's memory. */
export type Pointer = number

/** The functions of `kernel/index.ts`. */
interface Exports {
  memory: WebAssembly.Memory
  configure(n: number, residueBytes: number): void
  allocate(bytes: number): Pointer
  prepareNtt(): void
  createModulus(q: bigint, inverseFraction: bigint): Pointer
  prepareFft(): void
  sampleTorus(seed: Pointer, modulus: Pointer, scratch: Pointer, torus: Pointer): void
  sampleFractions(seed: Pointer, count: number, modulus: Pointer, fractions: Pointer): void
  unpackFractions(packed: Pointer, bits: number, modulus: Pointer, fractions: Pointer): void
  narrow(fractions: Pointer, torus: Pointer): void
  unpack(packed: Pointer, count: number, bits: number, torus: Pointer): void
  pack(torus: Pointer, count: number, bits: number, packed: Pointer): Pointer
  add(x: Pointer, y: Pointer, polynomials: number, out: Pointer): void
  subtract(x: Pointer, y: Pointer, polynomials: number, out: Pointer): void
  prepareRow(fractions: Pointer, step: number, residues: Pointer): void
  prepareSwitchRow(
    torus: Pointer,
    digit: number,
    part: number,
    count: number,
    scratch: Pointer,
    key: Pointer,
  ): void
  decompose(torus: Pointer, count: number, base: number, digits: Pointer): void
  switchDown(cipher: Pointer, modulus: number, count: number, key: Pointer, spectra: Pointer): void
  accumulate(products: Pointer, parts: number, digits: Pointer, count: number, rows: Pointer): void
  recompose(products: Pointer, parts: number, torus: Pointer): void
}

/** The most digits that one call of `accumulate` takes. */
export const MAX_DIGITS = 4
const CACHE_LINE_BYTES = 64

export async function compileKernel(): Promise<WebAssembly.Module> {
  return WebAssembly.compile(await readFile(new URL('../../dist/kernel.wasm', import.meta.url)))
}

/** An instance of the WebAssembly kernel with its own memory, for polynomials of `n` coefficients. */
export class KernelInstance<MoreExports = unknown> {
  readonly call: Exports & MoreExports
  /** The size of a polynomial in each form. */
  readonly torusBytes: number
  readonly fractionBytes: number
  readonly residueBytes: number
  /** Of two polynomials after the FFT. */
  readonly spectrumBytes: number
  readonly #moduli = new Map<Ring, Pointer>()
  #heap = new Uint8Array()

  constructor(module: WebAssembly.Module, n: number) {
    this.call = new WebAssembly.Instance(module).exports as unknown as Exports & MoreExports
    this.torusBytes = 4 * n
    this.fractionBytes = 8 * n
    this.residueBytes = 8 * n + CACHE_LINE_BYTES
    this.spectrumBytes = 16 * n + CACHE_LINE_BYTES
    this.call.configure(n, this.residueBytes)
    this.call.prepareNtt()
    this.call.prepareFft()
  }

  /** The new memory is zeros. */
  allocate(bytes: number): Pointer {
    const at = this.call.allocate(bytes) >>> 0
    this.#heap = new Uint8Array(this.call.memory.buffer)
    return at
  }

  /** Expands a seed into a ciphertext's c1. `scratch` must hold a polynomial of wide fractions. */
  expand(seed: Pointer, ring: Ring, scratch: Pointer, torus: Pointer): void {
    this.call.sampleTorus(seed, this.#modulusOf(ring), scratch, torus)
  }

  /** Reads a checked, seeded ciphertext that has not been rounded: n wide fractions of c0, and then all of c1. */
  readSeeded(wire: Pointer, ring: Ring, fractions: Pointer): void {
    this.call.unpackFractions(wire + SEED_BYTES, ring.qBits, this.#modulusOf(ring), fractions)
    this.call.sampleFractions(wire, ring.n, this.#modulusOf(ring), fractions + this.fractionBytes)
  }

  write(at: Pointer, bytes: Uint8Array): void {
    this.#heap.set(bytes, at)
  }

  zero(at: Pointer, length: number): void {
    this.#heap.fill(0, at, at + length)
  }

  copy(from: Pointer, length: number, to: Pointer): void {
    this.#heap.copyWithin(to, from, from + length)
  }

  /** The view is valid only until the next allocation, which may move the memory. */
  bytes(at: Pointer, length: number): Uint8Array {
    return this.#heap.subarray(at, at + length)
  }

  #modulusOf(ring: Ring): Pointer {
    if (!this.#moduli.has(ring)) {
      this.#moduli.set(ring, this.call.createModulus(ring.q, BigInt.asUintN(64, (1n << 128n) / ring.q)))
      this.#heap = new Uint8Array(this.call.memory.buffer)
    }
    return this.#moduli.get(ring)!
  }
}

/** Free lists of blocks of kernel memory, which the kernel itself never frees. */
export class BlockPool {
  readonly #kernel: KernelInstance
  readonly #free = new Map<number, Pointer[]>()

  constructor(kernel: KernelInstance) {
    this.#kernel = kernel
  }

  /** The block still holds whatever its last user left in it. */
  take(bytes: number): Pointer {
    return this.#free.get(bytes)?.pop() ?? this.#kernel.allocate(bytes)
  }

  give(block: Pointer, bytes: number): void {
    if (!this.#free.get(bytes)?.push(block)) this.#free.set(bytes, [block])
  }
}
