import { Cohorts } from '@sotto/client/testing'
import { noise } from '@sotto/he-wasm/testing'
import { type ClientMessage, encodeMessage } from '@sotto/protocol'
import * as fc from 'fast-check'
import { describe, expect, test, vi } from 'vitest'
import { kindOf, messageIn } from '../simulation/packets.ts'
import type { Packet } from '../simulation/simulated-network.ts'
import { inviteFrom, memberOf, Simulation } from '../simulation/simulation.ts'
import { ignoreMutes, openRooms, settle } from './helpers.ts'

const MASK_BYTES = 13_952
const [MUTE_MEMORY, KEYS_MEMORY] = [49_152, 442_368]
const EVERYONE = { Ada: 'Ben Cleo', Ben: 'Ada Cleo', Cleo: 'Ada Ben' }

const rewrite = (type: ClientMessage['type'], change) => (packet: Packet) =>
  kindOf(packet) === `up ${type}` ? [change(messageIn(packet))].flat().map(encodeMessage) : [packet.bytes]

test.each([
  ['range', rewrite('mask-piece', (piece) => ({ ...piece, bytes: piece.bytes.map(() => 0xff) }))],
  ['size', rewrite('mask-piece', (piece) => ({ ...piece, bytes: piece.bytes.subarray(1) }))],
  [
    'size',
    rewrite('mask-piece', (piece) =>
      piece.offset < 2 * MASK_BYTES ? piece : { ...piece, offset: piece.offset + 1 },
    ),
  ],
  ['epoch', rewrite('masks-begin', (begin) => ({ ...begin, epoch: 2 }))],
  ['version', rewrite('masks-begin', (begin) => ({ ...begin, version: 1 }))],
])('masks of the wrong %s are refused, and those in force stay', async (reason, tamper) => {
  ignoreMutes()
  const sim = new Simulation()
  const [ada, ben] = await sim.meeting(['Ada', 'Ben', 'Cleo'])
  ada.network.tamper = tamper
  ada.participant.host.mute(memberOf(ben))
  await sim.run(1000)
  expect(sim.hub.stats.masksRefused[reason]).toBe(1)
  expect(await sim.listen()).toEqual(EVERYONE)
  expect(ada.participant.view.people[1].silenced).toBe(false)
})

test('the host is told when masks are refused, and the mute is tried again', async () => {
  const sim = new Simulation()
  const [ada, ben] = await sim.meeting(['Ada', 'Ben'])
  const passThrough = ada.network.tamper
  ada.network.tamper = rewrite('mask-piece', (piece) => ({ ...piece, bytes: piece.bytes.map(() => 0xff) }))
  ada.participant.host.mute(memberOf(ben))
  await sim.run(1000)
  expect(ada.participant.view.host.problem).toMatch(/not a ciphertext/)
  ada.network.tamper = passThrough
  await settle(sim, ada)
  expect(ada.participant.view.host.problem).toBeUndefined()
})

test('only the leader can set masks', async () => {
  const sim = new Simulation()
  const [, ben] = await sim.meeting(['Ada', 'Ben', 'Cleo'])
  // Zeros are a well-formed mask.
  const update = { epoch: 1, kind: 'live', version: 99 }
  const pieces = Array.from({ length: 4 }, (_, i) => ({
    type: 'mask-piece',
    ...update,
    offset: 3488 * i,
    bytes: new Uint8Array(3488),
  }))
  for (const message of [
    { type: 'masks-begin', ...update, roomSlots: 1, seats: [1] },
    ...pieces,
    { type: 'masks-commit', ...update },
  ]) {
    ben.network.inject('socket', encodeMessage(message))
  }
  await sim.run(200)
  expect(await sim.listen()).toEqual(EVERYONE)
  expect(sim.hub.stats.messagesDropped).toEqual({ forbidden: 6 })
})

test('an upload that is cut off changes nothing, and resumes where it stopped', async () => {
  const sim = new Simulation()
  const [ada, ben, cleo] = await sim.meeting(['Ada', 'Ben', 'Cleo', 'Dev'])
  const { host } = ada.participant
  ada.network.uplinkMbits = 5
  const since = sim.traffic.length
  const room = host.addRoom()
  for (const actor of [ben, cleo]) host.move(memberOf(actor), room)
  host.openRooms()
  await sim.until(() => host.view.rooms.progress > 0.6)
  ada.network.cut()
  await sim.run(60)
  expect(await sim.listen(120)).toMatchObject({ Ben: 'Cleo Dev', Dev: 'Ben Cleo' })

  await settle(sim, ada)
  await sim.run(1000)
  expect(await sim.listen()).toEqual({ Ada: 'Dev', Ben: 'Cleo', Cleo: 'Ben', Dev: 'Ada' })
  const messages = sim.traffic
    .slice(since)
    .map(messageIn)
    .filter((message) => message?.kind === 'rooms')
  const [start, resumed] = messages.filter(({ type }) => type === 'masks-staged')
  expect(resumed).toMatchObject({ version: start.version, count: expect.toSatisfy((count) => count >= 6) })
  const pieces = messages.filter(({ type, version }) => type === 'mask-piece' && version === start.version)
  expect(pieces.length).toBeLessThan((12 + 1) * 6)
})

