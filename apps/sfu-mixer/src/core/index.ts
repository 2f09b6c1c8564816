// The server's logic, with no I/O. Callers pass in the time, in milliseconds on any monotonic clock.
// Each layer imports only from those below it:
//
//   hub.ts      all connections, the timers and draining
//   admission/  rate limits and quotas, and which meeting a client joins
//   cluster/    one meeting across several nodes
//   features/   optional parts of a meeting, each attached through meeting/feature.ts
//   meeting/    seats, the leader, and relaying messages between them
//   mixing/     ticks, epochs and masks. mixer.ts adds each frame to its tick, or drops it if it is late.
//   common/     small types and helpers for every layer
export type { ClientEvents } from './admission/client-connection.ts'
export type { ClusterBus } from './cluster/cluster-node.ts'
export type { ClientTransport } from './common/client-transport.ts'
export { ServerStats } from './common/server-stats.ts'
export { Hub, type HubOptions } from './hub.ts'
export type { Feature } from './meeting/feature.ts'
export type { MixEngine } from './mixing/mix-engine.ts'
export { MixController } from './mixing/mix-controller.ts'
