// What one leader decided outlasts it, whatever state the next one has.
import { describe, expect, test } from 'vitest'
import { SnapshotChannel } from '../../packages/client/src/session/snapshot-channel.ts'
import { kindOf, messageIn } from '../simulation/packets.ts'
import { inviteFrom, memberOf, voicesSince } from '../simulation/simulation.ts'
import {
  appoint,
  cheat,
  endingOf,
  ignoreMutes,
  namesSeenBy,
  openRooms,
  plaintextSimulation,
  settle,
  spyOn,
  takesOver,
  unplug,
} from './helpers.ts'

describe('a host’s first device, when its network comes back after they moved to a second', () => {
  async function moved() {
    const sim = plaintextSimulation()
    const [first, ben] = await sim.meeting(['Ada', 'Ben'])
    const oldInvite = inviteFrom(first)
    first.participant.host.setWaitingRoom(false)
    await sim.run(1000)
    const plugIn = unplug(first)
    const second = sim.host('Ada again', {}, first.participant.hostRecord)
    await takesOver(sim, second)
    second.participant.host.setLocked(true)
    second.participant.host.replaceLink()
    await sim.run(1000)
    return { sim, first, second, ben, oldInvite, plugIn }
  }

  test('is told, and stays out', async () => {
    const { sim, first, second, ben, oldInvite, plugIn } = await moved()
    const since = sim.scheduler.now
    plugIn()
    await sim.run(5000)
    expect(first.participant.view.ending?.reason).toBe('replaced')
    expect(second.participant.view).toMatchObject({ phase: 'joined', host: { locked: true } })
    expect(voicesSince(ben, since)).toEqual(['Ada again'])
    expect(await endingOf(sim, sim.guest('Eve', oldInvite))).toBe('old-link')
  })

  test('is told by a member, if a server that has forgotten lets it lead', async () => {
    const { sim, first, second, ben, plugIn } = await moved()
    const since = sim.scheduler.now + 200
    unplug(second)
    sim.killServer()
    sim.startServer()
    plugIn()
    await sim.run(20_000)
    expect(first.participant.view.ending?.reason).toBe('replaced')
    expect(voicesSince(ben, since)).toEqual([])
  })

  test('can be chosen again, and then takes up what the second decided', async () => {
    const { sim, first, second, ben } = await moved()
    const newInvite = inviteFrom(second)
    first.network.offline = false
    sim.reload(first, newInvite)
    expect(await endingOf(sim, second)).toBe('replaced')
    await sim.run(5000)
    expect(first.participant.view.host).toMatchObject({ locked: true, mayBeLost: [] })
    expect(inviteFrom(first)).toEqual(newInvite)
    expect(await sim.listen()).toMatchObject({ [ben.name]: 'Ada' })
  })
})

