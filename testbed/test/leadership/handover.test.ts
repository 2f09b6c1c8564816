// One leader's decisions stay in force under the next, whatever state that one starts with.
import { SnapshotChannel } from '@sotto/client/testing'
import { describe, expect, test } from 'vitest'
import { kindOf } from '../../simulation/packets.ts'
import { inviteFrom, memberOf, voicesSince } from '../../simulation/simulation.ts'
import {
  admit,
  endingOf,
  ignoreMutes,
  intercept,
  leaveToCoHost,
  meetingLedByCoHost,
  meetingWithCoHost,
  namesSeenBy,
  patchForTest,
  plaintextSimulation,
  settle,
  takesOver,
  unplug,
} from '../helpers.ts'

describe('a co-host who leaves before the host returns', () => {
  async function afterCoHost(names) {
    const sim = plaintextSimulation()
    const [ada, ben, ...others] = await sim.meeting(names)
    const oldInvite = inviteFrom(ada)
    await leaveToCoHost(sim, ada, ben)
    ben.participant.host.replaceLink()
    const newInvite = inviteFrom(ben)
    const dev = sim.guest('Dev', newInvite)
    await admit(sim, ben, dev)
    return { sim, ada, ben, dev, others, oldInvite, newInvite }
  }

  test('passes on their link, admissions, mutes, rooms and removals through the members', async () => {
    ignoreMutes()
    const { sim, ada, ben, dev, others, oldInvite, newInvite } = await afterCoHost([
      'Ada',
      'Ben',
      'Cleo',
      'Eli',
      'Fay',
    ])
    const [cleo, eli, fay] = others
    ben.participant.host.mute(memberOf(cleo))
    ben.participant.host.remove(memberOf(fay))
    ben.participant.host.setLocked(true)
    ben.participant.host.addRoom('Union')
    for (const one of [dev, cleo]) ben.participant.host.move(memberOf(one), 1)
    ben.participant.host.openRooms()
    await settle(sim, ben)
    ben.participant.leave()
    const since = sim.scheduler.now + 300

    sim.reload(ada, oldInvite)
    await sim.run(15_000)
    expect(namesSeenBy(ada).sort()).toEqual(['Ada', 'Cleo', 'Dev', 'Eli'])
    expect(ada.participant.view).toMatchObject({
      rooms: ['Union'],
      host: { locked: true, waiting: [], mayBeLost: [] },
    })
    expect(inviteFrom(ada)).toEqual(newInvite)
    expect([ada, cleo, dev, eli].map((one) => voicesSince(one, since))).toEqual([
      ['Eli'],
      ['Dev'],
      [],
      ['Ada'],
    ])
    sim.reload(fay, oldInvite)
    expect(await endingOf(sim, fay)).toBe('removed')
  })

  test('passes on their link even if all remaining members joined by it', async () => {
    const { sim, ada, ben, oldInvite, newInvite } = await afterCoHost(['Ada', 'Ben'])
    ben.participant.leave()
    sim.reload(ada, oldInvite)
    await sim.run(15_000)
    expect(await sim.listen()).toMatchObject({ Ada: 'Dev', Dev: 'Ada' })
    expect(inviteFrom(ada)).toEqual(newInvite)
  })

  test('leaves the host with a warning of what may be lost, if no member remains', async () => {
    const { sim, ada, ben, dev, oldInvite, newInvite } = await afterCoHost(['Ada', 'Ben'])
    for (const { participant } of [ben, dev]) participant.leave()
    await sim.run(1000)
    sim.reload(ada, oldInvite)
    await sim.run(5000)
    expect(ada.participant.view.host.mayBeLost).toEqual(['handover'])
    expect(await endingOf(sim, sim.guest('Eli', newInvite))).toBe('wrong-link')
    expect(ada.participant.view.host.mayBeLost).toEqual(['handover', 'link'])
    ada.participant.dismissNotices()
    expect(ada.participant.view.host.mayBeLost).toEqual([])
  })

  test('does not lock out a guest who returns too late for the handover', async () => {
    const { sim, ada, ben, dev, oldInvite } = await afterCoHost(['Ada', 'Ben'])
    ben.participant.host.setLocked(true)
    await sim.run(1000)
    const plugIn = unplug(dev)
    ben.participant.leave()
    sim.reload(ada, oldInvite)
    await sim.run(12_000)
    plugIn()
    await sim.run(10_000)
    expect(ada.participant.view.host).toMatchObject({ locked: true, waiting: [{ name: 'Dev' }] })
  })

  test('does not undo what the host has decided on coming back', async () => {
    const { sim, ada, ben, oldInvite } = await afterCoHost(['Ada', 'Ben'])
    ben.participant.leave()
    sim.reload(ada, oldInvite)
    ada.participant.host.setLocked(true)
    ada.participant.host.replaceLink()
    const ownInvite = inviteFrom(ada)
    await sim.run(15_000)
    expect(ada.participant.view).toMatchObject({ orders: [], host: { locked: true } })
    expect([inviteFrom(ada), namesSeenBy(ada).sort()]).toEqual([ownInvite, ['Ada', 'Dev']])
  })
})

