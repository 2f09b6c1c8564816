import { equalBytes } from '@noble/curves/utils.js'
import { decryptTotal, decryptionShareLayout } from '@sotto/he-wasm/polls'
import type { PollTranscript, PollFailure } from './poll-transcript.ts'
import { type Tally, tallyOf } from './tally.ts'

const giversIn = (transcript: PollTranscript): number[] =>
  transcript.trustees.filter((trustee) => transcript.statement('partials', trustee))

/** With one more than it takes, every share has been decrypted twice. Until then, one trustee could have shifted the result. */
export function isCrossChecked(transcript: PollTranscript): boolean {
  return giversIn(transcript).length > transcript.notice.threshold
}

/**
 * Each member opens the total for itself, from what the trustees have signed. Nothing until enough of them have.
 * Once it has a tally, later partial decryptions are only compared.
 */
export function combineDecryptionShares(
  transcript: PollTranscript,
  tally: Tally | undefined,
): Tally | PollFailure | undefined {
  const { notice, parameters: terms } = transcript
  const givers = giversIn(transcript)
  if (givers.length < notice.threshold) return undefined

  const { bytes } = decryptionShareLayout(terms.scaling.slots)
  const partials = new Map<number, { partial: Uint8Array; from: number }>()
  for (const trustee of givers) {
    const given = transcript.statement('partials', trustee)!
    const held = terms.shares.flatMap(({ holders }, number) => (holders.includes(trustee) ? number : []))
    for (const [i, number] of held.entries()) {
      const partial = given.subarray(i * bytes, (i + 1) * bytes)
      const first = partials.get(number)
      if (!first) partials.set(number, { partial, from: trustee })
      else if (!equalBytes(first.partial, partial))
        return { reason: 'partials-differ', trustees: [first.from, trustee] }
    }
  }
  if (tally) return tally
  const { voters, sum } = transcript.announced('set')!
  const sums = decryptTotal(
    sum,
    [...partials.values()].map(({ partial }) => partial),
    terms.scaling,
  )
  const weights = voters.map((voter) => notice.roll[voter]?.[2] ?? NaN)
  return (
    (sums && tallyOf(notice.question, sums, weights, terms.scaling.tolerance)) ?? {
      reason: 'totals-disagree',
    }
  )
}
