// The server without its I/O. Time is an argument, in milliseconds on any steady clock.
export type { Client } from './client.ts'
export type { Connection } from './caller.ts'
export { Backlog, type Engine, type Listener, type TickEnd } from './engine.ts'
export type { Bus, ClusterOptions } from './cluster/cluster.ts'
export { Hub, type HubOptions } from './hub.ts'
export { type Clerk, clerkOf } from './lines/clerk.ts'
export { Sound } from './sound.ts'
export { Stats } from './stats.ts'
