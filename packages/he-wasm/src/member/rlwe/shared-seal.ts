import { loadSeal, type Seal } from '../../params/rlwe/seal.ts'

let loading: Promise<Seal> | undefined

/** One instance for a thread's private lines and polls. */
export function sharedSeal(): Promise<Seal> {
  return (loading ??= loadSeal())
}
