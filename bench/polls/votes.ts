// Each voter's weight and vote follow from their number, so the benchmark knows the true result.
import type { Tally, Vote } from '@sotto/client'
import type { Question } from '@sotto/protocol'

export const RANGE = { min: 0, max: 100_000 }
const CANDIDATES = 32

/** The election is the largest that there can be, and the number is in cents. */
export const QUESTIONS = {
  choice: { kind: 'choice', text: 'Which?', options: ['North', 'South', 'East', 'West', 'Stay'] },
  motion: { kind: 'motion', text: 'Agreed?' },
  number: { kind: 'number', text: 'How much?', ...RANGE, step: 0.01 },
  election: {
    kind: 'election',
    text: 'Who?',
    options: Array.from({ length: CANDIDATES }, (_, i) => `Candidate ${i}`),
    seats: 5,
  },
} satisfies Record<string, Question>

export const weightOf = (voter: number): number => 1 + ((voter * 7919) % 50_000)

/** One in ten does not vote. */
export function voteOf(kind: Question['kind'], voter: number): Vote | undefined {
  if (voter % 10 === 9) return undefined
  if (kind === 'number') return ((voter * 3_141_593) % 10_000_000) / 100
  if (kind === 'election') return [0, 7, 19].map((offset) => (voter * voter + offset) % CANDIDATES)
  return (voter * voter) % (kind === 'motion' ? 3 : QUESTIONS.choice.options.length)
}

/** Compares every party's tally with plain arithmetic. */
export function errorsOf(
  outcomes: { kind: Question['kind']; tallies: Tally[] }[],
  voters: number[],
): { maxError: number; countsExact: boolean } {
  const weighed = (of: (voter: number) => number): number =>
    voters.reduce((sum, voter) => sum + weightOf(voter) * of(voter), 0)
  const cents = weighed((voter) => Math.round(100 * Number(voteOf('number', voter) ?? 0)))
  const average = cents / (100 * weighed((voter) => Number(voteOf('number', voter) !== undefined)))
  const tallies = outcomes.flatMap(({ kind, tallies: own }) => own.map((tally) => ({ kind, ...tally })))
  return {
    maxError: Math.max(
      ...tallies.flatMap(({ averages = [] }) => averages.map((one) => Math.abs(one - average))),
    ),
    countsExact: tallies.every(
      ({ kind, counts = [], ballots }) =>
        ballots === voters.length &&
        counts.every(
          (count, option) =>
            count === weighed((voter) => Number([voteOf(kind, voter)].flat().includes(option))),
        ),
    ),
  }
}
