import { loadSeal, type Seal } from '../params/rlwe/seal.ts'

/** Gives each caller its own node-seal, whose memory never shrinks. Until the next has loaded, callers share one. */
export async function createSealSupply(): Promise<() => Seal> {
  let spare = await loadSeal()
  let loading = false
  async function replace(): Promise<void> {
    loading = true
    // If there is no memory for another, sharing goes on, and the next caller tries again.
    spare = await loadSeal().catch(() => spare)
    loading = false
  }
  return () => {
    if (!loading) void replace()
    return spare
  }
}
