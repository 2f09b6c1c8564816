import { createHostRecord } from '@sotto/client'
import { DEFAULT_SETTINGS, encodeMessage } from '@sotto/protocol'
import { describe, expect, test } from 'vitest'
import { kindOf, messageIn } from '../simulation/packets.ts'
import { inviteFrom, Simulation } from '../simulation/simulation.ts'
import {
  endingOf,
  intercept,
  leaveToCoHost,
  meetingWithCoHost,
  namesSeenBy,
  plaintextSimulation,
  takesOver,
} from './helpers.ts'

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
      .filter((kind) => kind !== 'down heartbeat' && kind !== 'down door-notice'),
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

test('whoever is not admitted is told why', async () => {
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

  // A leader who ignores the server's limit.
  intercept(ada, { 'down snapshot-request': (request) => [{ ...request, mostPeople: 3 }] })
  ada.participant.host.setWaitingRoom(false)
  await sim.run(600)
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

test('a guest whose network fails in the waiting room is waiting again when it is back', async () => {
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

describe('a member whose key the leader knows', () => {
  test('has to knock under a new name, and may do so at a locked meeting by an old link', async () => {
    const sim = plaintextSimulation()
    const [ada, ben] = await sim.meeting(['Ada', 'Ben'])
    const [invite, record] = [inviteFrom(ada), ben.participant.guestRecord]
    ben.participant.leave()
    ada.participant.host.setLocked(true)
    ada.participant.host.replaceLink()
    await sim.run(500)
    sim.guest('Ben again', invite, { name: 'Ada' }, record)
    await sim.run(1500)
    expect(namesSeenBy(ada)).toEqual(['Ada'])
    expect(ada.participant.view.host.waiting).toMatchObject([
      { name: 'Ada', renamed: true, formerName: 'Ben' },
    ])
  })

  test('is listed while away, and can be removed', async () => {
    const { sim, ada, ben, cleo, invite } = await meetingWithCoHost('Cleo')
    cleo.participant.leave()
    await sim.run(1000)
    ada.participant.leave()
    await takesOver(sim, ben)
    const { absent } = ben.participant.view.host
    expect(absent).toMatchObject([{ name: 'Cleo' }])
    ben.participant.host.remove(absent[0].member)
    sim.reload(cleo, invite)
    expect(await endingOf(sim, cleo)).toBe('removed')
  })
})

test('a knock that is sent during a change of leader is not refused as a wrong link', async () => {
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

test('a locked meeting and a replaced link turn strangers away, and let members back', async () => {
  const sim = plaintextSimulation()
  const [ada, ben, cleo] = await sim.meeting(['Ada', 'Ben', 'Cleo'])
  const { host } = ada.participant
  const old = inviteFrom(ada)
  const waiter = sim.guest('Dev', old)
  await sim.until(() => host.view.waiting.length === 1)
  host.replaceLink()
  const current = inviteFrom(ada)
  expect(await endingOf(sim, waiter)).toBe('old-link')
  expect(await endingOf(sim, sim.guest('Eli', old))).toBe('old-link')
  host.setLocked(true)
  expect(await endingOf(sim, sim.guest('Fay', current))).toBe('locked')

  // The lock and the new link pass to a co-host.
  await leaveToCoHost(sim, ada, cleo)
  sim.reload(ben, old)
  await sim.until(() => ben.participant.view.sound === 'on')
  expect(inviteFrom(cleo)).toEqual(current)
  expect(await endingOf(sim, sim.guest('Gus', current))).toBe('locked')
  cleo.participant.host.setLocked(false)
  expect(await endingOf(sim, sim.guest('Hal', old))).toBe('old-link')
  sim.guest('Ida', current)
  await sim.until(() => cleo.participant.view.host.waiting.length === 1)
})