test('a host who only reloads is told of no loss', async () => {
  const { sim, ada } = await meetingWithCoHost()
  sim.reload(ada, inviteFrom(ada))
  await sim.run(6000)
  expect(ada.participant.view.host.mayBeLost).toEqual([])
})

describe('a leader with stale state', () => {
  async function withStaleCoHost(order) {
    const { sim, ada, ben, cleo, dev, invite } = await meetingWithCoHost('Cleo', 'Dev')
    const plugIn = unplug(ben)
    const devsRecord = dev.participant.guestRecord
    order(ada.participant.host, { ben, dev })
    await sim.run(4000)
    ada.participant.leave()
    return { sim, ben, cleo, invite, plugIn, devsRecord }
  }

  test.each(['stayed', 'has reloaded'])('learns of a removal from a member who %s', async (how) => {
    const { sim, ben, cleo, invite, plugIn, devsRecord } = await withStaleCoHost((host, { dev }) =>
      host.remove(memberOf(dev)),
    )
    const removed = sim.guest('Dev again', invite, { name: 'Dev' }, devsRecord)
    if (how !== 'stayed') sim.reload(cleo, invite)
    plugIn()
    await sim.run(20_000)
    expect(await sim.listen()).toMatchObject({ Ben: 'Cleo', Cleo: 'Ben' })
    expect(removed.participant.view.ending?.reason).toBe('removed')
    expect(voicesSince(removed, 0)).not.toContain('Cleo')
    expect(namesSeenBy(ben).sort()).toEqual(['Ben', 'Cleo'])
  })

  test('welcomes nobody whose handover the server withholds', async () => {
    const { sim, ben, cleo, invite, plugIn, devsRecord } = await withStaleCoHost((host, { dev }) =>
      host.remove(memberOf(dev)),
    )
    const removed = sim.guest('Dev again', invite, { name: 'Dev' }, devsRecord)
    intercept(cleo, { 'up handover': () => [] })
    plugIn()
    await sim.run(20_000)
    expect(namesSeenBy(ben).sort()).toEqual(['Ben', 'Dev'])
    expect(voicesSince(removed, 0)).toEqual(['Ben'])
  })

  test('steps down when a member shows that it was revoked, though the server hides that', async () => {
    const { sim, ben, cleo, invite, plugIn } = await withStaleCoHost((host, { ben: coHost }) =>
      host.revoke(memberOf(coHost)),
    )
    const [record, term] = [ben.participant.guestRecord, 9]
    ben.participant.leave()
    sim.actors[3].participant.leave()
    intercept(cleo, { 'up join': (join) => [{ ...join, charter: undefined }] })
    sim.restartServer()
    plugIn()
    const revoked = sim.guest('Ben again', invite, { name: 'Ben' }, { ...record, term })
    revoked.participant.host.setWaitingRoom(false)
    await sim.run(15_000)
    const newcomer = sim.guest('Eli', invite)
    await sim.run(3000)
    expect(revoked.participant.host).toBeUndefined()
    expect(newcomer.participant.view.phase).toBe('waiting')
  })
})

