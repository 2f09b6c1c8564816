import { PROTOCOL_VERSION } from '@sotto/protocol'
import { expect, test } from 'vitest'
import { inviteFrom } from '../simulation/simulation.ts'
import { endingOf, plaintextSimulation } from './helpers.ts'

test('a client of another version is told so', async () => {
  const sim = plaintextSimulation()
  const [ada] = await sim.meeting(['Ada'])
  const ben = sim.guest('Ben', inviteFrom(ada))
  ben.network.tamper = ({ direction, bytes }) => [direction === 'up' ? bytes.with(0, 1) : bytes]
  await sim.run(200)
  expect(ben.participant.view.ending.message).toMatch(/another version/)
})

test.each([
  [PROTOCOL_VERSION + 1, 'update Sotto on this side'],
  [PROTOCOL_VERSION - 1, 'Ask its operator to update'],
])('a client that meets a server of version %i says which side to update', async (version, advice) => {
  const sim = plaintextSimulation()
  const [ada, ben] = await sim.meeting(['Ada', 'Ben'])
  ben.network.tamper = ({ bytes }) => [bytes.with(0, version)]
  sim.reload(ben, inviteFrom(ada))
  expect(await endingOf(sim, ben)).toBe('version')
  expect(ben.participant.view.ending.message).toContain(advice)
})