describe('a co-host who leaves before the host returns', () => {
  async function afterCoHost(names) {
    const sim = plaintextSimulation()
    const [ada, ben, ...others] = await sim.meeting(names)
    const oldInvite = inviteFrom(ada)
    await appoint(sim, ada, ben)
    ada.participant.leave()
    await takesOver(sim, ben)
    ben.participant.host.replaceLink()
    const newInvite = inviteFrom(ben)
    const dev = sim.guest('Dev', newInvite)
    await sim.until(() => ben.participant.view.host.waiting.length > 0)
    ben.participant.host.admitAll()
    await sim.until(() => dev.participant.view.sound === 'on')
    return { sim, ada, ben, dev, others, oldInvite, newInvite }
  }

  test('leaves their link, admissions, mutes, rooms and removals with the members', async () => {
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

  test('is followed even if all who are left came by the new link', async () => {
    const { sim, ada, ben, oldInvite, newInvite } = await afterCoHost(['Ada', 'Ben'])
    ben.participant.leave()
    sim.reload(ada, oldInvite)
    await sim.run(15_000)
    expect(await sim.listen()).toMatchObject({ Ada: 'Dev', Dev: 'Ada' })
    expect(inviteFrom(ada)).toEqual(newInvite)
  })

  test('and takes the last member along, has the host told what may be lost', async () => {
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

  test('does not have a guest locked out who comes back too late to be vouched for', async () => {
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
  const sim = plaintextSimulation()
  const [ada, ben] = await sim.meeting(['Ada', 'Ben'])
  await appoint(sim, ada, ben)
  sim.reload(ada, inviteFrom(ada))
  await sim.run(6000)
  expect(ada.participant.view.host.mayBeLost).toEqual([])
})

describe('a leader with old state', () => {
  async function withStaleCoHost(order) {
    const sim = plaintextSimulation()
    const [ada, ben, cleo, dev] = await sim.meeting(['Ada', 'Ben', 'Cleo', 'Dev'])
    const invite = inviteFrom(ada)
    await appoint(sim, ada, ben)
    const plugIn = unplug(ben)
    const devsRecord = dev.participant.guestRecord
    order(ada.participant.host, { ben, dev })
    await sim.run(4000)
    ada.participant.leave()
    return { sim, ben, cleo, invite, plugIn, devsRecord }
  }

  test.each(['stayed', 'has reloaded'])('is shown a removal by a member who %s', async (how) => {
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
    cheat(cleo, { 'up handover': () => [] })
    plugIn()
    await sim.run(20_000)
    expect(namesSeenBy(ben).sort()).toEqual(['Ben', 'Dev'])
    expect(voicesSince(removed, 0)).toEqual(['Ben'])
  })

  test('steps down when a member shows that they were revoked, though the server hides it', async () => {
    const { sim, ben, cleo, invite, plugIn } = await withStaleCoHost((host, { ben: coHost }) =>
      host.revoke(memberOf(coHost)),
    )
    const [record, term] = [ben.participant.guestRecord, 9]
    ben.participant.leave()
    sim.actors[3].participant.leave()
    cheat(cleo, { 'up join': (join) => [{ ...join, charter: undefined }] })
    sim.killServer()
    sim.startServer()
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

test('a snapshot that no leader signed changes nothing', async () => {
  const sim = plaintextSimulation()
  const [ada, ben] = await sim.meeting(['Ada', 'Ben'])
  ada.participant.host.mute(memberOf(ben))
  await settle(sim, ada)
  // oxlint-disable-next-line typescript/unbound-method
  const { open } = SnapshotChannel.prototype
  spyOn(SnapshotChannel.prototype, 'open').mockImplementation(function (body) {
    const { snapshot, signed } = open.call(this, body)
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

describe('an order', () => {
  test.each(['end', 'deny'])('to %s, given during a reconnection, is carried out', async (order) => {
    const sim = plaintextSimulation()
    const [ada, ben] = await sim.meeting(['Ada', 'Ben'])
    const eve = sim.guest('Eve', inviteFrom(ada))
    await sim.until(() => ada.participant.view.host.waiting.length === 1)
    const plugIn = unplug(ada)
    await sim.until(() => ada.participant.view.phase === 'reconnecting')
    ada.participant.host[order](ada.participant.view.host.waiting[0].ticket)
    await sim.run(4000)
    const pending = ada.participant.view.orders
    plugIn()
    await sim.run(3000)
    expect(eve.participant.view.ending?.reason).toBe(order === 'end' ? 'ended' : 'denied')
    expect(ben.participant.view.phase).toBe(order === 'end' ? 'over' : 'joined')
    expect(pending).toEqual([{ state: 'pending', text: order === 'end' ? 'End the meeting' : 'Deny Eve' }])
    expect(ada.participant.view.orders).toEqual([])
  })

  test('that is given as the leader vanishes, and never arrives, is shown to have failed', async () => {
    const sim = plaintextSimulation()
    const [ada, ben, cleo] = await sim.meeting(['Ada', 'Ben', 'Cleo'])
    await appoint(sim, ada, ben)
    const plugIn = unplug(ada)
    ada.participant.host.mute(memberOf(cleo))
    ada.participant.host.setLocked(true)
    ada.participant.host.end()
    await takesOver(sim, ben)
    plugIn()
    await sim.run(20_000)
    expect(ada.participant.view.phase).toBe('joined')
    expect(ada.participant.view.orders).toEqual(
      ['End the meeting', 'Mute Cleo', 'Lock the meeting'].map((text) => ({ text, state: 'failed' })),
    )
  })

  test('that is lost like that has the host warned after a reload too', async () => {
    const sim = plaintextSimulation()
    const [ada, ben, cleo] = await sim.meeting(['Ada', 'Ben', 'Cleo'])
    const invite = inviteFrom(ada)
    await appoint(sim, ada, ben)
    const plugIn = unplug(ada)
    ada.participant.host.mute(memberOf(cleo))
    await takesOver(sim, ben)
    plugIn()
    sim.reload(ada, invite)
    await sim.run(10_000)
    expect(ada.participant.view.host.mayBeLost).toEqual(['handover'])
  })
})

describe('a known key', () => {
  test('knocks if its name has changed, even at a locked meeting by an old link', async () => {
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

  test('is listed while its owner is away, and can be removed', async () => {
    const sim = plaintextSimulation()
    const [ada, ben, cleo] = await sim.meeting(['Ada', 'Ben', 'Cleo'])
    const invite = inviteFrom(ada)
    await appoint(sim, ada, ben)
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

describe('a member who reconnects', () => {
  test('passes a waiting room that strangers have filled, and a removed member’s ticket fills little of it', async () => {
    const sim = plaintextSimulation({ limits: { waiting: 3 } })
    const [ada, ben, cleo] = await sim.meeting(['Ada', 'Ben', 'Cleo'])
    const [invite, record] = [inviteFrom(ada), cleo.participant.guestRecord]
    ada.participant.host.remove(memberOf(cleo))
    const copies = Array.from({ length: 8 }, (_, i) => sim.guest(`Copy ${i}`, invite, {}, record))
    for (const copy of copies) cheat(copy, { 'up knock': () => [] })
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
    // The server has yet to notice that this one is dead.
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
    cheat(cleo, { 'up join': (join) => [{ ...join, seatToken: messageIn(seated).token }] })
    sim.reload(cleo, invite)
    await sim.run(2000)
    const record = ben.participant.serverRecord()
    await sim.run(1000)
    expect((await record).seats.filter(({ admitted }) => admitted)).toHaveLength(2)
  })
})

test('a host whose removal never went out shows it to the co-host who has taken over', async () => {
  const sim = plaintextSimulation()
  const [ada, ben, cleo] = await sim.meeting(['Ada', 'Ben', 'Cleo'])
  const invite = inviteFrom(ada)
  await appoint(sim, ada, ben)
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

test('a leader who is made to step down goes on being warned, while their voice is under a key that they had replaced', async () => {
  const sim = plaintextSimulation()
  const [ada, ben] = await sim.meeting(['Ada', 'Ben'])
  const stepDown = [{ type: 'not-leading' }]
  cheat(ada, { 'down epoch-keys': () => [], 'down snapshot': () => stepDown.splice(0), 'up lead': () => [] })
  ada.participant.host.remove(memberOf(ben))
  await sim.run(2000)
  expect(ada.participant.view).toMatchObject({ host: undefined, changingKeys: true })
})

test('a host is warned if the snapshot that is handed over says nothing of a guest who was away', async () => {
  const sim = plaintextSimulation()
  const [ada, ben, , dev] = await sim.meeting(['Ada', 'Ben', 'Cleo', 'Dev'])
  await appoint(sim, ada, ben)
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

test('a server cannot keep a member’s snapshot from an old device by naming a small limit on messages', async () => {
  const sim = plaintextSimulation()
  const [first, ben] = await sim.meeting(['Ada', 'Ben'])
  first.participant.host.setWaitingRoom(false)
  await sim.run(1000)
  const plugIn = unplug(first)
  const second = sim.host('Ada again', {}, first.participant.hostRecord)
  await takesOver(sim, second)
  second.participant.host.setLocked(true)
  second.participant.host.replaceLink()
  await sim.run(1000)
  cheat(ben, { 'down hello': (hello) => [{ ...hello, limits: { ...hello.limits, messageBytes: 1 } }] })
  unplug(second)
  sim.killServer()
  sim.startServer()
  plugIn()
  await sim.run(8000)
  expect(namesSeenBy(first)).toEqual(['Ada'])
})

test('an old device stays out if the member has reloaded', async () => {
  const sim = plaintextSimulation()
  const [first, ben] = await sim.meeting(['Ada', 'Ben'])
  const oldInvite = inviteFrom(first)
  first.participant.host.setWaitingRoom(false)
  await sim.run(1000)
  const plugIn = unplug(first)
  const second = sim.host('Ada again', {}, first.participant.hostRecord)
  await takesOver(sim, second)
  second.participant.host.setLocked(true)
  second.participant.host.replaceLink()
  await sim.run(1000)
  second.participant.leave()
  sim.reload(ben, oldInvite)
  await sim.run(1000)
  plugIn()
  await sim.run(8000)
  expect(first.participant.view.ending?.reason).toBe('replaced')
})

test('a second device with a slow clock and an older key file is not thrown out by the first', async () => {
  const sim = plaintextSimulation()
  const [first] = await sim.meeting(['Ada', 'Ben'])
  const { hostRecord } = first.participant
  const keyFile = { ...hostRecord, ledger: { ...hostRecord.ledger, clock: undefined, people: [] } }
  const plugIn = unplug(first)
  sim.skippedMs -= 120_000
  const second = sim.host('Ada again', {}, keyFile)
  sim.skippedMs += 120_000
  await sim.run(6000)
  plugIn()
  await sim.run(6000)
  expect([first, second].map(({ participant }) => participant.view.ending?.reason)).toEqual([
    'replaced',
    undefined,
  ])
})

test('someone whom a co-host removed does not walk in and clear the warning', async () => {
  const sim = plaintextSimulation()
  const [ada, ben] = await sim.meeting(['Ada', 'Ben'])
  const invite = inviteFrom(ada)
  await appoint(sim, ada, ben)
  ada.participant.host.setLocked(true)
  await sim.run(1000)
  ada.participant.leave()
  await takesOver(sim, ben)
  ben.participant.host.setLocked(false)
  const dev = sim.guest('Dev', invite)
  await sim.until(() => ben.participant.view.host.waiting.length > 0)
  ben.participant.host.admitAll()
  await sim.until(() => dev.participant.view.sound === 'on')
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
  const sim = plaintextSimulation()
  const [ada, ben, , dev] = await sim.meeting(['Ada', 'Ben', 'Cleo', 'Dev'])
  const invite = inviteFrom(ada)
  await appoint(sim, ada, ben)
  ada.participant.leave()
  await takesOver(sim, ben)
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

test('an adopted row does not put someone into a later plan’s caucus', async () => {
  const sim = plaintextSimulation()
  const [ada, ben, cleo, dev, eli] = await sim.meeting(['Ada', 'Ben', 'Cleo', 'Dev', 'Eli'])
  const invite = inviteFrom(ada)
  await appoint(sim, ada, ben)
  ada.participant.leave()
  await takesOver(sim, ben)
  await openRooms(sim, ben, [dev])
  ben.participant.leave()
  dev.participant.leave()
  sim.reload(ada, invite)
  await sim.run(15_000)
  const { host } = ada.participant
  host.closeRooms()
  await settle(sim, ada)
  await sim.run(35_000)
  host.renameRoom(1, 'Other side')
  for (const one of [cleo, eli]) host.move(memberOf(one), 1)
  host.openRooms()
  await settle(sim, ada)
  const since = sim.scheduler.now
  sim.reload(dev, invite)
  await sim.run(6000)
  expect(voicesSince(dev, since)).toEqual(['Ada'])
})

test('someone absent is not kept in a room of the plan before the co-host’s', async () => {
  const sim = plaintextSimulation()
  const [ada, ben, cleo, dev, eli] = await sim.meeting(['Ada', 'Ben', 'Cleo', 'Dev', 'Eli'])
  const invite = inviteFrom(ada)
  await appoint(sim, ada, ben)
  await openRooms(sim, ada, [dev])
  dev.participant.leave()
  ada.participant.leave()
  await takesOver(sim, ben)
  const { host } = ben.participant
  host.closeRooms()
  await settle(sim, ben)
  for (const one of [cleo, eli]) host.move(memberOf(one), 1)
  host.openRooms()
  await settle(sim, ben)
  ben.participant.leave()
  sim.reload(ada, invite)
  await sim.run(15_000)
  const since = sim.scheduler.now
  sim.reload(dev, invite)
  await sim.run(6000)
  expect(voicesSince(dev, since)).toEqual(['Ada'])
})

test('those who were away keep their rooms, if the co-host moved nobody', async () => {
  const sim = plaintextSimulation()
  const [ada, ben, cleo, dev] = await sim.meeting(['Ada', 'Ben', 'Cleo', 'Dev'])
  const invite = inviteFrom(ada)
  await appoint(sim, ada, ben)
  await openRooms(sim, ada, [ada, dev])
  for (const { participant } of [dev, ada]) participant.leave()
  await takesOver(sim, ben)
  ben.participant.leave()
  sim.reload(ada, invite)
  await sim.run(15_000)
  sim.reload(dev, invite)
  await sim.run(6000)
  expect([ada, cleo, dev].map(({ participant }) => participant.view.me.room)).toEqual([1, 0, 1])
})

test('a revocation that cannot be sent is shown', async () => {
  const sim = plaintextSimulation()
  const [ada, ben] = await sim.meeting(['Ada', 'Ben'])
  await appoint(sim, ada, ben)
  unplug(ada)
  ada.participant.host.revoke(memberOf(ben))
  await takesOver(sim, ben)
  expect(ada.participant.view.orders).not.toEqual([])
})

test('an old device that has led alone for a moment still takes up what members show it the next time', async () => {
  const sim = plaintextSimulation()
  const [first] = await sim.meeting(['Ada', 'Ben'])
  const oldInvite = inviteFrom(first)
  first.participant.leave()
  const second = sim.host('Ada again', {}, first.participant.hostRecord)
  await takesOver(sim, second)
  second.participant.host.replaceLink()
  await sim.run(1000)
  second.participant.leave()
  cheat(first, { 'down member-knock': () => [] })
  sim.reload(first, oldInvite)
  await sim.run(1000)
  cheat(first, {})
  sim.reload(first, oldInvite)
  await sim.run(3000)
  expect(inviteFrom(first)).toEqual(inviteFrom(second))
})

test('a leader whose seat the server has taken away is still shown to hold the key', async () => {
  const sim = plaintextSimulation()
  const [ada, ben] = await sim.meeting(['Ada', 'Ben'])
  const lies = [{ type: 'member-left', seat: 1 }]
  cheat(ada, { 'down snapshot-request': (cue) => [cue, ...lies.splice(0)] })
  await sim.until(() => ben.participant.view.epoch === 2)
  expect([namesSeenBy(ben), ben.participant.view.absentKeyHolders.count]).toEqual([['Ben'], 1])
})

test('a member who missed a co-host’s whole time in charge does not vouch for the host’s old state', async () => {
  const sim = plaintextSimulation()
  const [ada, ben, cleo, dev] = await sim.meeting(['Ada', 'Ben', 'Cleo', 'Dev'])
  const invite = inviteFrom(ada)
  await appoint(sim, ada, ben)
  const plugIn = unplug(cleo)
  ada.participant.leave()
  await takesOver(sim, ben)
  ben.participant.host.remove(memberOf(dev))
  await sim.run(6000)
  ben.participant.leave()
  sim.killServer()
  sim.startServer()
  plugIn()
  await sim.run(10_000)
  sim.reload(ada, invite)
  await sim.run(6000)
  expect([namesSeenBy(ada), ada.participant.view.host.mayBeLost]).toEqual([['Ada', 'Cleo'], ['handover']])
})

test('a co-host whom the host’s old device never met is not revoked in silence', async () => {
  const sim = plaintextSimulation()
  const [ada, cleo] = await sim.meeting(['Ada', 'Cleo'])
  const oldRecord = ada.participant.hostRecord
  const ben = sim.guest('Ben', inviteFrom(ada))
  await sim.until(() => ada.participant.view.host.waiting.length > 0)
  ada.participant.host.admitAll()
  await sim.until(() => ben.participant.view.sound === 'on')
  await appoint(sim, ada, ben)
  ada.participant.leave()
  const old = sim.host('Ada', {}, oldRecord)
  await sim.run(15_000)
  const coHosts = cleo.participant.view.people.filter(({ coHost }) => coHost)
  expect([coHosts, old.participant.view.host.mayBeLost]).toEqual([[], ['handover']])
})
