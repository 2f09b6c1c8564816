import { createHostRecord } from '@sotto/client'
import { DEFAULT_SETTINGS } from '@sotto/protocol'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { kindOf } from '../simulation/packets.ts'
import { inviteFrom, memberOf, Simulation, voicesSince } from '../simulation/simulation.ts'
import { openRooms, plaintextSimulation, settle } from './helpers.ts'

const SIX = ['Ada', 'Ben', 'Cleo', 'Dev', 'Eli', 'Fay']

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

test('rooms have distinct names, and stored ones that were alike are told apart', async () => {
  const sim = plaintextSimulation()
  const record = createHostRecord(DEFAULT_SETTINGS)
  record.ledger.breakouts.names = ['Union', 'Union', 'Main room']
  const { host } = sim.host('Ada', {}, record).participant
  for (const name of ['union', ' Ｕnion', 'Uni\u200bon', 'Everyone'])
    expect(() => host.addRoom(name)).toThrow('is taken')
  expect(() => host.renameRoom(2, 'Union')).toThrow('is taken')
  host.renameRoom(1, 'UNION')
  expect(host.view.rooms.names).toEqual(['UNION', 'Union 2', 'Main room 2'])
})

test('people hear exactly their room through a move, a visit and the host speaking to all, until the rooms close @long', async () => {
  const sim = new Simulation()
  const [ada, ben, cleo, dev, eli] = await sim.meeting(SIX)
  const { host } = ada.participant
  const after = async (act) => (act(), await settle(sim, ada), sim.listen())

  await openRooms(sim, ada, [ben, cleo], [dev, eli])
  expect(await sim.listen()).toEqual({
    Ada: 'Fay',
    Ben: 'Cleo',
    Cleo: 'Ben',
    Dev: 'Eli',
    Eli: 'Dev',
    Fay: 'Ada',
  })
  expect(await after(() => host.move(memberOf(eli), 1))).toEqual({
    Ada: 'Fay',
    Ben: 'Cleo Eli',
    Cleo: 'Ben Eli',
    Dev: '',
    Eli: 'Ben Cleo',
    Fay: 'Ada',
  })
  expect(await after(() => host.visit(2))).toMatchObject({ Ada: 'Dev', Ben: 'Cleo Eli', Dev: 'Ada', Fay: '' })
  expect(await after(() => host.speakToAll(true))).toMatchObject({
    Ada: 'Dev',
    Ben: 'Ada Cleo Eli',
    Dev: 'Ada',
    Fay: 'Ada',
  })
  expect(await after(() => host.speakToAll(false))).toMatchObject({ Ben: 'Cleo Eli', Dev: 'Ada', Fay: '' })

  host.renameRoom(1, 'Union <side>')
  await sim.run(600)
  expect(ben.participant.view).toMatchObject({ rooms: ['Union <side>', 'Room 2'], me: { room: 1 } })
  expect(await after(() => host.closeRooms())).toEqual(
    Object.fromEntries(SIX.map((name) => [name, SIX.filter((other) => other !== name).join(' ')])),
  )
  expect(ben.participant.view).toMatchObject({ rooms: [], me: { room: 0 } })
})

test('someone who reloads in a room is back in it, and no frame of theirs reaches the main room', async () => {
  const sim = plaintextSimulation()
  const [ada, ben, cleo, dev] = await sim.meeting(['Ada', 'Ben', 'Cleo', 'Dev'])
  await openRooms(sim, ada, [ben, cleo])
  const invite = inviteFrom(ada)
  const since = sim.scheduler.now
  for (const disrupt of [
    () => sim.reload(ben, invite),
    () => sim.reload(ada, invite),
    () => sim.restartServer(),
  ]) {
    disrupt()
    await sim.run(6000)
    expect(await sim.listen()).toEqual({ Ada: 'Dev', Ben: 'Cleo', Cleo: 'Ben', Dev: 'Ada' })
  }
  expect([ada, ben, cleo, dev].map((actor) => voicesSince(actor, since).join())).toEqual([
    'Dev',
    'Cleo',
    'Ben',
    'Ada',
  ])
})

