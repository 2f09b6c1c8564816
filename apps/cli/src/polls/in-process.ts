// Every party's steps of a poll, in one process and with no network.
import { COUNTED_SLOTS, longestVector, tallyOf, valuesOf } from '@sotto/client'
import { loadThresholdCkks } from '@sotto/he-wasm/member/polls'
import { ballotLayout, decryptTotal, PUBLIC_KEY_LAYOUT, scalingFor } from '@sotto/he-wasm/polls'
import { POLL_LIMITS, type Question } from '@sotto/protocol'
import type { Bounds, Party, Tallies } from './party.ts'

export async function averageInProcess(
  parties: readonly Party[],
  { max, maxWeight }: Bounds,
): Promise<Tallies> {
  const cipher = await loadThresholdCkks()
  const trustees = Math.min(parties.length, POLL_LIMITS.trustees.most)
  const partLength = longestVector(trustees, trustees)
  const weights = parties.map(() => maxWeight)
  const bound = parties.length * maxWeight
  const tallies: Tallies = []
  for (let at = 0; at < parties[0]!.values.length; at += partLength) {
    const length = Math.min(partLength, parties[0]!.values.length - at)
    const question: Question = { kind: 'vector', text: 'Average', min: -max, max, length }
    const slots = length + COUNTED_SLOTS
    const scaling = scalingFor({ slots, bound, ballots: parties.length, shares: trustees })

    const seed = crypto.getRandomValues(new Uint8Array(32))
    const keyShares = Array.from({ length: trustees }, () => cipher.generateKeyShares(seed, 1))
    const key = { seed, publicKey: PUBLIC_KEY_LAYOUT.sum(keyShares.map(({ publicKey }) => publicKey))! }
    const ballots = parties.map(({ values, weight }) => {
      const vote = { values: values.slice(at, at + length), weight }
      return cipher.encrypt(key, valuesOf(question, slots, vote, maxWeight), scaling)
    })
    const total = ballotLayout(slots).sum(ballots)!
    const decryptionShares = keyShares.flatMap(({ shares }) =>
      cipher.decryptionShares(shares, total, scaling),
    )
    const sums = decryptTotal(total, decryptionShares, scaling)!
    tallies.push(tallyOf(question, sums, weights, scaling.tolerance)!)
  }
  return tallies
}
