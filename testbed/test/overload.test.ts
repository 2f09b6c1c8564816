import { demandOf } from '@sotto/he-wasm'
import { DEFAULT_SETTINGS } from '@sotto/protocol'
import { expect, test } from 'vitest'
import { inviteFrom, memberOf } from '../simulation/simulation.ts'
import { endingOf, gapsIn, intercept, plaintextSimulation } from './helpers.ts'

/** A server with one CPU core that can carry just this many people, with no breakout rooms. */
function serverFor(people, slowness = 1) {
  const { mixing, media, main } = demandOf({
    settings: { ...DEFAULT_SETTINGS, sampleRate: 8000 },
    roomSlots: 1,
    people,
  })
  const machine = {
    cores: 1,
    mixingThreads: 1,
    mediaWorkers: 1,
    share: 1.01 * (mixing + media + main),
    slowness,
  }
  return plaintextSimulation({ machine })
}

test('a full server keeps newcomers waiting and refuses new meetings with the reason, until someone leaves', async () => {
  const sim = serverFor(4)
  const [ada, ben] = await sim.meeting(['Ada', 'Ben'])
  const since = ben.heard.length
  ada.participant.host.setWaitingRoom(false)
  const rush = ['Cleo', 'Dev', 'Eve', 'Flo'].map((name) => sim.guest(name, inviteFrom(ada)))
  await sim.run(3000)
  expect(rush.map(({ participant }) => participant.view.phase)).toEqual([
    'joined',
    'joined',
    'waiting',
    'waiting',
  ])
  const gil = sim.host('Gil')
  expect(await endingOf(sim, gil)).toBe('busy')
  expect(gil.participant.view.ending.message).toContain('too busy')
  expect(gapsIn(ben, 'Ada', since)).toBe(0)

  ben.participant.leave()
  await sim.until(() => rush[2].participant.view.sound === 'on', 40_000)
  expect(rush[3].participant.view.phase).toBe('waiting')
  expect(sim.hub.stats.refusedForLoad).toBe(1)
})

test('the server refuses whom a leader admits beyond its room', async () => {
  const sim = serverFor(2)
  const [ada] = await sim.meeting(['Ada', 'Ben'])
  intercept(ada, { 'down snapshot-request': (request) => [{ ...request, mostPeople: 9 }] })
  ada.participant.host.setWaitingRoom(false)
  await sim.run(1000)
  expect(await endingOf(sim, sim.guest('Cleo', inviteFrom(ada)))).toBe('busy')
})

test('Let everyone in fills the places that are left, and the rest go on waiting', async () => {
  const sim = serverFor(4)
  const [ada, ben] = await sim.meeting(['Ada', 'Ben'])
  const { host } = ada.participant
  const guests = ['Cleo', 'Dev', 'Eve'].map((name) => sim.guest(name, inviteFrom(ada)))
  await sim.run(1500)
  expect(host.view.placesLeft).toBe(2)
  host.admitAll()
  await sim.run(2000)
  expect(guests.map(({ participant }) => participant.view.phase)).toEqual(['joined', 'joined', 'waiting'])
  expect(host.view.placesLeft).toBe(0)
  ben.participant.leave()
  await sim.until(() => host.view.placesLeft === 1)
  host.admitAll()
  await sim.until(() => guests[2].participant.view.sound === 'on')
})

test('a slower machine carries fewer people, and a roomy one tells no host of its load', async () => {
  const [slow, roomy] = [serverFor(8, 2), serverFor(100)]
  for (const sim of [slow, roomy]) await sim.meeting(['Ada', 'Ben'])
  expect([slow, roomy].map(({ actors }) => actors[0].participant.host.view.placesLeft)).toEqual([
    2,
    undefined,
  ])
})

/** Records measurements of 50 ticks each, of which so many were late. */
function recordTicks(load, lateCounts) {
  let ticksLate = 0
  lateCounts.forEach((late, i) => load.recordTicks({ ticks: 50 * (i + 1), ticksLate: (ticksLate += late) }))
}

test.each([
  [
    'measured load is beyond the plan',
    (load, on) => load.recordUsage({ mixing: Number(on), media: 0, main: 0 }),
  ],
  ['ticks run late', (load, on) => recordTicks(load, on ? [15, 15, 15, 15, 15] : [15, 15, 15, 15, 15, 5])],
])('while %s, newcomers wait and new meetings are refused', async (_, setBusy) => {
  const sim = serverFor(100)
  const [ada] = await sim.meeting(['Ada', 'Ben'])
  const { host } = ada.participant
  host.setWaitingRoom(false)
  setBusy(sim.hub.load, true)
  await sim.until(() => host.view.placesLeft === 0)
  const { participant } = sim.guest('Cleo', inviteFrom(ada))
  await sim.until(() => host.view.waiting.length === 1)
  expect(await endingOf(sim, sim.host('Dev'))).toBe('busy')
  setBusy(sim.hub.load, false)
  await sim.until(() => participant.view.sound === 'on')
})

test.each(['locked', 'turned the waiting room on'])(
  'a place that comes free lets nobody in once the host has %s',
  async (change) => {
    const sim = serverFor(2)
    const [ada, ben] = await sim.meeting(['Ada', 'Ben'])
    const { host } = ada.participant
    host.setWaitingRoom(false)
    await sim.until(() => host.view.placesLeft === 0)
    const { participant } = sim.guest('Cleo', inviteFrom(ada))
    await sim.until(() => host.view.waiting.length === 1)
    if (change === 'locked') host.setLocked(true)
    else host.setWaitingRoom(true)
    ben.participant.leave()
    await sim.until(() => host.view.placesLeft === 1)
    await sim.run(32_000)
    expect(participant.view.phase).toBe('waiting')
  },
)

/** A full meeting with its waiting room off, where Cleo waits and Ben has just left. */
async function placeJustLeft() {
  const sim = serverFor(2)
  const [ada, ben] = await sim.meeting(['Ada', 'Ben'])
  const { host } = ada.participant
  host.setWaitingRoom(false)
  await sim.until(() => host.view.placesLeft === 0)
  const cleo = sim.guest('Cleo', inviteFrom(ada)).participant
  await sim.until(() => host.view.waiting.length === 1)
  ben.participant.leave()
  await sim.run(5000)
  return { sim, ben, cleo, invite: inviteFrom(ada) }
}

test('someone who waits for a place does not take that of a member who is reloading', async () => {
  const { sim, ben, cleo, invite } = await placeJustLeft()
  sim.reload(ben, invite)
  await sim.until(() => ben.participant.view.sound === 'on')
  expect(cleo.view.phase).toBe('waiting')
})

test('coming in on another connection withdraws the knock that waited for a place', async () => {
  const { sim, cleo, invite } = await placeJustLeft()
  const { participant } = sim.guest('Cleo', invite, {}, cleo.guestRecord)
  await sim.until(() => participant.view.sound === 'on')
  expect(cleo.view.ending?.reason).toBe('replaced')
})

test('a few seconds of late ticks turn nobody away', async () => {
  const sim = serverFor(100)
  await sim.meeting(['Ada'])
  recordTicks(sim.hub.load, [30, 30, 30])
  const { participant } = sim.host('Dev')
  await sim.until(() => participant.view.sound === 'on' || participant.view.ending)
  expect(participant.view.ending).toBeUndefined()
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
