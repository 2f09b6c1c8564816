import { explainVerdict, sharesOf, SIMPLE_MAJORITY, usualStep, verifyRecord } from '@sotto/client'
import { verdictOf } from '@sotto/client/testing'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { begin, close, FIVE, meeting, MOTION, pollOf } from './helpers.ts'

const sum = (values) => values.reduce((total, value) => total + value, 0)
const names = (length) => Array.from({ length }, (_, i) => `Option ${i}`)
const between = (min, max) => fc.integer({ min, max })

const rules = fc.record({
  fraction: fc.oneof(
    fc.constantFrom([1, 2], [2, 3], [3, 4], [1, 1]),
    between(1, 9).chain((whole) => fc.tuple(between(1, whole), fc.constant(whole))),
  ),
  of: fc.constantFrom('cast', 'present', 'roll'),
  abstentions: fc.boolean(),
  quorum: fc.oneof(fc.constant(0), between(1, 14)),
  absent: between(0, 4),
})

/** Each kind's question, and the votes that it allows. */
const KINDS = {
  motion: fc.constant({ question: MOTION, vote: between(0, 2) }),
  choice: between(2, 16).map((count) => ({
    question: { kind: 'choice', text: 'Which?', options: names(count) },
    vote: between(0, count - 1),
  })),
  election: fc.oneof(between(2, 5), fc.constant(32)).chain((count) =>
    between(1, count).map((seats) => ({
      question: { kind: 'election', text: 'Who?', options: names(count), seats },
      vote: fc.subarray([...Array(count).keys()], { maxLength: seats }),
    })),
  ),
  // In hundredths, so that the expected average needs only whole numbers.
  number: fc
    .tuple(between(-10_000, 10_000), fc.constantFrom(1, 10, 25, 300), between(1, 5000))
    .map(([min, step, steps]) => ({
      question: {
        kind: 'number',
        text: 'How much?',
        min: min / 100,
        max: (min + step * steps) / 100,
        step: step / 100,
      },
      vote: between(0, steps).map((count) => (min + step * count) / 100),
    })),
}

/** By the words of the rule, with no arithmetic in common with the product's. */
function expectedVerdict(question, rule, counts, cast, present, roll) {
  if (present < rule.quorum) return { outcome: 'no-quorum' }
  if (question.kind === 'election') {
    const having = (test) =>
      [...counts.keys()].filter(
        (one) =>
          counts[one] > 0 &&
          test(
            counts.filter((other) => other > counts[one]).length,
            counts.filter((other) => other >= counts[one]).length,
          ),
      )
    return {
      elected: having((_, atLeast) => atLeast <= question.seats),
      tied: having((above, atLeast) => above < question.seats && atLeast > question.seats),
    }
  }
  if (question.kind !== 'motion') return {}
  const [yes, , abstained] = counts
  const base = { cast, present, roll: roll + rule.absent }[rule.of] - (rule.abstentions ? 0 : abstained)
  const [part, whole] = rule.fraction
  const carried = yes > 0 && (part / whole === 0.5 ? 2 * yes > base : yes * whole >= base * part)
  return { outcome: carried ? 'carried' : 'not-carried' }
}

const decision = ({ outcome, elected, tied }) => ({
  outcome,
  elected: elected?.toSorted((a, b) => a - b),
  tied: tied?.toSorted((a, b) => a - b),
})

