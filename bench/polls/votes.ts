// Each voter's weight and vote follow from their number, so the benchmark knows the true result.
import type { Vote } from '@sotto/client'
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
