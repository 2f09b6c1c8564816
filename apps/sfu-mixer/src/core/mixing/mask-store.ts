import { type Suite, suiteOf } from '@sotto/he-wasm'
import type { Mask } from '@sotto/he-wasm/mixer'
import type { MaskRefusal, Settings, UploadKind } from '@sotto/protocol'
import { type MemoryBudget, release, reserve } from '../common/memory-budget.ts'
import type { MixEngine } from './mix-engine.ts'

/** Validates uploaded masks, loads them into the engine, and keeps them within the memory budgets. */
export class MaskStore {
  bytes = 0
  /** A kernel's memory never shrinks, so the budgets are charged for the peak. */
  peakBytes = 0
  readonly needsMuteMasks: boolean
  readonly needsKeys: boolean
  readonly #suite: Suite
  readonly #engine: MixEngine
  readonly #budgets: readonly MemoryBudget[]
  readonly #wireForms = new WeakMap<Mask, Uint8Array>()

  constructor(settings: Settings, engine: MixEngine, budgets: readonly MemoryBudget[]) {
    this.needsMuteMasks = settings.muteMasks
    this.#suite = suiteOf(settings)
    this.needsKeys = this.#suite.keys !== undefined
    this.#engine = engine
    this.#budgets = budgets
  }

  wireBytes(kind: UploadKind): number {
    return kind === 'keys' ? (this.#suite.keys?.bytes ?? 0) : this.#suite.maskBytes(kind)
  }

  load(kind: UploadKind, wire: Uint8Array, seat: number): Mask | MaskRefusal {
    if (!(kind === 'keys' ? this.#suite.keys?.accepts(wire) : this.#suite.isMask(kind, wire))) return 'range'
    const mask = kind === 'keys' ? this.#engine.loadKeys(wire) : this.#engine.loadMask(kind, wire, seat)
    this.bytes += mask.bytes
    const growth = Math.max(0, this.bytes - this.peakBytes)
    const refusal = reserve(this.#budgets, growth)
    if (refusal) {
      this.free([mask])
      return refusal
    }
    this.peakBytes += growth
    if (kind === 'keys' && this.#suite.divisible) this.#wireForms.set(mask, new Uint8Array(wire))
    return mask
  }

  /** Evaluation keys as they were uploaded, in a suite whose meetings can spread to other nodes. */
  wireFormOf(keys: Mask): Uint8Array | undefined {
    return this.#wireForms.get(keys)
  }

  free(masks: readonly Mask[] = []): void {
    for (const mask of masks) {
      this.bytes -= mask.bytes
      this.#engine.free(mask)
    }
  }

  close(): void {
    release(this.#budgets, this.peakBytes)
  }
}
