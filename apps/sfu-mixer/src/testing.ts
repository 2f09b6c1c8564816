// Internals for the testbed, the browser tests and the benchmarks. No product code may import this entry.
import { loadPirResponders } from '@sotto/he-wasm/mixer/lines'
import { lines } from './core/features/lines/pir-server.ts'
import { files } from './core/features/files/file-server.ts'
import { polls } from './core/features/polls/board-server.ts'
import type { Feature } from './core/meeting/feature.ts'

export { relayFor } from './adapters/media/turn.ts'
export { mixingPool, ThreadedMixEngine } from './adapters/mixing/threaded-mix-engine.ts'
export { decode, encode, Envelope, Lease } from './core/cluster/messages.ts'
export { treePositionOf } from './core/cluster/tree-position.ts'
export { MixEpoch } from './core/mixing/mix-epoch.ts'
export { USUAL_LOAD_PERCENT } from './options.ts'

export async function loadFeatures(): Promise<Feature[]> {
  return [lines(await loadPirResponders()), polls, files]
}
