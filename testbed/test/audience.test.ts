import { expect, test } from 'vitest'
import { kindOf, messageIn } from '../simulation/packets.ts'
import { SimulatedCluster } from '../simulation/simulated-cluster.ts'
import { type Actor, inviteFrom, memberOf, Simulation } from '../simulation/simulation.ts'
import { ignoreMutes, intercept, leaveToCoHost, openRooms, plaintextSimulation, settle } from './helpers.ts'

test('an audience on two nodes hears the main room in one shared sum, sends no sound, and needs no masks', async () => {
  const sim = new Simulation()
  const cluster = new SimulatedCluster(sim, 2)
  const [ada, ben] = await sim.meeting(['Ada', 'Ben', 'Cleo'])
  const { host } = ada.participant
  await openRooms(sim, ada, [ben])
  host.setWaitingRoom(false)
  host.setAudienceOnEntry(true)
  const since = sim.traffic.length
  const audience = ['Dev', 'Eve', 'Flo'].map(
    (name, i) => ((cluster.entry = Math.min(i, 1)), sim.guest(name, inviteFrom(ada))),
  )
  await sim.until(() => audience.every(({ participant }) => participant.view.sound === 'on'))
  await sim.run(600)
  expect(await sim.listen()).toEqual({
    Ada: 'Cleo',
    Ben: '',
    Cleo: 'Ada',
    Dev: 'Ada Cleo',
    Eve: 'Ada Cleo',
    Flo: 'Ada Cleo',
  })

  const later = sim.traffic.slice(since)
  expect(later.filter((packet) => kindOf(packet) === 'up masks-begin').map(messageIn)).toEqual([])
  const framesOf = (actor: Actor, direction) =>
    later.filter((one) => one.actor === actor && one.channel === 'media' && one.direction === direction)
  expect(audience.flatMap((actor) => framesOf(actor, 'up'))).toEqual([])
  expect(framesOf(audience[1], 'down').at(-1).bytes).toEqual(framesOf(audience[2], 'down').at(-1).bytes)
  expect(() => host.move(memberOf(audience[0]), 1)).toThrow('The audience stays in the main room')
})

test('someone in the audience cannot be heard, whatever their client does, until they are invited and unmute', async () => {
  const sim = plaintextSimulation()
  const [ada, ben, cleo] = await sim.meeting(['Ada', 'Ben', 'Cleo'])
  const { host } = ada.participant
  await openRooms(sim, ada, [ben, cleo])
  // Ben's client never learns that he is in the audience.
  intercept(ben, { 'down snapshot': () => [] })
  host.setAudience(memberOf(ben), true)
  host.unmuteAll()
  await sim.run(300)
  expect(await sim.listen()).toEqual({ Ada: '', Ben: '', Cleo: '' })

  ben.network.tamper = (packet) => [packet.bytes]
  ben.participant.raiseHand()
  await sim.until(() => ada.participant.view.people[1].hand && ben.participant.view.me.audience)
  host.setAudience(memberOf(ben), false)
  await settle(sim, ada)
  expect(await sim.listen()).toEqual({ Ada: '', Ben: 'Ada', Cleo: '' })
  ben.participant.setMuted(false)
  await sim.run(1500)
  expect(await sim.listen()).toEqual({ Ada: 'Ben', Ben: 'Ada', Cleo: '' })
})

test('the audience stays the audience after a change of leader, even someone who was away for it', async () => {
  ignoreMutes()
  const sim = plaintextSimulation()
  const [ada, ben, cleo] = await sim.meeting(['Ada', 'Ben', 'Cleo'])
  ada.participant.host.setAudience(memberOf(cleo), true)
  ada.participant.host.setAudienceOnEntry(true)
  const invite = inviteFrom(ada)
  cleo.participant.leave()
  await leaveToCoHost(sim, ada, ben)
  sim.reload(cleo, invite)
  await sim.until(() => cleo.participant.view.sound === 'on')
  expect([cleo.participant.view.me.audience, ben.participant.host.view.audienceOnEntry]).toEqual([true, true])
  expect(await sim.listen()).toMatchObject({ Ben: '', Cleo: 'Ben' })
})
