// The server without its I/O. Time is an argument, in milliseconds on any steady clock.
export type { Client } from './client.ts'
export type { Connection } from './caller.ts'
export type { Engine, Listener } from './engine.ts'
export { Hub, type HubOptions } from './hub.ts'
export { Sound } from './sound.ts'
export { Stats } from './stats.ts'
