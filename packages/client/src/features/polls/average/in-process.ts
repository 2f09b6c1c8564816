import { randomBytes } from '@noble/curves/utils.js'
import { POLL_LIMITS } from '@sotto/protocol'
import { SIMPLE_MAJORITY } from '../count/verdict.ts'
import type { Tally, Vote } from '../count/vote.ts'
import type { Terms } from '../scheme.ts'
import { loadAverageScheme } from './scheme.ts'
import type { VectorQuestion } from './slots.ts'

/** Plays every party of an average, with no network. Nothing is signed or sealed, since nothing is sent. */
export async function averageInProcess(
  question: VectorQuestion,
  votes: readonly Vote[],
  maxWeight: number,
): Promise<Tally> {
  const scheme = await loadAverageScheme()
  const id = randomBytes(32)
  const roll = votes.map((_, i) => ({ member: i + 1, name: 'Party', key: id, weight: maxWeight }))
  const trustees = roll.slice(0, POLL_LIMITS.trustees.most)
  const keys = trustees.map(() => scheme.createKeyShare(id))
  const terms: Terms = {
    notice: {
      nonce: id,
      date: 0,
      question,
      rule: SIMPLE_MAJORITY,
      roll,
      trustees,
      threshold: trustees.length,
      chairs: [],
    },
    id,
    stage: id,
    publicKeys: keys.map(({ publicKey }) => publicKey),
  }
  const ballots = votes.map((vote, index) => scheme.createBallot(terms, index, vote, true)!)
  const total = scheme.addBallots(
    terms,
    ballots.map(({ body }) => body),
  )
  const sums = keys.map(({ keyShare }, trustee) => {
    const seeds = ballots.map(({ shares }) => shares[trustee]!)
    return { trustee, body: scheme.addShares(terms, total, seeds, keyShare).totals }
  })
  return scheme.openTotals(terms, total, sums, [...roll.keys()])!
}
