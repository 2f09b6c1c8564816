// The server without its I/O. Time is an argument, in milliseconds on any steady clock.
export type { ClientTransport } from './common/client-transport.ts'
export type { ClientEvents } from './admission/client-connection.ts'
export { RenderQueue, type MixEngine, type MixListener, type ClosedTick } from './mixing/mix-engine.ts'
export type { ClusterBus, ClusterOptions } from './cluster/cluster-node.ts'
export { Hub, type HubOptions } from './hub.ts'
export { type PirEngine, pirEngineOf } from './features/lines/pir-engine.ts'
export { MixPipeline } from './mixing/mix-pipeline.ts'
export { ServerStats } from './common/server-stats.ts'
