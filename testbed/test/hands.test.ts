import { expect, test } from 'vitest'
import { inviteFrom, memberOf } from '../simulation/simulation.ts'
import { openRooms, plaintextSimulation } from './helpers.ts'

test('a raised hand and a request for help stay until their owner or the host clears them', async () => {
  const sim = plaintextSimulation()
  const [ada, ben] = await sim.meeting(['Ada', 'Ben'])
  await openRooms(sim, ada, [ben])
  const seen = async () => {
    await sim.run(1500)
    return [ada, ben]
      .map(({ participant }) => participant.view.people.find(({ name }) => name === 'Ben'))
      .map(({ hand, help }) => [hand, help])
  }
  ben.participant.raiseHand()
  ben.participant.askForHelp()
  expect(await seen()).toEqual([
    [true, true],
    [true, true],
  ])
  sim.reload(ada, inviteFrom(ada))
  expect(await seen()).toEqual([
    [true, true],
    [true, true],
  ])
  ada.participant.host.lowerHand(memberOf(ben))
  expect(await seen()).toEqual([
    [false, true],
    [false, true],
  ])
  ben.participant.raiseHand()
  ada.participant.host.visit(1)
  expect(await seen()).toEqual([
    [true, false],
    [true, false],
  ])
  ben.participant.raiseHand(false)
  expect(await seen()).toEqual([
    [false, false],
    [false, false],
  ])
})
