import { expect, test } from 'vitest'
import { memberOf, voicesSince } from '../../simulation/simulation.ts'
import { meetingLedByCoHost, meetingWithCoHost, openRooms, settle, takesOver } from '../helpers.ts'

test('a room that was adopted from a handover does not put someone into a room of a later plan', async () => {
  const { sim, ada, ben, cleo, dev, eli, invite } = await meetingLedByCoHost('Cleo', 'Dev', 'Eli')
  await openRooms(sim, ben, [dev])
  ben.participant.leave()
  dev.participant.leave()
  sim.reload(ada, invite)
  await sim.run(15_000)
  const { host } = ada.participant
  host.closeRooms()
  await settle(sim, ada)
  await sim.run(35_000)
  host.renameRoom(1, 'Other side')
  for (const one of [cleo, eli]) host.move(memberOf(one), 1)
  host.openRooms()
  await settle(sim, ada)
  const since = sim.scheduler.now
  sim.reload(dev, invite)
  await sim.run(6000)
  expect(voicesSince(dev, since)).toEqual(['Ada'])
})

test('someone who was away loses their room if a co-host has since opened another plan', async () => {
  const { sim, ada, ben, cleo, dev, eli, invite } = await meetingWithCoHost('Cleo', 'Dev', 'Eli')
  await openRooms(sim, ada, [dev])
  dev.participant.leave()
  ada.participant.leave()
  await takesOver(sim, ben)
  const { host } = ben.participant
  host.closeRooms()
  await settle(sim, ben)
  for (const one of [cleo, eli]) host.move(memberOf(one), 1)
  host.openRooms()
  await settle(sim, ben)
  ben.participant.leave()
  sim.reload(ada, invite)
  await sim.run(15_000)
  const since = sim.scheduler.now
  sim.reload(dev, invite)
  await sim.run(6000)
  expect(voicesSince(dev, since)).toEqual(['Ada'])
})

test('those who were away keep their rooms if the co-host moved nobody', async () => {
  const { sim, ada, ben, cleo, dev, invite } = await meetingWithCoHost('Cleo', 'Dev')
  await openRooms(sim, ada, [ada, dev])
  for (const { participant } of [dev, ada]) participant.leave()
  await takesOver(sim, ben)
  ben.participant.leave()
  sim.reload(ada, invite)
  await sim.run(15_000)
  sim.reload(dev, invite)
  await sim.run(6000)
  expect([ada, cleo, dev].map(({ participant }) => participant.view.me.room)).toEqual([1, 0, 1])
})
