import { encodeMessage } from '@sotto/protocol'
import { expect, test } from 'vitest'
import { messageIn } from '../simulation/packets.ts'
import { type Actor, inviteFrom, memberOf, Simulation } from '../simulation/simulation.ts'
import { appoint, endingOf, gapsIn, openRooms, packetsOf, plaintextSimulation } from './helpers.ts'

const refusalsOf = (sim: Simulation, actor: Actor) =>
  packetsOf(sim, actor, 'down closed').map((packet) => messageIn(packet).limit?.name)

async function messageFor(sim: Simulation, actor: Actor) {
  await endingOf(sim, actor)
  return actor.participant.view.ending.message
}

test.each([
  ['messagesPerSecond', 'socket', Uint8Array.of(1, 0xc1), 600],
  ['messagesPerSecond', 'socket', encodeMessage({ type: 'status', body: new Uint8Array(512) }), 600],
  ['messageBytes', 'socket', new Uint8Array(140_000), 1],
  ['framesPerSecond', 'media', new Uint8Array(100), 2100],
])(
  'a client that exceeds %s is disconnected and told that limit, and nobody else has a gap',
  async (limit, channel, bytes, count) => {
    const sim = plaintextSimulation()
    const [, ben] = await sim.meeting(['Ada', 'Ben'])
    const [, dev, eve] = await sim.meeting(['Cleo', 'Dev', 'Eve'])
    const before = [ben.heard.length, dev.heard.length]
    for (let i = 0; i < count; i++) eve.network.inject(channel, bytes)
    await sim.run(1000)
    expect(refusalsOf(sim, eve)).toEqual([limit])
    expect(sim.hub.stats.limitsPassed).toEqual({ [limit]: 1 })
    expect([gapsIn(ben, 'Ada', before[0]), gapsIn(dev, 'Cleo', before[1])]).toEqual([0, 0])
  },
)

test('a leader who sends too much is slowed down and not disconnected', async () => {
  const sim = plaintextSimulation()
  const [ada] = await sim.meeting(['Ada'])
  ada.network.pausedMs = 0
  for (let i = 0; i < 1000; i++)
    ada.network.inject('socket', encodeMessage({ type: 'epoch-start', epoch: 1, generation: 1, tick: 0 }))
  await sim.run(100)
  expect(ada.network.pausedMs).toBeGreaterThan(200)
  expect(ada.participant.view.phase).toBe('joined')
})

test.each([
  [{ meetings: 1 }, 'at most 1 meetings at once', false],
  [{ meetingsPerAddress: 1 }, 'at most 1 meetings opened from one address', true],
  [{ connections: 1 }, 'at most 1 connections at once', false],
  [{ connectionsPerAddress: 1 }, 'at most 1 connections from one address', true],
])(
  'with %o a second host is told the limit, and there is room again when the first leaves',
  async (limits, words, perAddress) => {
    const sim = plaintextSimulation({ limits })
    const [ada] = await sim.meeting(['Ada'])
    expect(await messageFor(sim, sim.host('Ben'))).toContain(words)
    sim.address = '192.0.2.2'
    const cleo = sim.host('Cleo')
    await sim.run(1500)
    expect(cleo.participant.view.phase).toBe(perAddress ? 'joined' : 'over')

    sim.address = ada.network.address
    ada.participant.leave()
    await sim.run(100)
    await sim.meeting(['Dev'])
  },
)

test('connections that come too fast, that send nothing, or that overfill the waiting room are refused', async () => {
  const sim = plaintextSimulation({ limits: { connectionsPerSecond: 1, waiting: 2, entrySeconds: 3 } })
  const invite = { appUrl: 'https://meet.example/', meeting: new Uint8Array(16), secret: new Uint8Array(20) }
  const guests = Array.from({ length: 11 }, (_, i) => sim.guest(`Guest ${i}`, invite))
  guests[9].network.tamper = (packet) => (packet.direction === 'up' ? [] : [packet.bytes])
  expect(await messageFor(sim, guests[10])).toContain('at most 1 new connections a second from one address')
  expect(await messageFor(sim, guests[2])).toContain('at most 2 people waiting for one meeting')
  expect(await messageFor(sim, guests[9])).toContain('at most 3 seconds for a new connection')
  expect(guests[1].participant.view.phase).toBe('waiting')
})

