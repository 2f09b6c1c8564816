import { demandOf } from '@sotto/he-wasm'
import { DEFAULT_SETTINGS } from '@sotto/protocol'
import { expect, test } from 'vitest'
import { inviteFrom, memberOf } from '../simulation/simulation.ts'
import { endingOf, gapsIn, plaintextSimulation } from './helpers.ts'

/** A server with one CPU core that can carry just this many people, with no breakout rooms. */
function serverFor(people) {
  const { mixing, media, main } = demandOf({
    settings: { ...DEFAULT_SETTINGS, sampleRate: 8000 },
    roomSlots: 1,
    people,
  })
  const machine = { cores: 1, mixingThreads: 1, mediaWorkers: 1, share: 1.01 * (mixing + media + main) }
  return plaintextSimulation({ machine })
}

test('a full server refuses newcomers and new meetings with the reason, until someone leaves', async () => {
  const sim = serverFor(4)
  const [ada, ben] = await sim.meeting(['Ada', 'Ben'])
  const since = ben.heard.length
  ada.participant.host.setWaitingRoom(false)
  const rush = ['Cleo', 'Dev', 'Eve', 'Flo'].map((name) => sim.guest(name, inviteFrom(ada)))
  await sim.until(() => rush.every(({ participant: { view } }) => view.ending ?? view.sound === 'on'))
  const refused = rush.filter(({ participant }) => participant.view.ending)
  expect(refused.map(({ participant }) => participant.view.ending.reason)).toEqual(['busy', 'busy'])
  expect(refused[0].participant.view.ending.message).toContain('too busy')
  expect(await endingOf(sim, sim.host('Gil'))).toBe('busy')
  expect(gapsIn(ben, 'Ada', since)).toBe(0)

  ben.participant.leave()
  await sim.run(500)
  const { participant } = sim.guest('Hal', inviteFrom(ada))
  await sim.until(() => participant.view.sound === 'on')
  expect(sim.hub.stats.refusedForLoad).toBe(3)
})

test('measured load counts against capacity too, beside the planned load', async () => {
  const sim = serverFor(100)
  const [ada] = await sim.meeting(['Ada', 'Ben'])
  ada.participant.host.setWaitingRoom(false)
  sim.hub.load.recordUsage({ mixing: 1, media: 0, main: 0 })
  expect(await endingOf(sim, sim.guest('Cleo', inviteFrom(ada)))).toBe('busy')
  sim.hub.load.recordUsage({ mixing: 0, media: 0, main: 0 })
  const { participant } = sim.guest('Dev', inviteFrom(ada))
  await sim.until(() => participant.view.sound === 'on')
})

test('rooms that the server could not carry stay closed, and the host is told', async () => {
  const sim = serverFor(3)
  const [ada, ben] = await sim.meeting(['Ada', 'Ben', 'Cleo'])
  const { host } = ada.participant
  host.move(memberOf(ben), host.addRoom())
  host.openRooms()
  await sim.until(() => JSON.stringify(host.view).includes('the server can take'))
  expect(sim.hub.stats.masksRefused.capacity).toBeGreaterThan(0)
  expect((await sim.listen()).Cleo).toContain('Ada')
})
