// Internals for the testbed, the browser tests and the benchmarks. No product code may import this entry.
export { type AudioClip, checkWritable, readWavFile, replaceFile } from './files.ts'
export { encryptedSum } from './mix/encrypted-sum.ts'
export { parseVector } from './polls/csv/parse-vector.ts'
export { reduceGarbageCollection } from './serve/heap.ts'
export { CommandError } from './terminal.ts'
