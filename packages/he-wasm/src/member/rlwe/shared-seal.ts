import { loadSeal, type Seal } from '../../params/rlwe/seal.ts'

let loading: Promise<Seal> | undefined

/** One instance of node-seal for all the features on a thread. */
export function sharedSeal(): Promise<Seal> {
  return (loading ??= loadSeal())
}