test.each([
  ['motion', false],
  ['choice', false],
  ['election', false],
  ['number', false],
  ['motion', true],
  ['choice', true],
])(
  'the tally and the verdict of a %s are those of plain arithmetic (show of hands: %s)',
  async (kind, showOfHands) => {
    const [sim, actors] = await meeting(FIVE.slice(0, 3))
    const polls = KINDS[kind].chain(({ question, vote }) => {
      const weight = fc.oneof(between(1, 4), between(1, 200_000_000))
      const proxy = fc.record({
        holder: between(1, 3),
        weight,
        vote: fc.option(vote, { nil: undefined, freq: 2 }),
      })
      return fc.record({
        question: fc.constant(question),
        rule: rules,
        own: fc.array(fc.record({ weight, vote }), { minLength: 3, maxLength: 3 }),
        proxies: fc.array(proxy, { maxLength: 2 }),
      })
    })
    const holds = async ({ question, rule, own, proxies }) => {
      const weights = new Map(own.map(({ weight }, i) => [i + 1, weight]))
      const named = proxies.map((proxy, i) => ({ ...proxy, name: `Proxy ${i}` }))
      const ballots = [...own, ...proxies]
      await begin(sim, actors, [], { question, rule, showOfHands, weights, proxies: named })
      for (const actor of actors)
        for (const [i, { index }] of pollOf(actor).mine.ballots.entries())
          actor.participant.vote(ballots[index].vote, i)
      const { tally, verdict, record } = await close(sim, actors)

      const cast = ballots.filter(({ vote }) => vote !== undefined)
      const weightOf = (some) => sum(some.map(({ weight }) => weight))
      const counts = (question.options ?? ['Yes', 'No', 'Abstain']).map((_, option) =>
        weightOf(cast.filter(({ vote }) => [vote].flat().includes(option))),
      )
      const hundredths = sum(cast.map(({ vote, weight }) => Math.round(100 * vote) * weight))
      const answer =
        kind === 'number'
          ? { averages: [hundredths / (100 * weightOf(cast))], precision: 0, sum: hundredths / 100 }
          : { counts }
      expect(tally).toEqual({
        ballots: ballots.length,
        voted: cast.length,
        weight: weightOf(cast),
        ...answer,
      })
      expect(decision(verdict)).toEqual(
        decision(
          expectedVerdict(question, rule, counts, weightOf(cast), weightOf(ballots), weightOf(ballots)),
        ),
      )
      expect(await verifyRecord(record)).toMatchObject({ tally, verdict })
    }
    await fc.assert(fc.asyncProperty(polls, holds), { numRuns: showOfHands ? 12 : 3, endOnFailure: true })
  },
)

test('every rule gives the verdict of plain arithmetic, at and around its threshold', async () => {
  const tallies = fc.record({
    counts: fc.array(between(0, 6), { minLength: 3, maxLength: 3 }),
    blank: between(0, 3),
    away: between(0, 3),
  })
  const questions = fc.oneof(
    fc.constant(MOTION),
    between(1, 3).map((seats) => ({ kind: 'election', text: 'Who?', options: names(3), seats })),
  )
  await fc.assert(
    fc.property(questions, rules, tallies, (question, rule, { counts, blank, away }) => {
      const [cast, present, roll] = [sum(counts), sum(counts) + blank, sum(counts) + blank + away]
      const verdict = verdictOf({ question, rule }, { weight: cast, counts }, { present, roll })
      expect(decision(verdict)).toEqual(
        decision(expectedVerdict(question, rule, counts, cast, present, roll)),
      )
    }),
    { numRuns: 3000 },
  )
})

function decided(counts, rule = {}) {
  const poll = {
    question: MOTION,
    rule: { ...SIMPLE_MAJORITY, ...rule },
    tally: { weight: sum(counts), counts },
  }
  return { ...poll, verdict: verdictOf(poll, poll.tally, { present: sum(counts), roll: sum(counts) }) }
}

test('a percentage names its base, and has the digits to tell a majority from a tie', () => {
  const percents = (poll) => {
    const { shares, decimals } = sharesOf(poll)
    return shares.map((share) => share && (100 * share).toFixed(decimals))
  }
  expect(percents(decided([5001, 5000, 7]))).toEqual(['50.005', '49.995', undefined])
  expect(percents(decided([6666, 3334, 0], { fraction: [2, 3] }))).toEqual(['66.66', '33.34', undefined])
  expect(percents(decided([2, 0, 1], { abstentions: true }))).toEqual(['66.7', 0, '33.3'])
  expect(sharesOf(decided([2, 0, 1])).caption).toBe(
    'Percentages are of the 2 votes cast, not counting abstentions.',
  )
  expect(
    explainVerdict(decided([30, 45, 5], { fraction: [2, 3], of: 'present', abstentions: true, quorum: 50 })),
  ).toBe(
    'Yes has 30 of the 80 votes of those present, counting abstentions. It needs at least two thirds, which is 54. 80 were present, and the quorum is 50.',
  )
})

test('the usual step reaches both ends of a range, and allows whole numbers', () => {
  const ranges = [
    [0, 10],
    [1, 5],
    [0, 100],
    [0, 100_000],
    [-0.005, 2],
    [0, 0.5],
  ]
  expect(ranges.map(([min, max]) => usualStep(min, max))).toEqual([0.1, 0.01, 1, 1, 0.001, 0.001])
})
