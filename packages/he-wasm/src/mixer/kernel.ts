import { readFile } from 'node:fs/promises'
import type { CompactParameters } from '../params/compact/parameters.ts'

/** An address in the kernel's memory. */
export type Pointer = number

/** The functions of `kernel/index.ts`. */
interface Exports {
  memory: WebAssembly.Memory
  configure(n: number, used: number, q: bigint, inverseFraction: bigint): void
  allocate(bytes: number): Pointer
  sampleUniform(seed: Pointer, out: Pointer): void
  readFrame(frame: Pointer, bits: number, out: Pointer): void
  add(sum: Pointer, term: Pointer): void
  subtract(x: Pointer, y: Pointer, difference: Pointer): void
  writePacked(cipher: Pointer, out: Pointer): void
  addPacked(sum: Pointer, packed: Pointer): void
  prepareNtt(): void
  readMask(wire: Pointer, qBits: number, scratch: Pointer, mask: Pointer): void
  decompose(cipher: Pointer, digitBits: number, digits: Pointer): void
  accumulate(product: Pointer, digits: Pointer, mask: Pointer): void
  recompose(product: Pointer, cipher: Pointer): void
  writeDifference(sum: Pointer, own: Pointer, c0Bits: number, c1Bits: number, frame: Pointer): void
}

export async function compileKernel(): Promise<WebAssembly.Module> {
  return WebAssembly.compile(await readFile(new URL('../../dist/kernel.wasm', import.meta.url)))
}

/** An instance of the WebAssembly kernel with its own memory, configured for one ring. */
export class KernelInstance<MoreExports = unknown> {
  readonly call: Exports & MoreExports
  #heap = new Uint8Array()

  constructor(module: WebAssembly.Module, { n, used, q }: Pick<CompactParameters, 'n' | 'used' | 'q'>) {
    this.call = new WebAssembly.Instance(module).exports as unknown as Exports & MoreExports
    this.call.configure(n, used, q, BigInt.asUintN(64, (1n << 128n) / q))
    this.call.prepareNtt()
  }

  /** The new memory is zeros. */
  allocate(bytes: number): Pointer {
    const at = this.call.allocate(bytes) >>> 0
    this.#heap = new Uint8Array(this.call.memory.buffer)
    return at
  }

  write(at: Pointer, bytes: Uint8Array): void {
    this.#heap.set(bytes, at)
  }

  zero(at: Pointer, length: number): void {
    this.#heap.fill(0, at, at + length)
  }

  /** The view is valid only until the next allocation, which may move the memory. */
  bytes(at: Pointer, length: number): Uint8Array {
    return this.#heap.subarray(at, at + length)
  }
}

/** A free list of equal blocks of kernel memory, which the kernel itself never frees. */
export class BlockPool {
  readonly #kernel: KernelInstance
  readonly #blockBytes: number
  readonly #free: Pointer[] = []

  constructor(kernel: KernelInstance, blockBytes: number) {
    this.#kernel = kernel
    this.#blockBytes = blockBytes
  }

  /** The block still holds whatever its last user left in it. */
  take(): Pointer {
    return this.#free.pop() ?? this.#kernel.allocate(this.#blockBytes)
  }

  give(block: Pointer): void {
    this.#free.push(block)
  }
}
