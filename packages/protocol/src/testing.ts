// Internals for the testbed, the browser tests and the benchmarks. No product code may import this entry.
export { hasHonestLengths } from './wire/msgpack-lengths.ts'
export * as openSslEd25519 from './session/ed25519/node.ts'
export * as portableEd25519 from './session/ed25519/portable.ts'
export * as reedSolomon from './wire/reed-solomon.ts'
