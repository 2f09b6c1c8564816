// Every kind of ballot is a list of bits. This says what they mean, what must be proved about them, and how
// they are added into counters.
import type { PollNotice, Question } from '@sotto/protocol'
import { stepCount, stepOf, stepsTo, sumOfSteps } from '../count/steps.ts'
import { optionsOf, type Tally, type Vote } from '../count/vote.ts'
import { ballotsByVoter } from '../notice.ts'

/** Whether this person voted on any of their ballots, and whether this one is not blank. The answer follows. */
const [HAS_VOTED, NOT_BLANK, FIRST_ANSWER] = [0, 1, 2]
/** No counter exceeds the roll's weight, which is below 2^30, so eight of them fit in one scalar. */
const COUNTER_BITS = 30n
const COUNTERS_PER_SECRET = 8

/** A sum of bits, each times its factor. */
export type Sum = (readonly [bit: number, factor: bigint])[]
/** Says that a sum of bits has this value. */
export interface Claim {
  sum: Sum
  value: bigint
}

/** 1, 2, 4 and so on, with the last reduced so that together they make exactly `steps`. */
function placeValues(steps: bigint): bigint[] {
  const lower = Array.from({ length: steps.toString(2).length - 1 }, (_, i) => 1n << BigInt(i))
  return [...lower, steps - ((1n << BigInt(lower.length)) - 1n)]
}

const answerLength = (question: Question): number =>
  question.kind === 'number' ? placeValues(stepCount(question)).length : optionsOf(question)!.length

export const bitCount = (question: Question): number => FIRST_ANSWER + answerLength(question)

export function bitsOf(question: Question, vote: Vote | undefined, hasVoted: boolean): bigint[] {
  const flags = [BigInt(hasVoted), BigInt(vote !== undefined)]
  if (question.kind !== 'number')
    return [...flags, ...optionsOf(question)!.map((_, option) => BigInt([vote].flat().includes(option)))]
  const most = stepCount(question)
  const { nearest } = stepsTo(question, (vote as number | undefined) ?? question.min)
  const steps = nearest > most ? most : nearest
  const places = placeValues(most)
  const top = BigInt(steps >> BigInt(places.length - 1) > 0n)
  const rest = steps - top * places.at(-1)!
  return [...flags, ...places.slice(0, -1).map((_, i) => (rest >> BigInt(i)) & 1n), top]
}

/** For each proof, the claims of which one is true. Each bit is 0 or 1, and the answer fits the question. */
export function claimsOf(question: Question): Claim[][] {
  const bits = [...Array(bitCount(question)).keys()]
  const is = (bit: number, value: bigint): Claim => ({ sum: [[bit, 1n]], value })
  /** The answer has this many bits set if the ballot is not blank, and none if it is. */
  const chooses = (count: number): Claim => ({
    sum: [...bits.slice(FIRST_ANSWER).map((bit) => [bit, 1n] as const), [NOT_BLANK, BigInt(-count)]],
    value: 0n,
  })
  const answer =
    question.kind === 'number'
      ? [chooses(0), is(NOT_BLANK, 1n)]
      : question.kind === 'election'
        ? Array.from({ length: question.seats + 1 }, (_, count) => chooses(count))
        : [chooses(1)]
  return [...bits.map((bit) => [is(bit, 0n), is(bit, 1n)]), answer]
}

/** A number's steps have one counter, which comes last in its scalar and so has room to grow. */
const counterCount = (question: Question): number =>
  2 + (question.kind === 'number' ? 1 : answerLength(question))

export const secretCount = (question: Question): number =>
  1 + Math.ceil(counterCount(question) / COUNTERS_PER_SECRET)

/**
 * What a ballot shares among the trustees. The first secret counts the people who voted. Of a proxy holder's
 * ballots only the first adds to it, and speaks for them all. The others hold the counters: ballots that are not blank, their weight, and the weighted answer.
 */
export function secretsOf(notice: PollNotice, index: number): Sum[] {
  const { question, roll } = notice
  const weight = BigInt(roll[index]!.weight)
  const own = ballotsByVoter(notice).get(roll[index]!.member)!
  const answers: Sum[] =
    question.kind === 'number'
      ? [placeValues(stepCount(question)).map((place, i) => [FIRST_ANSWER + i, weight * place])]
      : optionsOf(question)!.map((_, i) => [[FIRST_ANSWER + i, weight]])
  const counters: Sum[] = [[[NOT_BLANK, 1n]], [[NOT_BLANK, weight]], ...answers]
  const packed = Array.from({ length: secretCount(question) - 1 }, (_, secret): Sum =>
    counters
      .slice(secret * COUNTERS_PER_SECRET, (secret + 1) * COUNTERS_PER_SECRET)
      .flatMap((sum, place) =>
        sum.map(([bit, factor]) => [bit, factor << (COUNTER_BITS * BigInt(place))] as const),
      ),
  )
  return [[[own.length > 1 ? HAS_VOTED : NOT_BLANK, BigInt(own[0] === index)]], ...packed]
}

/** `totals` are the sums of every secret but the first. */
export function tallyOfTotals(question: Question, totals: readonly bigint[], ballots: number): Tally {
  const from = (counter: number): bigint =>
    totals[Math.floor(counter / COUNTERS_PER_SECRET)]! >>
    (COUNTER_BITS * BigInt(counter % COUNTERS_PER_SECRET))
  const at = (counter: number): number => Number(BigInt.asUintN(Number(COUNTER_BITS), from(counter)))
  const counted = { ballots, voted: at(0), weight: at(1) }
  if (question.kind !== 'number') return { ...counted, counts: optionsOf(question)!.map((_, i) => at(2 + i)) }
  if (counted.weight === 0) return counted
  const { sum, average } = sumOfSteps(question, from(2), counted.weight)
  return {
    ...counted,
    averages: [average],
    precision: question.step === undefined ? stepOf(question) : 0,
    sum,
  }
}
