import { expect, test } from 'vitest'
import { inviteFrom } from '../simulation/simulation.ts'
import { gapsIn, openRooms, plaintextSimulation } from './helpers.ts'

const AT_ONCE = 20

test('through 2,000 joins, moves and departures, those who stay hear each other without a gap @long', async () => {
  const sim = plaintextSimulation({ recordTraffic: false })
  const [ada, ben] = await sim.meeting(['Ada', 'Ben'])
  const { host } = ada.participant
  host.setWaitingRoom(false)
  await openRooms(sim, ada, [])
  const since = [ada.heard.length, ben.heard.length]
  // The visitors need no audio, which would take most of the test's time.
  const voiceless = { openPipeline: () => ({ toSender() {}, toReceiver() {}, close() {} }) }
  const visitorsSeen = () => ada.participant.view.people.slice(2)
  const numbers = new Set()

  for (let changes = 0; changes < 2000; changes += 3 * AT_ONCE) {
    const visitors = Array.from({ length: AT_ONCE }, () =>
      sim.guest('Visitor', inviteFrom(ada), {}, undefined, voiceless),
    )
    await sim.until(() => visitorsSeen().length === AT_ONCE)
    for (const { member } of visitorsSeen()) {
      numbers.add(member)
      host.move(member, 1)
    }
    await sim.until(() => visitorsSeen().every(({ room }) => room === 1))
    for (const { participant } of visitors) participant.leave()
    sim.actors.length = 2
    await sim.until(() => visitorsSeen().length === 0)
  }
  await sim.run(500)
  expect(3 * numbers.size).toBeGreaterThanOrEqual(2000)
  expect([gapsIn(ada, 'Ben', since[0]), gapsIn(ben, 'Ada', since[1])]).toEqual([0, 0])
})
