// The public side of every suite: sizes, capacity, cost and checks on bytes. It holds no key, and does not
// load node-seal. `member` adds what needs the secret key, and `mixer` adds homomorphic evaluation.
export * from './cost.ts'
export * from './cpu-demand.ts'
export type { Circuit, Suite } from './suite.ts'
export { suiteOf } from './suite-of.ts'
export { aggregateSums, sumsBytes } from './sums.ts'
