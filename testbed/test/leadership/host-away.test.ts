import { expect, test } from 'vitest'
import { inviteFrom } from '../../simulation/simulation.ts'
import { endingOf, meetingWithCoHost, openRooms, plaintextSimulation, settle, takesOver } from '../helpers.ts'

test('while the host is away sound goes on and nobody joins, and their return leaves no gap', async () => {
  const sim = plaintextSimulation()
  const [ada, ben, cleo] = await sim.meeting(['Ada', 'Ben', 'Cleo'])
  const invite = inviteFrom(ada)
  const since = ben.heard.length
  ada.participant.leave()
  const dev = sim.guest('Dev', invite)
  await sim.run(11_500)
  expect(cleo.participant.view).toMatchObject({ phase: 'joined', hostAway: true })
  expect(dev.participant.view).toMatchObject({ phase: 'waiting', hostAway: true })

  sim.reload(ada, invite)
  await sim.run(4000)
  expect(await sim.listen()).toEqual({ Ada: 'Ben Cleo', Ben: 'Ada Cleo', Cleo: 'Ada Ben', Dev: '' })
  expect(ada.participant.view.host.waiting).toMatchObject([{ name: 'Dev' }])
  expect(cleo.participant.view.hostAway).toBe(false)
  const heard = ben.heard.slice(since)
  expect(heard.filter(({ voices }) => voices.includes('Cleo'))).toHaveLength(
    heard.at(-1).tick - heard[0].tick + 1,
  )
})

test('guests keep using the key in force while their host keeps reloading', async () => {
  const sim = plaintextSimulation()
  const [ada] = await sim.meeting(['Ada', 'Ben', 'Cleo'])
  const invite = inviteFrom(ada)
  for (const stayMs of [3000, 110, 110, 110]) {
    sim.reload(ada, invite)
    await sim.run(stayMs)
  }
  ada.participant.leave()
  await sim.run(1000)
  expect(await sim.listen()).toEqual({ Ada: '', Ben: 'Cleo', Cleo: 'Ben' })
})

test('with no co-host, rooms go on when the host’s tab closes, and the host can come back and recall everyone', async () => {
  const sim = plaintextSimulation()
  const [ada, ben, cleo] = await sim.meeting(['Ada', 'Ben', 'Cleo', 'Dev'])
  const invite = inviteFrom(ada)
  await openRooms(sim, ada, [ben, cleo])
  ada.participant.leave()
  await sim.run(3000)
  expect(await sim.listen()).toEqual({ Ada: '', Ben: 'Cleo', Cleo: 'Ben', Dev: '' })
  sim.reload(ada, invite)
  await takesOver(sim, ada)
  ada.participant.host.closeRooms()
  await settle(sim, ada)
  expect(await sim.listen()).toMatchObject({ Ada: 'Ben Cleo Dev', Ben: 'Ada Cleo Dev', Dev: 'Ada Ben Cleo' })
})

test('guests who come early wait for the host, also for a meeting that ended last week', async () => {
  const { sim, ada, ben, invite } = await meetingWithCoHost()
  ada.participant.host.setLocked(true)
  await openRooms(sim, ada, [ben])
  ada.participant.host.end()
  expect([await endingOf(sim, ada), await endingOf(sim, ben)]).toEqual(['ended', 'ended'])
  const cleo = sim.guest('Cleo', invite, { evenIfEnded: true })
  await sim.run(12_000)
  sim.restartServer()
  const dev = sim.guest('Dev', invite)
  await sim.run(2000)
  for (const { participant } of [cleo, dev])
    expect(participant.view).toMatchObject({ phase: 'waiting', early: true })

  sim.reload(ada, invite)
  await sim.until(() => ada.participant.view.host.waiting.length === 2)
  expect(ada.participant.view.host).toMatchObject({ locked: false, coHosts: [], rooms: { open: false } })
  expect(ada.participant.hostRecord.charter.coHosts).toEqual([])
})