test('one address cannot fill a meeting’s waiting room', async () => {
  const sim = plaintextSimulation({ limits: { waitingPerAddress: 1 } })
  const [ada] = await sim.meeting(['Ada'])
  sim.guest('Eve', inviteFrom(ada))
  expect(await messageFor(sim, sim.guest('Eve again', inviteFrom(ada)))).toContain('from one address waiting')
  sim.address = '192.0.2.2'
  sim.guest('Ben', inviteFrom(ada))
  await sim.until(() => ada.participant.view.host.waiting.length === 2)
})

test('the operator’s limits on names and chat reach every client', async () => {
  const sim = plaintextSimulation({ limits: { nameLength: 5, chatLength: 10 } })
  const [ada, ben] = await sim.meeting(['Ada', 'Ben'])
  expect(await messageFor(sim, sim.guest('Cleopatra', inviteFrom(ada)))).toContain(
    'at most 5 characters in a name',
  )
  expect(() => ben.participant.say('Eleven long')).toThrow('1 to 10 characters')

  // The leader enforces the limits on an altered client too.
  const [eve, evangeline] = ['Eve', 'Evangeline'].map((name) => sim.guest(name, inviteFrom(ada)))
  for (const altered of [eve, evangeline]) {
    altered.network.tamper = (packet) => {
      const message = messageIn(packet)
      return [
        message?.type === 'hello'
          ? encodeMessage({ ...message, limits: { nameLength: 64, chatLength: 1000 } })
          : packet.bytes,
      ]
    }
    sim.reload(altered, inviteFrom(ada))
  }
  await sim.run(500)
  ada.participant.host.admitAll()
  await sim.run(1000)
  eve.participant.say('Eleven long')
  await sim.run(1500)
  expect(ben.participant.view.people.map(({ name }) => name)).toEqual(['Ada', 'Ben', 'Eve'])
  expect(evangeline.participant.view.ending.reason).toBe('denied')
  expect([ben, eve].map(({ participant }) => participant.view.chat.map(({ state }) => state))).toEqual([
    [],
    ['refused'],
  ])
})

test.each([
  ['allMaskBytes', "all meetings' masks"],
  ['maskBytesPerAddress', "the masks of one address's meetings"],
])('masks beyond %s are refused, and an ended meeting gives its share back', async (limit, words) => {
  const sim = new Simulation({ limits: { [limit]: 700_000 } })
  const [ada, ben] = await sim.meeting(['Ada', 'Ben'])
  ada.participant.host.move(memberOf(ben), ada.participant.host.addRoom())
  ada.participant.host.openRooms()
  await sim.until(() => ada.participant.view.host.problem)
  expect(ada.participant.view.host.problem).toContain(words)
  ada.participant.host.end()
  await sim.run(100)
  await sim.meeting(['Cleo', 'Dev', 'Eli'])
})

test('the largest knock, welcome and snapshot fit', async () => {
  const sim = plaintextSimulation()
  const names = Array.from({ length: 13 }, (_, i) => '語'.repeat(62) + String(i).padStart(2, '0'))
  const [ada, ...rest] = await sim.meeting(names)
  await appoint(sim, ada, ...rest.slice(0, 8))
  for (let i = 0; i < 14; i++) ada.participant.host.replaceLink()
  for (const one of rest.slice(8)) ada.participant.host.remove(memberOf(one))
  await openRooms(sim, ada, [rest[0]])
  ada.participant.host.setTimer(600)
  for (const one of rest.slice(0, 8)) one.participant.say('語'.repeat(1000))
  await sim.run(9000)
  rest[0].network.cut()
  await sim.run(4000)
  expect([ada, rest[0]].map(({ participant }) => participant.view.phase)).toEqual(['joined', 'joined'])
})
