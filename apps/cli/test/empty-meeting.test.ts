import { expect, test } from 'vitest'
import { SimulatedCluster } from '../../../testbed/simulation/simulated-cluster.ts'
import { inviteFrom, Simulation } from '../../../testbed/simulation/simulation.ts'
import { plaintextSimulation } from '../../../testbed/test/helpers.ts'
import { watchForEmptyMeeting } from '../src/bot/watch-for-empty-meeting.ts'

const ALONE_MS = 20_000

/** Ada hosts Ben and two bots, of which one watches. */
async function meeting(sim = plaintextSimulation(), beforeBots = () => {}) {
  const [ada, ben] = await sim.meeting(['Ada', 'Ben'])
  ada.participant.host.setWaitingRoom(false)
  beforeBots()
  const [clerk] = ['Clerk', 'Reader'].map((name) => sim.guest(name, inviteFrom(ada), { bot: true }))
  await sim.until(() => clerk.participant.view.people.length === 4 && clerk.participant.view.sound === 'on')
  const { scheduler } = sim
  const watch = { alone: false }
  const clock = { now: () => scheduler.now, after: (ms, callback) => scheduler.after(ms, callback) }
  watchForEmptyMeeting(clock, clerk.participant, ALONE_MS, () => (watch.alone = true))
  return { sim, ada, ben, watch, timeUntilAlone: () => sim.until(() => watch.alone, 2 * ALONE_MS) }
}

test('a bot stays while a silent guest does, also with no host, and stops when only bots are left', async () => {
  const { sim, ada, ben, watch, timeUntilAlone } = await meeting()
  ben.talking = false
  ada.participant.leave()
  await sim.run(2 * ALONE_MS)
  expect(watch.alone).toBe(false)
  ben.participant.leave()
  expect(await timeUntilAlone()).toBeGreaterThanOrEqual(ALONE_MS - 1000)
})

test('with no host, a guest on another node of a cluster is company too', async () => {
  const sim = new Simulation()
  const cluster = new SimulatedCluster(sim, 2)
  const { ada, ben, watch, timeUntilAlone } = await meeting(sim, () => (cluster.entry = 1))
  expect([ben, sim.actors[2]].map((actor) => cluster.whereIs(actor))).toEqual([0, 1])
  ada.participant.leave()
  await sim.run(2 * ALONE_MS)
  expect(watch.alone).toBe(false)
  ben.participant.leave()
  await timeUntilAlone()
})

test('someone who comes back starts the time afresh', async () => {
  const { sim, ada, ben, watch } = await meeting()
  const invite = inviteFrom(ada)
  for (const { participant } of [ben, ada]) participant.leave()
  await sim.run(ALONE_MS - 5000)
  sim.reload(ada, invite)
  await sim.run(2 * ALONE_MS)
  expect(watch.alone).toBe(false)
})

test('time out of the meeting counts, as when its host never opens it again', async () => {
  const { sim, ada, timeUntilAlone } = await meeting()
  sim.killServer()
  ada.participant.leave()
  sim.startServer()
  expect(await timeUntilAlone()).toBeGreaterThanOrEqual(ALONE_MS - 1000)
})
