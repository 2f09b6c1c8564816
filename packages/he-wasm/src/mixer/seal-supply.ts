import { loadSeal, type Seal } from '../params/rlwe/seal.ts'

/**
 * Gives each caller an instance of node-seal to itself, because an instance's memory never shrinks and goes only with
 * it. One is always loaded ahead. Whoever comes in the moment before the next is ready shares the last.
 */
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
