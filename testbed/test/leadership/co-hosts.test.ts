import { HostRecord } from '@sotto/client'
import { StateReplicator, WaitingRoom } from '@sotto/client/testing'
import { encodeMessage } from '@sotto/protocol'
import { expect, test } from 'vitest'
import { messageIn } from '../../simulation/packets.ts'
import {
  type Actor,
  inviteFrom,
  memberOf,
  type Simulation,
  voicesSince,
} from '../../simulation/simulation.ts'
import {
  appoint,
  endingOf,
  gapsIn,
  ignoreMutes,
  leaveToCoHost,
  meetingLedByCoHost,
  meetingWithCoHost,
  openRooms,
  patchForTest,
  plaintextSimulation,
  settle,
  takesOver,
  unplug,
  REMOVAL_GAP,
} from '../helpers.ts'

const leaders = (sim: Simulation) =>
  sim.actors.filter(({ participant }) => participant.host && !participant.view.ending).map(({ name }) => name)
const codesOf = (actors: Actor[]) => new Set(actors.map(({ participant }) => participant.view.securityCode))

function withoutCharter(packet) {
  const message = messageIn(packet)
  return message?.type === 'join' ? encodeMessage({ ...message, charter: undefined }) : packet.bytes
}

test('one co-host takes over with mutes, rooms and removals as they were, and the host gets back what changed', async () => {
  ignoreMutes()
  const sim = plaintextSimulation()
  const [ada, ben, cleo, dev, eli, fay] = await sim.meeting(['Ada', 'Ben', 'Cleo', 'Dev', 'Eli', 'Fay'])
  const invite = inviteFrom(ada)
  ada.participant.host.mute(memberOf(eli))
  await openRooms(sim, ada, [cleo, dev, eli])
  await appoint(sim, ada, ben, cleo)
  const [since, heardBefore] = [sim.scheduler.now, cleo.heard.length]

  ada.participant.leave()
  await sim.until(() => dev.participant.view.hostAway)
  expect(leaders(sim)).toEqual([])
  await takesOver(sim, ben)
  await sim.run(2000)
  expect(leaders(sim)).toEqual(['Ben'])
  expect(dev.participant.view).toMatchObject({ hostAway: false, rooms: ['Room 1'] })
  expect(() => ben.participant.host.appoint(memberOf(dev))).toThrow('Only the host')
  expect(() => ben.participant.host.remove(memberOf(cleo))).toThrow('Only the host')

  ben.participant.host.remove(memberOf(fay))
  ben.participant.host.mute(memberOf(ben))
  await settle(sim, ben)
  sim.reload(ada, invite)
  await sim.until(() => ben.participant.host === undefined)
  await takesOver(sim, ada)
  expect(leaders(sim)).toEqual(['Ada'])
  expect(await sim.listen()).toMatchObject({ Ada: '', Ben: 'Ada', Cleo: 'Dev', Eli: 'Cleo Dev' })
  expect(voicesSince(cleo, since)).toEqual(['Dev'])
  expect(gapsIn(cleo, 'Dev', heardBefore)).toBeLessThan(REMOVAL_GAP)
  sim.reload(fay, invite)
  expect(await endingOf(sim, fay)).toBe('removed')
})

test('a host who only reloads keeps the lead, and one whose tab freezes loses it until it thaws', async () => {
  const { sim, ada, ben } = await meetingWithCoHost()
  let benLed = false
  ben.participant.subscribe(() => (benLed ||= ben.participant.host !== undefined))
  sim.reload(ada, inviteFrom(ada))
  await sim.run(8000)
  expect(benLed).toBe(false)

  const { tamper } = ada.network
  ada.network.tamper = (packet) => (packet.direction === 'up' ? [] : [packet.bytes])
  await sim.until(() => benLed)
  await sim.run(50)
  expect(leaders(sim)).toEqual(['Ben'])
  ada.network.tamper = tamper
  ada.network.cut()
  await sim.until(() => ada.participant.host, 30_000)
  await sim.run(3000)
  expect(leaders(sim)).toEqual(['Ada'])
  expect(await sim.listen()).toEqual({ Ada: 'Ben', Ben: 'Ada' })
})