test('a newcomer neither hears nor is heard until their masks are there', async () => {
  const sim = new Simulation()
  const [ada, ben] = await sim.meeting(['Ada', 'Ben', 'Cleo'])
  await openRooms(sim, ada, [ben])
  const heldBack = []
  const passThrough = ada.network.tamper
  ada.network.tamper = rewrite('masks-commit', (commit) =>
    commit.kind === 'rooms' ? (heldBack.push(commit), []) : commit,
  )
  ada.participant.host.setWaitingRoom(false)
  const dev = sim.guest('Dev', inviteFrom(ada))
  expect(await sim.listen(3000)).toEqual({ Ada: 'Cleo', Ben: '', Cleo: 'Ada', Dev: '' })
  expect(dev.participant.view).toMatchObject({ phase: 'joined', sound: 'connecting' })

  ada.network.tamper = passThrough
  ada.network.inject('socket', encodeMessage(heldBack[0]))
  await sim.run(500)
  expect(await sim.listen()).toEqual({ Ada: 'Cleo Dev', Ben: '', Cleo: 'Ada Dev', Dev: 'Ada Cleo' })
})

test.each([2, 5, 20])(
  'on an uplink of %i Mbit/s, an upload builds only a short queue before the host’s frames',
  async (mbits) => {
    const sim = new Simulation()
    const [ada, ...guests] = await sim.meeting(['Ada', 'Ben', 'Cleo', 'Dev'], { sampleRate: 16_000 })
    ada.network.uplinkMbits = mbits
    sim.hub.stats.framesDropped = {}
    const since = sim.traffic.length
    await openRooms(sim, ada, guests.slice(1), [], [])
    const arrivals = sim.traffic
      .slice(since)
      .filter((packet) => packet.actor === ada && kindOf(packet) === 'up frame')
    const delays = arrivals.map(({ at }, i) => at - 40 * i)
    // The queue is at most three pieces of a mask, or the pacer's target and its overshoot.
    expect(Math.max(...delays) - Math.min(...delays)).toBeLessThan(Math.max(20, 140 / mbits))
    expect(sim.hub.stats.framesDropped).toEqual({})
  },
)

test('rooms that the server has no memory for stay closed, and the masks of someone who leaves are freed', async () => {
  const sim = new Simulation({ limits: { maskBytes: KEYS_MEMORY + 6 * MUTE_MEMORY } })
  const [ada, ben, cleo] = await sim.meeting(['Ada', 'Ben', 'Cleo'])
  await openRooms(sim, ada, [ben])
  expect(ada.participant.view.host).toMatchObject({
    rooms: { state: 'closed' },
    problem: expect.stringMatching(/limit on memory/),
  })
  expect(await sim.listen()).toEqual(EVERYONE)
  cleo.participant.leave()
  const record = ada.participant.serverRecord()
  await sim.run(1100)
  expect(await record).toMatchObject({ maskBytes: KEYS_MEMORY + 2 * MUTE_MEMORY, roomSlots: 1, seatCount: 2 })
})

test('people and rooms beyond what the noise allows are refused, with the reason', async () => {
  vi.spyOn(noise, 'capacity').mockImplementation((_, { roomSlots }) => (roomSlots > 1 ? 2 : 3))
  const sim = new Simulation()
  const [ada] = await sim.meeting(['Ada', 'Ben', 'Cleo'])
  const { host } = ada.participant
  host.addRoom()
  expect(() => host.openRooms()).toThrow(/noise allows at most 2 people/)
  host.setWaitingRoom(false)
  const dev = sim.guest('Dev', inviteFrom(ada))
  await sim.run(500)
  expect([dev.participant.view.phase, host.view.placesLeft]).toEqual(['waiting', 0])

  ada.network.inject(
    'socket',
    encodeMessage({ type: 'masks-begin', epoch: 1, kind: 'rooms', version: 9, roomSlots: 3, seats: [] }),
  )
  await sim.run(100)
  expect(sim.hub.stats.masksRefused).toEqual({ capacity: 1 })
})

describe('cohorts', () => {
  const groupsOf = (cohorts, seats) => [
    ...new Set(seats.map((seat) => cohorts.around(new Set([seat])).join())),
  ]

  test('are everyone up to 32 people, and 16 to 32 beyond, however people come and go', async () => {
    await fc.assert(
      fc.property(
        fc.array(fc.record({ joins: fc.nat(40), stayMod: fc.integer({ min: 2, max: 40 }) })),
        (steps) => {
          const cohorts = new Cohorts()
          let seats = []
          let dealt = 0
          for (const { joins, stayMod } of steps) {
            seats = [...seats.filter((_, i) => i % stayMod), ...Array.from({ length: joins }, () => ++dealt)]
            cohorts.update(seats)
            const groups = groupsOf(cohorts, seats)
            const sizes = groups.map((group) => group.split(',').length)
            expect(sizes.reduce((sum, size) => sum + size, 0)).toBe(seats.length)
            expect(
              sizes.filter((size) => size > 32 || size < (seats.length > 32 ? 16 : seats.length)),
            ).toEqual([])
            cohorts.update(seats)
            expect(groupsOf(cohorts, seats)).toEqual(groups)
          }
        },
      ),
    )
  })
})
