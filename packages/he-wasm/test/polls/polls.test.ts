import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { loadThresholdCkks } from '../../src/member/polls/index.ts'
import {
  ballotLayout,
  decryptionShareLayout,
  decryptSlots,
  PUBLIC_KEY_LAYOUT,
  scalingFor,
  totalNoiseOf,
} from '../../src/params/polls/index.ts'

const cipher = await loadThresholdCkks()
const rms = (values) => Math.sqrt(values.reduce((sum, value) => sum + value ** 2, 0) / values.length)

function jointKey(count) {
  const seed = crypto.getRandomValues(new Uint8Array(32))
  const deals = Array.from({ length: count }, () => cipher.generateKeyShare(seed))
  const publicKey = PUBLIC_KEY_LAYOUT.sum(deals.map((deal) => deal.publicKey))
  return { key: { seed, publicKey }, shares: deals.map(({ keyShare }) => keyShare) }
}

const partialsOf = (shares, total, scaling) =>
  shares.map((share) => cipher.decryptionShare(share, total, scaling))

function decryptTotal(total, partials, scaling) {
  const layout = decryptionShareLayout(scaling.slots)
  return decryptSlots(layout.read(layout.sum([total.subarray(0, layout.bytes), ...partials])), scaling)
}

test('sums of any weights open exactly', async () => {
  const { key, shares } = jointKey(8)
  const ballots = fc.array(fc.array(fc.nat(2e8), { minLength: 20, maxLength: 20 }), {
    minLength: 3,
    maxLength: 5,
  })
  // The flooding of the largest poll.
  const scaling = scalingFor({ slots: 20, bound: 1e9, ballots: 512, shares: 8 })
  expect(scaling.tolerance).toBeLessThan(0.5)
  await fc.assert(
    fc.property(ballots, (all) => {
      const total = ballotLayout(20).sum(all.map((values) => cipher.encrypt(key, values, scaling)))
      const sums = decryptTotal(total, partialsOf(shares, total, scaling), scaling)
      expect(sums.map((sum) => Math.round(sum) + 0)).toEqual(
        all[0].map((_, i) => all.reduce((sum, values) => sum + values[i], 0)),
      )
    }),
    { numRuns: 8 },
  )
})

test.each([3, 8])('with %i shares, the flooding is 2^40 times the total’s noise as measured', (count) => {
  const { key, shares } = jointKey(count)
  const [slots, ballots] = [1024, 12]
  const scaling = { ...scalingFor({ slots, bound: 1, ballots, shares: count }), scaleBits: 0 }
  const total = ballotLayout(slots).sum(
    Array.from({ length: ballots }, () => cipher.encrypt(key, [], scaling)),
  )
  const bare = partialsOf(shares, total, { ...scaling, floodBits: 0 })
  const noise = rms(decryptTotal(total, bare, scaling))
  const flood = rms(decryptTotal(total, bare.with(0, partialsOf([shares[0]], total, scaling)[0]), scaling))
  expect(noise / totalNoiseOf(ballots, count)).toBeCloseTo(1, 0)
  expect(Math.log2(flood / noise)).toBeGreaterThanOrEqual(40)
})

test('a partial decryption depends on its share and the total alone', () => {
  const { key, shares } = jointKey(3)
  const scaling = scalingFor({ slots: 20, bound: 3, ballots: 3, shares: 3 })
  const total = cipher.encrypt(key, [1], scaling)
  expect(partialsOf(shares.slice(1), total, scaling)).toEqual(partialsOf(shares, total, scaling).slice(1))
  const otherC0 = total.with(0, total[0] ^ 1)
  expect(partialsOf(shares, otherC0, scaling)[0]).not.toEqual(partialsOf(shares, total, scaling)[0])
})

test('what is out of range, or of another length, cannot be read', () => {
  const { key } = jointKey(3)
  const layout = ballotLayout(20)
  for (const bytes of [new Uint8Array(layout.bytes).fill(0xff), new Uint8Array(layout.bytes + 1)])
    expect(layout.read(bytes)).toBeUndefined()
  expect(PUBLIC_KEY_LAYOUT.read(key.publicKey.with(-1, 0xff))).toBeUndefined()
})