test('a co-host who leads brings the meeting back after a restart, and after their own reload', async () => {
  const sim = plaintextSimulation()
  const [ada, ben, cleo] = await sim.meeting(['Ada', 'Ben', 'Cleo', 'Dev'])
  const invite = inviteFrom(ada)
  ada.participant.host.mute(memberOf(cleo))
  await leaveToCoHost(sim, ada, ben)
  for (const fault of [() => sim.restartServer(), () => sim.reload(ben, invite)]) {
    fault()
    await sim.run(4000)
    expect(await sim.listen()).toEqual({ Ada: '', Ben: 'Dev', Cleo: 'Ben Dev', Dev: 'Ben' })
  }
})

test.each([
  ['has expired', (sim) => (sim.skippedMs = 12 * 3_600_000)],
  ['was revoked', (_, ada, ben) => ada.participant.host.revoke(memberOf(ben))],
])(
  'a co-host’s certificate that %s is refused by members, even if a restarted server lets them lead',
  async (_, lapse) => {
    const { sim, ada, ben, cleo, invite } = await meetingWithCoHost('Cleo')
    const [kept, certifiedAt] = [{ ...ben.participant.guestRecord, term: 9 }, sim.date()]
    lapse(sim, ada, ben)
    await sim.run(1000)
    expect(cleo.participant.view.people.filter(({ coHost }) => coHost)).toEqual([])
    ada.participant.leave()
    ben.participant.leave()

    // The server and the usurper have both put their clocks back, and the server ignores charters that members bring.
    sim.killServer()
    sim.hub = sim.createHub(() => certifiedAt)
    const usurper = sim.guest('Usurper', invite, {}, kept, { date: () => certifiedAt })
    cleo.network.tamper = (packet) => [withoutCharter(packet)]
    // The usurper's client is altered to ignore the charter in a knock.
    patchForTest(WaitingRoom.prototype, 'open', (open, ...given) => {
      return { ...open(...given), charter: undefined, offer: undefined }
    })
    await sim.run(5000)
    expect(usurper.participant.view.people.map(({ name }) => name)).toContain('Cleo')
    expect(cleo.participant.view).toMatchObject({ phase: 'reconnecting', sound: 'connecting' })
    expect(cleo.participant.dropped.refused).toBeGreaterThan(0)
    expect(voicesSince(usurper, 0)).toEqual([])
  },
)

test('a leader whose certificate expires steps down', async () => {
  const { sim } = await meetingLedByCoHost('Cleo')
  sim.skippedMs = 12 * 3_600_000
  await sim.run(8000)
  expect(leaders(sim)).toEqual([])
  expect(await sim.listen()).toMatchObject({ Ben: 'Cleo', Cleo: 'Ben' })
})

test('a meeting that the server splits shows two security codes, and has one leader again when it is rejoined', async () => {
  const sim = plaintextSimulation()
  const actors = await sim.meeting(['Ada', 'Ben', 'Cleo', 'Dev', 'Eli'])
  const [ada, ben, cleo, dev, eli] = actors
  await appoint(sim, ada, cleo)
  expect(codesOf(actors).size).toBe(1)

  const elsewhere = sim.createHub()
  for (const actor of [cleo, dev]) {
    actor.hub = elsewhere
    actor.network.cut()
  }
  await takesOver(sim, cleo)
  await sim.run(2000)
  expect(leaders(sim)).toEqual(['Ada', 'Cleo'])
  expect([[ada, ben], [cleo, dev], actors].map((group) => codesOf(group).size)).toEqual([1, 1, 2])
  ada.participant.host.remove(memberOf(eli))
  cleo.participant.host.mute(memberOf(dev))
  await sim.run(3000)

  for (const actor of [cleo, dev]) {
    actor.hub = undefined
    actor.network.cut()
  }
  await sim.run(10_000)
  expect(leaders(sim)).toEqual(['Ada'])
  expect(codesOf([ada, ben, cleo, dev]).size).toBe(1)
  expect(await sim.listen()).toMatchObject({ Ada: 'Ben Cleo', Dev: 'Ada Ben Cleo' })
  // The orders of both halves stay in force.
  sim.reload(eli, inviteFrom(ada))
  expect(await endingOf(sim, eli)).toBe('removed')
})

