import { randomBytes } from '@noble/curves/utils.js'
import { SIMPLE_MAJORITY } from '@sotto/client'
import { loadAverageScheme, PollJobs, scalingOf } from '@sotto/client/testing'
import { loadThresholdCkks } from '@sotto/he-wasm/member/polls'
import { ballotLayout, decryptionShareLayout, decryptSlots, PUBLIC_KEY_LAYOUT } from '@sotto/he-wasm/polls'
import { expect, test } from 'vitest'
import { patchForTest } from '../helpers.ts'
import { begin, close, FIVE, meeting, watchPosts } from './helpers.ts'

const QUESTION = { kind: 'vector', text: 'Average', min: 0, max: 100, length: 2 }
const VOTES = [
  [10, 20],
  [30, 40],
  [80, 0],
].map((values) => ({ values, weight: 1 }))

/** Adds a constant to the ciphertext's c1. In NTT form that is the same constant in every place. */
function withChosenC1(body, slots, constant) {
  const layout = ballotLayout(slots)
  const term = layout.zeros().map((run, i) => (i >= 2 ? run.fill(constant) : run))
  return layout.write(layout.add(layout.read(body), term))
}

test('a party who chooses its own c1 learns the joint key, and with it still reads no vector', async () => {
  const [scheme, cipher] = [await loadAverageScheme(), await loadThresholdCkks()]
  const id = randomBytes(32)
  const roll = VOTES.map((_, i) => ({ member: i + 1, weight: 1 }))
  const notice = { question: QUESTION, rule: SIMPLE_MAJORITY, roll, trustees: roll, threshold: 3 }
  const keys = roll.map(() => scheme.createKeyShare(id))
  const terms = { notice, id, publicKeys: keys.map(({ publicKey }) => publicKey) }
  const scaling = scalingOf(notice)
  const layout = decryptionShareLayout(scaling.slots)
  const decrypt = (body, shares) => layout.read(layout.sum([body.subarray(0, layout.bytes), ...shares]))
  /** What someone who has every trustee's key share reads from one ciphertext. */
  const withKey = (body, scale = scaling) =>
    decryptSlots(
      decrypt(
        body,
        keys.map(({ keyShare }) => cipher.decryptionShare(keyShare, body, { ...scaling, floodBits: 0 })),
      ),
      scale,
    )

  // The total shifts by the constant times the joint key, whose coefficients are small whole numbers.
  const ballots = VOTES.map((vote, index) => scheme.createBallot(terms, index, vote, true))
  const total = scheme.addBallots(
    terms,
    ballots.map(({ body }) => body),
  )
  const [plain, probed] = [total, withChosenC1(total, scaling.slots, 2 ** 40)].map((body) => {
    const c0 = body.slice().fill(0, 0, layout.bytes)
    return decrypt(
      c0,
      keys.map(({ keyShare }) => cipher.decryptionShare(keyShare, body, { ...scaling, floodBits: 0 })),
    )
  })
  const leaked = decryptSlots(layout.add(probed, plain, -1), { scaleBits: 40 })
  expect(leaked.every((value) => Math.abs(value - Math.round(value)) < 1e-6 && Math.abs(value) <= 3.5)).toBe(
    true,
  )

  // So the cheat is given the whole key, and its own share of the masks. Without masks that would be enough.
  const unmasked = cipher.encrypt(
    { seed: id, publicKey: PUBLIC_KEY_LAYOUT.sum(terms.publicKeys) },
    [1, 0, 1, 0, 0.1, 0.2],
    scaling,
  )
  expect(withKey(unmasked).slice(4)).toEqual([expect.closeTo(0.1, 9), expect.closeTo(0.2, 9)])
  const [victim] = ballots
  const readWithSeedsOf = (trustees) => {
    const sums = keys.map(({ keyShare }, trustee) => ({
      trustee,
      body: scheme.addShares(
        terms,
        victim.body,
        trustees.includes(trustee) ? [victim.shares[trustee]] : [],
        keyShare,
      ).totals,
    }))
    return scheme.openTotals(terms, victim.body, sums, [0])?.averages
  }
  expect(readWithSeedsOf([0, 1, 2])).toEqual([expect.closeTo(10, 6), expect.closeTo(20, 6)])
  expect(readWithSeedsOf([1, 2])).toBeUndefined()
  expect(withKey(victim.body).slice(4)).not.toContainEqual(expect.closeTo(0.1, 6))
})

test('in a meeting an average is right, and there is none if a party chooses a c1 that spoils it', async () => {
  const [sim, actors] = await meeting(FIVE.slice(0, 3))
  await begin(sim, actors, VOTES, { question: QUESTION })
  expect(await close(sim, actors)).toMatchObject({
    tally: { averages: [expect.closeTo(40, 6), expect.closeTo(20, 6)] },
    crossChecked: false,
    record: undefined,
  })

  patchForTest(PollJobs.prototype, 'createBallot', async (create, terms, index, ...rest) => {
    const { body, boxes } = await create(terms, index, ...rest)
    const layout = ballotLayout(scalingOf(terms.notice).slots)
    const c1 = layout.read(body).map((run, i) => (i >= 2 && index === 2 ? run.reverse() : run))
    return { body: layout.write(c1), boxes }
  })
  await begin(sim, actors, VOTES, { question: QUESTION })
  expect((await close(sim, actors)).failure.reason).toBe('totals-disagree')
})

test('a party with no numbers casts no blank, so nothing is opened', async () => {
  const [sim, actors] = await meeting(FIVE.slice(0, 3))
  const { count } = watchPosts()
  await begin(sim, actors, VOTES.slice(0, 2), { question: QUESTION })
  expect((await close(sim, actors)).failure.message).toContain('every party')
  expect([count('ballot'), count('turnout')]).toEqual([2, 0])
})
