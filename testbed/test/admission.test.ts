import { createHostRecord } from '@sotto/client'
import { DEFAULT_SETTINGS, encodeMessage } from '@sotto/protocol'
import { expect, test } from 'vitest'
import { kindOf, messageIn } from '../simulation/packets.ts'
import { inviteFrom } from '../simulation/simulation.ts'
import { endingOf, plaintextSimulation, namesSeenBy } from './helpers.ts'

test('a guest waits, with no sound and no roster, until the host admits them', async () => {
  const sim = plaintextSimulation()
  const [ada] = await sim.meeting(['Ada'])
  const ben = sim.guest('Ben', inviteFrom(ada), { bot: true })
  await sim.run(2000)
  expect(ben.participant.view).toMatchObject({ phase: 'waiting', people: [] })
  expect(
    sim.traffic
      .filter(({ actor }) => actor === ben)
      .map(kindOf)
      .filter((kind) => kind !== 'down heartbeat'),
  ).toEqual(['down hello', 'up join', 'down seated', 'down presence', 'down knock-request', 'up knock'])

  const [{ ticket, ...waiting }] = ada.participant.view.host.waiting
  expect(waiting).toEqual({ name: 'Ben', bot: true, room: 0, renamed: false })
  ada.participant.host.admit(ticket)
  await sim.run(2000)
  expect(await sim.listen()).toEqual({ Ada: 'Ben', Ben: 'Ada' })
  expect(ben.participant.view.people).toMatchObject([
    { name: 'Ada', host: true, me: false },
    { name: 'Ben', bot: true, me: true },
  ])
})

test('whoever is not let in learns why', async () => {
  const sim = plaintextSimulation({ limits: { people: 2, waiting: 1, meetings: 1 } })
  const [ada] = await sim.meeting(['Ada', 'Ben'])
  const invite = inviteFrom(ada)
  expect(await endingOf(sim, sim.guest('A', { ...invite, secret: new Uint8Array(20) }))).toBe('wrong-link')
  expect(await endingOf(sim, sim.host('C'))).toBe('limit')
  expect(
    await endingOf(sim, sim.host('D', {}, { ...ada.participant.hostRecord, settings: DEFAULT_SETTINGS })),
  ).toBe('other-settings')

  const denied = sim.guest('E', invite)
  expect(await endingOf(sim, sim.guest('F', invite))).toBe('limit')
  await sim.run(100)
  ada.participant.host.deny(ada.participant.view.host.waiting[0].ticket)
  expect(await endingOf(sim, denied)).toBe('denied')

  ada.participant.host.setWaitingRoom(false)
  expect(await endingOf(sim, sim.guest('G', invite))).toBe('full')
  expect(await sim.listen()).toMatchObject({ Ada: 'Ben', Ben: 'Ada' })

  ada.participant.host.end()
  expect(await endingOf(sim, ada)).toBe('ended')
  expect(await endingOf(sim, sim.guest('H', invite))).toBe('ended')
  expect(sim.hub.meetingCount).toBe(0)
  sim.killServer()
  expect(await endingOf(sim, sim.guest('I', invite))).toBe('unreachable')
})

test('only the holder of the host’s key can lead', async () => {
  const sim = plaintextSimulation()
  const [ada, ben] = await sim.meeting(['Ada', 'Ben'])
  const claim = sim.traffic.find((packet) => kindOf(packet) === 'up lead')
  const eve = sim.host('Eve', {}, createHostRecord(DEFAULT_SETTINGS))
  eve.network.tamper = (packet) => [kindOf(packet) === 'up lead' ? claim.bytes : packet.bytes]
  expect(await endingOf(sim, eve)).toBe('not-the-host')

  const { charter, key, signature } = messageIn(claim)
  const signed = { charter, leaderKey: key, signature }
  for (const order of [
    { type: 'end', notice: { ...signed, era: 0, date: 0 } },
    { type: 'dismiss', seat: 1, reason: 'denied', signed },
    { type: 'epoch-open', epoch: 9 },
  ]) {
    ben.network.inject('socket', encodeMessage(order))
  }
  expect(await sim.listen()).toMatchObject({ Ada: 'Ben', Ben: 'Ada' })
  expect(sim.hub.stats.messagesDropped).toEqual({ forbidden: 3 })
  expect(ada.participant.view.phase).toBe('joined')
})

test('someone who comes back before their old connection is gone has one name and one voice', async () => {
  const sim = plaintextSimulation()
  const [ada, ben] = await sim.meeting(['Ada', 'Ben'])
  sim.guest('Ben again', inviteFrom(ada), { name: 'Ben' }, ben.participant.guestRecord)
  expect(await endingOf(sim, ben)).toBe('replaced')
  await sim.run(2000)
  expect(namesSeenBy(ada)).toEqual(['Ada', 'Ben'])
  expect(await sim.listen()).toMatchObject({ Ada: 'Ben again' })
})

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

test('names that do not fit in one snapshot arrive over several of the same size', async () => {
  const sim = plaintextSimulation()
  const names = Array.from({ length: 24 }, (_, i) => `${i}`.padEnd(64, '名'))
  const actors = await sim.meeting(names)
  expect(namesSeenBy(actors.at(-1))).toEqual(names)
  for (const kind of ['up snapshot', 'up status', 'up knock']) {
    const sizes = sim.traffic
      .filter((packet) => kindOf(packet) === kind)
      .map((packet) => messageIn(packet).body.length)
    expect(new Set(sizes).size, kind).toBe(1)
  }
})

test('guests keep the key in force while their host keeps coming and going', async () => {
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

test('a guest whose path dies while they wait is at the door again when it is back', async () => {
  const sim = plaintextSimulation()
  const [ada] = await sim.meeting(['Ada'])
  const ben = sim.guest('Ben', inviteFrom(ada))
  await sim.run(500)
  const { tamper } = ben.network
  ben.network.tamper = () => []
  await sim.until(() => ada.participant.view.host.waiting.length === 0)
  ben.network.tamper = tamper
  await sim.until(() => ada.participant.view.host.waiting.length === 1)
  expect(ben.participant.view.phase).toBe('waiting')
})
