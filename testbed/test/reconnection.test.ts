import type { ClientMessage } from '@sotto/protocol'
import { describe, expect, test } from 'vitest'
import { kindOf, messageIn } from '../simulation/packets.ts'
import { inviteFrom, memberOf, Simulation, voicesSince } from '../simulation/simulation.ts'
import {
  endingOf,
  ignoreMutes,
  intercept,
  namesSeenBy,
  openRooms,
  plaintextSimulation,
  settle,
} from './helpers.ts'

test('someone who comes back before their old connection is gone has one name and one voice', async () => {
  const sim = plaintextSimulation()
  const [ada, ben] = await sim.meeting(['Ada', 'Ben'])
  sim.guest('Ben again', inviteFrom(ada), { name: 'Ben' }, ben.participant.guestRecord)
  expect(await endingOf(sim, ben)).toBe('replaced')
  await sim.run(2000)
  expect(namesSeenBy(ada)).toEqual(['Ada', 'Ben'])
  expect(await sim.listen()).toMatchObject({ Ada: 'Ben again' })
})

test.each([
  ['a guest’s connection is cut', (sim) => sim.actors[1].network.cut()],
  ['the host’s connection is cut', (sim) => sim.actors[0].network.cut()],
  ['the server restarts', (sim) => (sim.killServer(), sim.scheduler.after(1000, () => sim.startServer()))],
])('everyone is back by themselves after %s', async (_, fault) => {
  const sim = plaintextSimulation()
  const [, , cleo] = await sim.meeting(['Ada', 'Ben', 'Cleo'])
  cleo.participant.setMuted(true)
  fault(sim)
  await sim.run(6000)
  expect(await sim.listen()).toEqual({ Ada: 'Ben', Ben: 'Ada', Cleo: 'Ada Ben' })
  expect(namesSeenBy(cleo).toSorted()).toEqual(['Ada', 'Ben', 'Cleo'])
})

test('someone whose connection breaks as they knock, before any heartbeat, knocks again', async () => {
  const sim = plaintextSimulation()
  const [ada] = await sim.meeting(['Ada'])
  const ben = sim.guest('Ben', inviteFrom(ada))
  intercept(ben, { 'down heartbeat': () => [] })
  await sim.until(() => ada.participant.view.host.waiting.length === 1)
  ben.network.cut()
  await sim.run(2000)
  expect(ben.participant.view.ending).toBeUndefined()
  expect(ada.participant.view.host.waiting).toMatchObject([{ name: 'Ben' }])
})

describe('a member who reconnects', () => {
  test('gets past a waiting room that strangers have filled, and a removed member’s ticket fills little of it', async () => {
    const sim = plaintextSimulation({ limits: { waiting: 3 } })
    const [ada, ben, cleo] = await sim.meeting(['Ada', 'Ben', 'Cleo'])
    const [invite, record] = [inviteFrom(ada), cleo.participant.guestRecord]
    ada.participant.host.remove(memberOf(cleo))
    const copies = Array.from({ length: 8 }, (_, i) => sim.guest(`Copy ${i}`, invite, {}, record))
    for (const copy of copies) intercept(copy, { 'up knock': () => [] })
    await sim.run(1000)
    expect(copies.filter(({ participant }) => !participant.view.ending).length).toBeLessThanOrEqual(5)

    sim.reload(ben, invite)
    await sim.run(3000)
    expect(await sim.listen()).toMatchObject({ Ada: 'Ben', Ben: 'Ada' })
  })

  test('gets their seat back while nobody leads, with its mute and its room', async () => {
    ignoreMutes()
    const sim = plaintextSimulation()
    const [ada, ben, cleo, dev] = await sim.meeting(['Ada', 'Ben', 'Cleo', 'Dev', 'Eli'])
    const invite = inviteFrom(ada)
    ada.participant.host.mute(memberOf(dev))
    await openRooms(sim, ada, [ben, cleo, dev])
    ada.participant.leave()
    await sim.run(1000)
    ben.network.cut()
    // The server has not yet noticed that Dev's connection is dead.
    dev.network.reset()
    await sim.run(15_000)
    const heard = { Ben: 'Cleo', Cleo: 'Ben', Dev: 'Ben Cleo' }
    expect(await sim.listen()).toMatchObject({ ...heard, Eli: '' })
    expect(ben.participant.view).toMatchObject({ phase: 'joined', hostAway: true })

    sim.reload(ada, invite)
    await sim.run(4000)
    expect(await sim.listen()).toMatchObject({ ...heard, Eli: 'Ada' })
  })

  test('gets no seat back by a token from before they were removed', async () => {
    const sim = plaintextSimulation()
    const [ada, ben, cleo] = await sim.meeting(['Ada', 'Ben', 'Cleo', 'Dev'])
    const invite = inviteFrom(ada)
    const seated = sim.traffic.find((packet) => packet.actor === cleo && kindOf(packet) === 'down seated')
    ada.participant.host.remove(memberOf(cleo))
    await sim.run(40)
    ada.participant.leave()
    intercept(cleo, { 'up join': (join) => [{ ...join, seatToken: messageIn(seated).token }] })
    sim.reload(cleo, invite)
    await sim.run(2000)
    const record = ben.participant.serverRecord()
    await sim.run(1000)
    expect((await record).seats.filter(({ admitted }) => admitted)).toHaveLength(2)
  })
})

test('a seat that is restored shows the room that it is in by now', async () => {
  const sim = plaintextSimulation()
  const [ada, ben, cleo] = await sim.meeting(['Ada', 'Ben', 'Cleo', 'Dev'], {}, { attended: true })
  await openRooms(sim, ada, [ben, cleo])
  await sim.run(3000)
  ben.participant.setMuted(false)
  ben.network.stall(12_000)
  ada.participant.host.closeRooms()
  await settle(sim, ada)
  ada.participant.leave()
  await sim.run(16_000)
  expect(ben.participant.view).toMatchObject({ phase: 'joined', hostAway: true, me: { room: 0 } })
})

test.each<ClientMessage['type']>(['welcome', 'epoch-keys'])(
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

test('nobody hears their own voice as a media worker dies, at any time in a tick', async () => {
  const sim = plaintextSimulation()
  const actors = await sim.meeting(['Ada', 'Ben'])
  for (let i = 0; i < 8; i++) {
    await sim.run(1005)
    sim.hub.loseMedia()
  }
  expect(actors.map((actor) => voicesSince(actor, 0))).toEqual([['Ben'], ['Ada']])
})

test('a dead media worker costs no seat and no key, so sound is back even with no leader', async () => {
  const sim = plaintextSimulation()
  const [ada] = await sim.meeting(['Ada', 'Ben', 'Cleo'])
  ada.participant.leave()
  await sim.run(100)
  sim.hub.loseMedia()
  await sim.run(500)
  expect(await sim.listen()).toEqual({ Ada: '', Ben: 'Cleo', Cleo: 'Ben' })
})
