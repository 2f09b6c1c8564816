import { suiteOf } from '@sotto/he-wasm'
import type { Evaluator } from '@sotto/he-wasm/mixer'
import { DEFAULT_SETTINGS, type Settings } from '@sotto/protocol'

const SENDERS = 32
/** V8 has optimised the kernel well within this time. */
const MEASURE_MS = 120

/** Times real ticks against the plan's cost for them. The quickest counts, since other work only ever adds. */
export function measureSlowness(createEvaluator: (settings: Settings) => Evaluator): number {
  const suite = suiteOf(DEFAULT_SETTINGS)
  const evaluator = createEvaluator(DEFAULT_SETTINGS)
  // The work does not depend on what a ciphertext holds.
  const keys = evaluator.loadKeys!(new Uint8Array(suite.keys!.bytes))
  const masks = Array.from({ length: SENDERS }, () => ({
    keys,
    live: evaluator.loadMask(new Uint8Array(suite.maskBytes('live'))),
  }))
  const up = new Uint8Array(suite.upBytes)
  let quickestMs = Infinity
  for (let start = performance.now(), end = start + MEASURE_MS; start < end; start = performance.now()) {
    masks.forEach((own, seat) => evaluator.add(seat, up, own))
    quickestMs = Math.min(quickestMs, performance.now() - start)
    evaluator.clear()
  }
  evaluator.close()
  return (1000 * quickestMs) / (SENDERS * suite.workMicros({ mutes: true, roomSlots: 1 }))
}
