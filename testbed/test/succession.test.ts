import { expect, test } from 'vitest'
import { kindOf } from '../simulation/packets.ts'
import { inviteFrom, Simulation } from '../simulation/simulation.ts'
import { openRooms, settle } from './helpers.ts'

test('a knock that crosses a change of leader is not taken for a wrong link', async () => {
  const sim = new Simulation()
  const [ada] = await sim.meeting(['Ada', 'Ben'])
  const invite = inviteFrom(ada)
  const cleo = sim.guest('Cleo', invite)
  cleo.network.delayMs = 200
  await sim.until(() =>
    sim.traffic.some((packet) => packet.actor === cleo && kindOf(packet) === 'down knock-request'),
  )
  sim.reload(ada, invite)
  await sim.run(1500)
  expect(cleo.participant.view.ending).toBeUndefined()
  expect(ada.participant.view.host.waiting).toMatchObject([{ name: 'Cleo' }])
})

test('a leader who speaks to all is heard without a gap while more room slots are opened', async () => {
  const sim = new Simulation()
  const [ada, ben] = await sim.meeting(['Ada', 'Ben'])
  await openRooms(sim, ada, [ben], [])
  ada.participant.host.speakToAll(true)
  await settle(sim, ada)
  ben.heard.length = 0
  ada.participant.host.addRoom()
  await settle(sim, ada)
  expect(new Set(ben.heard.map(({ voices }) => voices.join()))).toEqual(new Set(['Ada']))
})

test.each(['welcome', 'epoch-keys'])(
  'a newcomer is heard though the leader’s connection broke at their %s',
  async (type) => {
    const sim = new Simulation()
    const [ada, ben] = await sim.meeting(['Ada', 'Ben'])
    await openRooms(sim, ada, [ben], [])
    sim.guest('Cleo', inviteFrom(ada))
    await sim.until(() => ada.participant.view.host.waiting.length === 1)
    const { tamper } = ada.network
    let broken = false
    ada.network.tamper = (packet) => {
      broken ||= kindOf(packet) === `up ${type}`
      return broken ? [] : [packet.bytes]
    }
    ada.participant.host.admitAll()
    await sim.run(20)
    ada.network.cut()
    ada.network.tamper = tamper
    await sim.run(3000)
    expect(await sim.listen()).toEqual({ Ada: 'Cleo', Ben: '', Cleo: 'Ada' })
  },
)