test('a handed-over snapshot that no leader signed changes nothing', async () => {
  const sim = plaintextSimulation()
  const [ada, ben] = await sim.meeting(['Ada', 'Ben'])
  ada.participant.host.mute(memberOf(ben))
  await settle(sim, ada)
  patchForTest(SnapshotChannel.prototype, 'open', (open, body) => {
    const { snapshot, signed } = open(body)
    return { snapshot: { ...snapshot, clock: [9e12, 0] }, signed: { ...signed, session: new Uint8Array(16) } }
  })
  await sim.run(600)
  const { clock } = ada.participant.hostRecord.ledger
  ben.network.cut()
  await sim.run(15_000)
  expect(sim.traffic.filter((packet) => kindOf(packet) === 'down member-handover')).toHaveLength(1)
  expect(ada.participant.hostRecord.ledger.clock).toEqual(clock)
  expect(ben.participant.view).toMatchObject({ phase: 'joined', me: { hostMuted: true } })
})

test('a host whose removal was never sent shows it to the co-host who has taken over', async () => {
  const { sim, ada, ben, cleo, invite } = await meetingWithCoHost('Cleo')
  const plugIn = unplug(ada)
  ada.participant.host.remove(memberOf(cleo))
  await takesOver(sim, ben)
  const since = sim.scheduler.now
  plugIn()
  sim.reload(ada, invite)
  await sim.run(6000)
  expect(cleo.participant.view.ending?.reason).toBe('removed')
  expect(voicesSince(cleo, since)).not.toContain('Ada')
})

test('a new leader is warned if the handed-over snapshot says nothing of a guest who was away', async () => {
  const { sim, ada, ben, dev } = await meetingWithCoHost('Cleo', 'Dev')
  const plugIn = unplug(ben)
  ada.participant.host.mute(memberOf(dev))
  dev.participant.leave()
  await sim.run(1500)
  ada.participant.leave()
  plugIn()
  await takesOver(sim, ben)
  await sim.run(4000)
  expect(ben.participant.view.host.mayBeLost).toEqual(['handover'])
})

test('someone whom a co-host removed can neither get back in nor clear the host’s warning', async () => {
  const { sim, ada, ben, invite } = await meetingWithCoHost()
  ada.participant.host.setLocked(true)
  await sim.run(1000)
  ada.participant.leave()
  await takesOver(sim, ben)
  ben.participant.host.setLocked(false)
  const dev = sim.guest('Dev', invite)
  await admit(sim, ben, dev)
  const member = memberOf(dev)
  const plugIn = unplug(dev)
  ben.participant.host.remove(member)
  ben.participant.host.setLocked(true)
  await sim.run(2000)
  ben.participant.leave()
  await sim.run(500)
  sim.reload(ada, invite)
  await sim.run(5000)
  expect(ada.participant.view.host.mayBeLost).toEqual(['handover'])
  plugIn()
  await sim.run(6000)
  const { mayBeLost, locked } = ada.participant.view.host
  expect({ mayBeLost, locked, hears: voicesSince(dev, sim.scheduler.now - 500) }).toEqual({
    mayBeLost: ['handover'],
    locked: true,
    hears: [],
  })
})

test('a removal outlasts the certificate of the co-host who made it', async () => {
  const { sim, ada, ben, dev, invite } = await meetingLedByCoHost('Cleo', 'Dev')
  ben.participant.host.remove(memberOf(dev))
  await sim.run(4000)
  sim.skippedMs += 13 * 3_600_000
  await sim.run(2000)
  sim.reload(ada, invite)
  await sim.run(14_000)
  const since = sim.scheduler.now
  sim.reload(dev, invite)
  await sim.run(4000)
  expect(voicesSince(dev, since)).toEqual([])
})

test('a member who missed a co-host’s whole session does not vouch for the host’s stale state', async () => {
  const { sim, ada, ben, cleo, dev, invite } = await meetingWithCoHost('Cleo', 'Dev')
  const plugIn = unplug(cleo)
  ada.participant.leave()
  await takesOver(sim, ben)
  ben.participant.host.remove(memberOf(dev))
  await sim.run(6000)
  ben.participant.leave()
  sim.restartServer()
  plugIn()
  await sim.run(10_000)
  sim.reload(ada, invite)
  await sim.run(6000)
  expect([namesSeenBy(ada), ada.participant.view.host.mayBeLost]).toEqual([['Ada', 'Cleo'], ['handover']])
})
