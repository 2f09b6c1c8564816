import type { MaskRefusal } from '@sotto/protocol'

/** The memory that one meeting, one address or the whole server may still fill with uploaded data. */
export interface MemoryBudget {
  bytesLeft: number
  readonly refusal: MaskRefusal
}

/** Takes the bytes from every budget, or takes nothing and returns the refusal of one that is too small. */
export function reserve(budgets: readonly MemoryBudget[], bytes: number): MaskRefusal | undefined {
  const exhausted = budgets.find(({ bytesLeft }) => bytes > bytesLeft)
  if (!exhausted) for (const budget of budgets) budget.bytesLeft -= bytes
  return exhausted?.refusal
}

export function release(budgets: readonly MemoryBudget[], bytes: number): void {
  for (const budget of budgets) budget.bytesLeft += bytes
}