test('through random moves and visits, every tick divides the people into rooms', async () => {
  const moves = fc.array(
    fc.record({ who: fc.nat(5), room: fc.nat(3), wait: fc.integer({ min: 0, max: 2500 }) }),
    { minLength: 8, maxLength: 8 },
  )
  await fc.assert(
    fc.property(moves, async (script) => {
      const sim = plaintextSimulation()
      const actors = await sim.meeting(SIX)
      const [ada] = actors
      ada.network.uplinkMbits = 20
      const first = ada.heard.at(-1).tick
      await openRooms(sim, ada, [], [], [])
      const rooms = SIX.map(() => 0)
      for (const { who, room, wait } of script) {
        ada.participant.host.move(memberOf(actors[who]), (rooms[who] = room))
        await sim.run(wait)
      }
      await settle(sim, ada)

      const circles = actors.map(
        ({ name, heard }) =>
          new Map(
            heard.map(({ tick, voices }) => [
              tick,
              SIX.filter((other) => other === name || voices.includes(other)),
            ]),
          ),
      )
      const last = ada.heard.at(-2).tick
      for (let tick = first; tick <= last; tick++) {
        for (const circle of circles.map((byTick) => byTick.get(tick))) {
          for (const name of circle) expect(circles[SIX.indexOf(name)].get(tick)).toEqual(circle)
        }
      }
      expect(circles.map((byTick) => byTick.get(last))).toEqual(
        rooms.map((room) => SIX.filter((_, i) => rooms[i] === room)),
      )
    }),
    { numRuns: 2, endOnFailure: true },
  )
})

test('nobody is heard in a new room until a second after their screen has said so', async () => {
  const sim = plaintextSimulation()
  const [ada, ben] = await sim.meeting(['Ada', 'Ben'])
  await openRooms(sim, ada, [ben])
  ada.participant.host.closeRooms()
  await sim.until(() => ben.participant.view.me.nextRoom === 0)
  expect(await sim.listen(900)).toEqual({ Ada: '', Ben: '' })
  expect(await sim.listen(500)).toEqual({ Ada: 'Ben', Ben: 'Ada' })
})

test('a prepared plan changes nothing, is not shown to guests, and opens with no further upload', async () => {
  const sim = plaintextSimulation()
  const [ada, ben] = await sim.meeting(['Ada', 'Ben', 'Cleo', 'Dev', 'Eli'])
  const { host } = ada.participant
  for (const name of ['Left', 'Right']) host.addRoom(name)
  host.shuffle()
  expect([...host.view.rooms.plan.values()].toSorted((a, b) => a - b)).toEqual([0, 1, 1, 2, 2])
  await sim.until(() => host.view.rooms.state === 'ready')
  await sim.run(2000)
  expect(await sim.listen()).toMatchObject({ Ben: 'Ada Cleo Dev Eli' })
  expect(ben.participant.view).toMatchObject({ rooms: [], me: { room: 0, nextRoom: 0 } })

  const since = sim.traffic.length
  host.openRooms()
  await sim.until(() => host.view.rooms.state === 'open')
  const pieces = sim.traffic.slice(since, -1).filter((packet) => kindOf(packet) === 'up mask-piece')
  expect(pieces).toEqual([])
  await sim.run(200)
  expect((await sim.listen()).Ben).toMatch(/^\w+$/)
})

test('a timer counts down for everyone, outlasts the host’s reload, and closes the rooms', async () => {
  const sim = plaintextSimulation()
  const [ada, ben] = await sim.meeting(['Ada', 'Ben'])
  await openRooms(sim, ada, [ben])
  ada.participant.host.setTimer(0.1)
  await sim.run(1100)
  expect(ben.participant.view.secondsLeft).toBeOneOf([5, 6])
  sim.reload(ada, inviteFrom(ada))
  expect(await sim.listen(4900)).toEqual({ Ada: '', Ben: '' })
  await sim.run(2500)
  expect(await sim.listen()).toEqual({ Ada: 'Ben', Ben: 'Ada' })
})

