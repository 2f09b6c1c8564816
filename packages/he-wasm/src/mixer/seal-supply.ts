import { loadSeal, type Seal } from '../params/rlwe/seal.ts'

/**
 * Gives each caller its own instance of node-seal, because an instance's memory never shrinks while it lives.
 * One is always loaded ahead. A caller who comes before the next is ready shares the previous one.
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
