import { equalBytes } from '@noble/curves/utils.js'
import { decryptTotal, decryptionShareLayout } from '@sotto/he-wasm/polls'
import type { PollTranscript, PollFailure } from './poll-transcript.ts'
import { type Tally, tallyOf } from './tally.ts'

/** Until one trustee more than the threshold has published, a single one could shift the result unnoticed. */
export function isCrossChecked(transcript: PollTranscript): boolean {
  return transcript.authorsOf('partials').length > transcript.notice.threshold
}

/** Decrypts the total once enough shares have arrived. Given a `tally`, it only cross-checks later shares. */
export function combineDecryptionShares(
  transcript: PollTranscript,
  tally: Tally | undefined,
): Tally | PollFailure | undefined {
  const { notice, parameters } = transcript
  const authors = transcript.authorsOf('partials')
  if (authors.length < notice.threshold) return undefined

  const { bytes } = decryptionShareLayout(parameters.scaling.slots)
  const shares = new Map<number, { share: Uint8Array; from: number }>()
  for (const trustee of authors) {
    const published = transcript.statement('partials', trustee)!
    const held = parameters.shares.flatMap(({ holders }, number) => (holders.includes(trustee) ? number : []))
    for (const [i, number] of held.entries()) {
      const share = published.subarray(i * bytes, (i + 1) * bytes)
      const first = shares.get(number)
      if (!first) shares.set(number, { share, from: trustee })
      else if (!equalBytes(first.share, share))
        return { reason: 'partials-differ', trustees: [first.from, trustee] }
    }
  }
  if (tally) return tally
  const { voters, sum } = transcript.announced('set')!
  const values = [...shares.values()].map(({ share }) => share)
  const sums = decryptTotal(sum, values, parameters.scaling)
  const weights = voters.map((voter) => notice.roll[voter]?.[2] ?? NaN)
  const result = sums && tallyOf(notice.question, sums, weights, parameters.scaling.tolerance)
  return result ?? { reason: 'totals-disagree' }
}