test('someone whose mute a stale leader has forgotten is not heard', async () => {
  const { sim, ada, ben, cleo } = await meetingWithCoHost('Cleo')
  unplug(ben)
  ada.participant.host.mute(memberOf(cleo))
  await settle(sim, ada)
  const since = sim.scheduler.now
  ada.participant.leave()
  // Cleo stays away until it is too late to hand her snapshot over to the new leader.
  unplug(cleo)
  ben.network.offline = false
  await takesOver(sim, ben)
  await sim.run(30_000)
  cleo.network.offline = false
  await sim.run(3000)
  expect(cleo.participant.view).toMatchObject({
    muted: true,
    mutedBy: 'new-leader',
    me: { hostMuted: false },
  })
  expect(ben.participant.view.host.mayBeLost).toEqual(['handover'])
  expect(voicesSince(ben, since)).toEqual([])
})

test('a co-host cannot keep the host out', async () => {
  const { sim, ada, ben, invite } = await meetingLedByCoHost()
  const { charter, key, signature } = sim.traffic
    .map(messageIn)
    .findLast((message) => message?.type === 'lead')
  const signed = { charter, leaderKey: key, signature }
  ben.network.tamper = (packet) => {
    const { type, seat } = messageIn(packet) ?? {}
    return [
      type === 'knock-request' && seat
        ? encodeMessage({ type: 'dismiss', seat, reason: 'removed', signed })
        : packet.bytes,
    ]
  }
  sim.reload(ada, invite)
  await sim.until(() => ada.participant.view.sound === 'on')
  expect(leaders(sim)).toEqual(['Ada'])
})

test('a co-host who deletes themselves from the leader state is revoked when the host is back', async () => {
  const { sim, ada, ben, invite } = await meetingLedByCoHost()
  patchForTest(StateReplicator.prototype, 'nextPage', (nextPage, state) => {
    return nextPage({
      ...state,
      people: state.people.filter(({ member }) => member !== memberOf(ben)),
    })
  })
  sim.reload(ada, invite)
  await sim.until(() => ben.participant.host === undefined)
  await sim.run(100)
  expect(ada.participant.hostRecord.charter.coHosts).toEqual([])
})

test('no epoch number from a server or a co-host spoils the host’s record, or stops the next key', async () => {
  const sim = plaintextSimulation()
  const [ada, ben] = await sim.meeting(['Ada', 'Ben'])
  const invite = inviteFrom(ada)
  const { tamper } = ada.network
  ada.network.inject('socket', encodeMessage({ type: 'epoch-open', epoch: 0xffff_ffff }))
  await sim.run(50)
  expect(sim.hub.stats.messagesDropped.epoch).toBe(1)
  ada.network.tamper = (packet) => {
    const message = messageIn(packet)
    return [
      message?.type === 'leading' ? encodeMessage({ ...message, lastEpoch: 0xffff_ffff }) : packet.bytes,
    ]
  }
  sim.reload(ada, invite)
  await sim.run(1000)
  expect(HostRecord.safeParse(ada.participant.hostRecord).success).toBe(true)
  ada.network.tamper = tamper
  sim.reload(ada, invite)
  await sim.until(() => ben.participant.view.epoch > 1)
})
