import { LONGEST_VECTOR } from '@sotto/client'
import { averageInProcess } from '@sotto/client/node'
import type { Bounds, Party, Tallies } from './party.ts'

/** Averages a long vector in parts, as the parties of a meeting do. */
export async function averageParts(parties: readonly Party[], { max, maxWeight }: Bounds): Promise<Tallies> {
  const tallies: Tallies = []
  for (let at = 0; at < parties[0]!.values.length; at += LONGEST_VECTOR) {
    const votes = parties.map(({ values, weight }) => ({
      values: values.slice(at, at + LONGEST_VECTOR),
      weight,
    }))
    const question = {
      kind: 'vector',
      text: 'Average',
      min: -max,
      max,
      length: votes[0]!.values.length,
    } as const
    tallies.push(await averageInProcess(question, votes, maxWeight))
  }
  return tallies
}
