import { openTotal, partialLayout } from '@sotto/he-wasm/polls'
import { equalBytes } from '../crypto.ts'
import type { Dossier, Failure } from './dossier.ts'
import { type Tally, tallyOf } from './tally.ts'

/** Each member opens the total for itself, from what the trustees have signed. Nothing until enough of them have. */
export function countOf(dossier: Dossier): Tally | Failure | undefined {
  const { notice, terms } = dossier
  const givers = dossier.signers('set').filter((trustee) => dossier.said('partials', trustee))
  if (givers.length < notice.threshold) return undefined

  const { bytes } = partialLayout(terms.scaling.slots)
  const partials = new Map<number, Uint8Array>()
  for (const trustee of givers) {
    const given = dossier.said('partials', trustee)!
    const held = terms.shares.flatMap(({ holders }, number) => (holders.includes(trustee) ? number : []))
    for (const [i, number] of held.entries()) {
      const partial = given.subarray(i * bytes, (i + 1) * bytes)
      if (!equalBytes(partials.get(number) ?? partial, partial)) return { reason: 'partials-differ' }
      partials.set(number, partial)
    }
  }
  const { voters, sum } = dossier.announced('set')!
  const sums = openTotal(sum, [...partials.values()], terms.scaling)
  const weights = voters.map((voter) => notice.roll[voter]?.[2] ?? NaN)
  return (
    (sums && tallyOf(notice.question, sums, weights, terms.scaling.tolerance)) ?? {
      reason: 'totals-disagree',
    }
  )
}
