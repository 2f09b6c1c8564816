import type { Suite } from '@sotto/he-wasm'
import type { Mask } from '@sotto/he-wasm/mixer'
import type { MaskRefusal, UploadKind } from '@sotto/protocol'
import type { MixEngine } from './mix-engine.ts'

/** Memory that one or more meetings' masks may take. A kernel's never shrinks, so each meeting counts with its peak. */
export interface MemoryBudget {
  bytesLeft: number
  readonly refusal: MaskRefusal
}

/** The only way from bytes to masks. It checks them, and keeps one meeting's masks within its memory. */
export class MaskStore {
  bytes = 0
  peakBytes = 0
  readonly #suite: Suite
  readonly #engine: MixEngine
  readonly #budgets: readonly MemoryBudget[]

  constructor(suite: Suite, engine: MixEngine, budgets: readonly MemoryBudget[]) {
    this.#suite = suite
    this.#engine = engine
    this.#budgets = budgets
  }

  /** Whether masks are of no use without the epoch's keys. */
  get needsKeys(): boolean {
    return this.#suite.keys !== undefined
  }

  wireBytes(kind: UploadKind): number {
    return kind === 'keys' ? (this.#suite.keys?.bytes ?? 0) : this.#suite.maskBytes
  }

  load(kind: UploadKind, wire: Uint8Array, seat: number): Mask | MaskRefusal {
    if (!(kind === 'keys' ? this.#suite.keys?.accepts(wire) : this.#suite.isMask(wire))) return 'range'
    const mask = kind === 'keys' ? this.#engine.loadRelinKeys(wire) : this.#engine.loadMask(wire, seat)
    this.bytes += mask.bytes
    const growth = Math.max(0, this.bytes - this.peakBytes)
    const spent = this.#budgets.find(({ bytesLeft }) => growth > bytesLeft)
    if (spent) {
      this.free([mask])
      return spent.refusal
    }
    this.peakBytes += growth
    for (const budget of this.#budgets) budget.bytesLeft -= growth
    return mask
  }

  free(masks: readonly Mask[] = []): void {
    for (const mask of masks) {
      this.bytes -= mask.bytes
      this.#engine.free(mask)
    }
  }

  close(): void {
    for (const budget of this.#budgets) budget.bytesLeft += this.peakBytes
  }
}
