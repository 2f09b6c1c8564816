import { AudioController, BreakoutPlan } from '@sotto/client/testing'
import { MixEpoch } from '@sotto/sfu-mixer/testing'
import { expect, test } from 'vitest'
import { ModelCoverage } from '../model/model-coverage.ts'
import { playModelMeeting } from '../model/play-model-meeting.ts'
import { PLAINTEXT_SUITE } from '../simulation/plaintext-suite.ts'
import { patchForTest } from './helpers.ts'

/** Each SOTTO_SEED plays other meetings. A difference names the seed to give to the `meetings` benchmark. */
const FIRST_SEED = 10_000 + 100 * Number(process.env.SOTTO_SEED ?? 1)

async function firstDifference(count, cryptography, coverage = new ModelCoverage()) {
  for (let i = 0; i < count; i++) {
    const difference = await playModelMeeting(FIRST_SEED + i, coverage, cryptography)
    if (difference) return difference
  }
  return undefined
}

test('random meetings on the plaintext suite match the model', async () => {
  expect(await firstDifference(8, PLAINTEXT_SUITE)).toBeUndefined()
})

test('random meetings on the real cryptography match the model, and take the same course as on the plaintext suite @long', async () => {
  const [real, plaintext] = [new ModelCoverage(), new ModelCoverage()]
  expect(await firstDifference(2, undefined, real)).toBeUndefined()
  await firstDifference(2, PLAINTEXT_SUITE, plaintext)
  expect(real.figures).toEqual(plaintext.figures)
})

test('the checker catches a mixer that skips the mute masks', async () => {
  patchForTest(
    MixEpoch.prototype,
    'masksOf',
    (masksOf, seat) => masksOf(seat) && { ...masksOf(seat), live: undefined },
  )
  expect(await firstDifference(50, PLAINTEXT_SUITE)).toMatch(/"host mute is off" has not held/)
})

test('the checker catches a leader who puts people in the wrong room', async () => {
  patchForTest(BreakoutPlan.prototype, 'assign', (assign, member, room) => assign(member, Math.min(room, 1)))
  expect(await firstDifference(50, PLAINTEXT_SUITE)).toMatch(
    /"rooms allow it" has not held|hears \[|had a gap/,
  )
})

test('the checker catches clients that change key before the announced tick', async () => {
  patchForTest(AudioController.prototype, 'addKeys', (addKeys, keys, startsAt) =>
    addKeys(keys, startsAt && 0),
  )
  expect(await firstDifference(50, PLAINTEXT_SUITE)).toMatch(/had a gap/)
})
