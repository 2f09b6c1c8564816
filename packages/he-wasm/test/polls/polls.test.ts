import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { loadThresholdCkks } from '../../src/member/polls/index.ts'
import {
  ballotLayout,
  isKeyShare,
  decryptTotal,
  PUBLIC_KEY_LAYOUT,
  scalingFor,
  assignShares,
  totalNoiseOf,
} from '../../src/params/polls/index.ts'

const cipher = await loadThresholdCkks()
const rms = (values) => Math.sqrt(values.reduce((sum, value) => sum + value ** 2, 0) / values.length)

function jointKey(count) {
  const seed = crypto.getRandomValues(new Uint8Array(32))
  const deals = [cipher.generateKeyShares(seed, 1), cipher.generateKeyShares(seed, count - 1)]
  const publicKey = PUBLIC_KEY_LAYOUT.sum(deals.map((deal) => deal.publicKey))
  return { key: { seed, publicKey }, shares: deals.flatMap(({ shares }) => shares) }
}

test('any t trustees hold every share, and any t − 1 lack one', () => {
  for (let trustees = 3; trustees <= 8; trustees++) {
    for (let threshold = 2; threshold <= trustees; threshold++) {
      const shares = assignShares(trustees, threshold)
      expect(shares.length).toBeLessThanOrEqual(70)
      expect(shares.every(({ dealer, holders }) => holders.includes(dealer))).toBe(true)
      for (let group = 0; group < 2 ** trustees; group++) {
        const size = group.toString(2).replaceAll('0', '').length
        const lacking = shares.filter(({ holders }) => !holders.some((holder) => (group >> holder) & 1))
        expect(lacking.length > 0).toBe(size < threshold)
      }
    }
  }
})

test('sums of any weights open exactly', async () => {
  const { key, shares } = jointKey(10)
  const ballots = fc.array(fc.array(fc.nat(2e8), { minLength: 20, maxLength: 20 }), {
    minLength: 3,
    maxLength: 5,
  })
  // The flooding of the largest poll.
  const scaling = scalingFor({ slots: 20, bound: 1e9, ballots: 512, shares: 70 })
  expect(scaling.tolerance).toBeLessThan(0.5)
  await fc.assert(
    fc.property(ballots, (all) => {
      const total = ballotLayout(20).sum(all.map((values) => cipher.encrypt(key, values, scaling)))
      const sums = decryptTotal(total, cipher.decryptionShares(shares, total, scaling), scaling)
      expect(sums.map((sum) => Math.round(sum) + 0)).toEqual(
        all[0].map((_, i) => all.reduce((sum, values) => sum + values[i], 0)),
      )
    }),
    { numRuns: 8 },
  )
})

test.each([3, 70])('with %i shares, the flooding is 2^40 times the total’s noise as measured', (count) => {
  const { key, shares } = jointKey(count)
  const [slots, ballots] = [1024, 12]
  const scaling = { ...scalingFor({ slots, bound: 1, ballots, shares: count }), scaleBits: 0 }
  const total = ballotLayout(slots).sum(
    Array.from({ length: ballots }, () => cipher.encrypt(key, [], scaling)),
  )
  const bare = cipher.decryptionShares(shares, total, { ...scaling, floodBits: 0 })
  const noise = rms(decryptTotal(total, bare, scaling))
  const flood = rms(
    decryptTotal(total, bare.with(0, cipher.decryptionShares([shares[0]], total, scaling)[0]), scaling),
  )
  expect(noise / totalNoiseOf(ballots, count)).toBeCloseTo(1, 0)
  expect(Math.log2(flood / noise)).toBeGreaterThanOrEqual(40)
})

test('a partial decryption depends on its share and the total alone', () => {
  const { key, shares } = jointKey(3)
  const scaling = scalingFor({ slots: 20, bound: 3, ballots: 3, shares: 3 })
  const total = cipher.encrypt(key, [1], scaling)
  expect(cipher.decryptionShares(shares.slice(1), total, scaling)).toEqual(
    cipher.decryptionShares(shares, total, scaling).slice(1),
  )
  const otherC0 = total.with(0, total[0] ^ 1)
  expect(cipher.decryptionShares(shares, otherC0, scaling)[0]).not.toEqual(
    cipher.decryptionShares(shares, total, scaling)[0],
  )
})

test('what is out of range, or of another length, cannot be read', () => {
  const { key, shares } = jointKey(3)
  const layout = ballotLayout(20)
  for (const bytes of [new Uint8Array(layout.bytes).fill(0xff), new Uint8Array(layout.bytes + 1)])
    expect(layout.read(bytes)).toBeUndefined()
  expect(PUBLIC_KEY_LAYOUT.read(key.publicKey.with(-1, 0xff))).toBeUndefined()
  expect([shares[0], shares[0].with(9, 0x0c), shares[0].slice(1)].map(isKeyShare)).toEqual([
    true,
    false,
    false,
  ])
})
