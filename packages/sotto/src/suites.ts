import '#installed/require-node.mjs'

export { type Circuit, type Suite, suiteOf } from '@sotto/he-wasm'
