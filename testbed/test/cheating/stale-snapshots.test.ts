import { expect, test } from 'vitest'
import { inviteFrom } from '../../simulation/simulation.ts'
import { intercept, plaintextSimulation } from '../helpers.ts'

test('snapshots that are held back and released slowly do not delay the warning that the host is away', async () => {
  const sim = plaintextSimulation()
  const [, ben] = await sim.meeting(['Ada', 'Ben'])
  const held = []
  intercept(ben, { 'down snapshot': (snapshot) => (held.push(snapshot) > 10 ? [held.shift()] : []) })
  await sim.run(7000)
  expect(ben.participant.view.hostAway).toBe(false)
  let arrived = 0
  intercept(ben, { 'down snapshot': () => (++arrived % 18 === 1 ? held.splice(0, 1) : []) })
  expect(await sim.until(() => ben.participant.view.hostAway, 120_000)).toBeLessThan(7000)
})

test('a snapshot from before a sleep counts as old, though the monotonic clock stood still', async () => {
  const sim = plaintextSimulation()
  const [ada] = await sim.meeting(['Ada'])
  ada.participant.host.setWaitingRoom(false)
  let sleptMs = 0
  const ben = sim.guest('Ben', inviteFrom(ada), {}, undefined, { date: () => sim.date() + sleptMs })
  await sim.run(3000)
  intercept(ben, { 'down snapshot': () => [] })
  sleptMs = 12_000
  await sim.run(600)
  expect(ben.participant.view.hostAway).toBe(true)
})

test('a client from whom snapshots are withheld is told that it may have missed a removal', async () => {
  const sim = plaintextSimulation()
  const [, ben] = await sim.meeting(['Ada', 'Ben'])
  intercept(ben, { 'down snapshot': () => [] })
  expect(await sim.until(() => ben.participant.view.hostAway)).toBeLessThan(11_000)
})