test('a timer that is set after the host’s device has slept outlasts their reload', async () => {
  const sim = plaintextSimulation()
  const [ada, ben] = await sim.meeting(['Ada', 'Ben'])
  await openRooms(sim, ada, [ben])
  // The date goes on during a sleep, and a page's own clock does not.
  sim.skippedMs += 3_600_000
  ada.participant.host.setTimer(10)
  expect(ada.participant.hostRecord.ledger.breakouts.closesAt).toBe(sim.date() + 600_000)
  sim.reload(ada, inviteFrom(ada))
  await sim.run(4000)
  expect(ben.participant.view.secondsLeft).toBeCloseTo(596, -1)
})

test('sixteen rooms open, and what cannot be done is refused with the reason', async () => {
  const sim = new Simulation()
  const [ada, ben, cleo] = await sim.meeting(['Ada', 'Ben', 'Cleo'])
  const { host } = ada.participant
  expect(() => host.openRooms()).toThrow(/no room 1/)
  expect(() => host.addRoom('x'.repeat(41))).toThrow(/1 to 40 characters/)
  expect(() => host.mute(999)).toThrow(/no longer in the meeting/)
  await openRooms(sim, ada, ...Array.from({ length: 15 }, () => []), [ben, cleo])
  expect(await sim.listen()).toEqual({ Ada: '', Ben: 'Cleo', Cleo: 'Ben' })
  expect(() => host.addRoom()).toThrow(/at most 16/)
  expect(() => host.move(memberOf(ben), 17)).toThrow(/no room 17/)
  expect(() => host.setTimer(601)).toThrow(/at most 600/)
})

test('someone in a room whose socket is stuck falls silent before they can be moved without knowing', async () => {
  const sim = plaintextSimulation()
  const [ada, ben, cleo] = await sim.meeting(['Ada', 'Ben', 'Cleo'])
  await openRooms(sim, ada, [ben, cleo])
  const passThrough = ben.network.tamper
  ben.network.tamper = ({ channel, bytes }) => (channel === 'media' ? [bytes] : [])
  ada.participant.host.closeRooms()
  expect(await sim.listen(4000)).toMatchObject({ Ada: 'Cleo' })
  expect(ben.participant.view.outOfTouch).toBe(true)
  // The keys that were lost meanwhile come again once he has reconnected.
  ben.network.tamper = passThrough
  await sim.run(12_000)
  expect(await sim.listen(1500)).toMatchObject({ Ada: 'Ben Cleo' })
})

test('someone who left from a room comes back to the main room of a later plan, with none of its chat', async () => {
  const sim = plaintextSimulation()
  const [ada, ben, cleo] = await sim.meeting(['Ada', 'Ben', 'Cleo'])
  const { host } = ada.participant
  await openRooms(sim, ada, [ben])
  ben.participant.leave()
  host.closeRooms()
  await settle(sim, ada)
  host.move(memberOf(cleo), 1)
  host.openRooms()
  await settle(sim, ada)
  ada.network.uplinkMbits = 1
  sim.reload(ben, inviteFrom(ada))
  cleo.participant.say('Between us')
  expect(await sim.listen(7000)).toEqual({ Ada: 'Ben', Ben: 'Ada', Cleo: '' })
  expect([ben, cleo].map(({ participant }) => participant.view.chat.length)).toEqual([0, 1])
})

test('a shuffle can leave bots out, and places them unless asked to', async () => {
  const sim = plaintextSimulation()
  const [ada, ben] = await sim.meeting(['Ada', 'Ben'])
  const { host } = ada.participant
  host.setWaitingRoom(false)
  const recorder = sim.guest('Recorder', inviteFrom(ada), { bot: true })
  await sim.until(() => recorder.participant.view.me)
  host.addRoom()
  const roomsOf = () => [ben, recorder].map((one) => host.view.rooms.plan.get(memberOf(one)))
  host.shuffle({ bots: false })
  expect(roomsOf()).toEqual([1, 0])
  host.shuffle()
  expect(roomsOf()).toEqual([1, 1])
})
