import { createHostRecord, mergeRecords, withRoll } from '@sotto/client'
import { replicationKeyOf, StateReplicator } from '@sotto/client/testing'
import {
  DEFAULT_SETTINGS,
  Documents,
  ENTRY_RULES_BYTES,
  EntryRules,
  INVITE_SECRET_BYTES,
  LEADER_STATE_ENTRIES_BYTES,
  LEADER_STATE_PAGE_BYTES,
  LeaderStatePage,
  LIMITS,
  parseInvite,
} from '@sotto/protocol'
import { expect, test } from 'vitest'
import { inviteFrom, memberOf } from '../../simulation/simulation.ts'
import {
  admit,
  appoint,
  intercept,
  meetingWithCoHost,
  openRooms,
  patchForTest,
  plaintextSimulation,
  settle,
  takesOver,
  unplug,
} from '../helpers.ts'

const LONGEST_VERSIONS = Object.fromEntries(
  Documents.keyof().options.map((name) => [name, [2 ** 31, 2 ** 31]]),
)
const LONG_ROLL = Array.from({ length: 300 }, (_, i) => ({ name: `Member ${i}` }))

const pinsOf = ({ participant }) => participant.view.pins.map(({ text }) => text)

async function hostReturns(sim, ada, invite) {
  sim.reload(ada, invite)
  await sim.until(() => ada.participant.view.me?.leader, 30_000)
  await sim.run(5000)
}

test('a long roll does not keep a new co-host from taking over, nor is it lost by that', async () => {
  const sim = plaintextSimulation()
  const [ada, ben] = await sim.meeting(['Ada', 'Ben'])
  const invite = inviteFrom(ada)
  ada.participant.host.setRoll(Array.from({ length: 1000 }, (_, i) => ({ name: `Member ${i}` })))
  await appoint(sim, ada, ben)
  ada.participant.leave()
  await takesOver(sim, ben)
  sim.reload(ada, invite)
  await sim.until(() => ada.participant.view.me?.leader)
  expect(ada.participant.view.host.attendance.total).toBe(1000)
})

test('a host who comes back keeps the pinned text and the long roll that a co-host has changed, though a snapshot is lost', async () => {
  const { sim, invite, ada, ben } = await meetingWithCoHost()
  ada.participant.host.setRoll([{ name: 'Ben' }])
  await sim.run(1000)
  ada.participant.leave()
  await takesOver(sim, ben)
  ben.participant.host.pin('語'.repeat(2000))
  ben.participant.host.setRoll(LONG_ROLL)
  sim.reload(ada, invite)
  let snapshots = 0
  intercept(ada, { 'down snapshot': (snapshot) => (++snapshots === 20 ? [] : [snapshot]) })
  await sim.until(() => ada.participant.view.me?.leader, 60_000)
  await sim.run(5000)
  expect(ada.participant.view).toMatchObject({
    host: { attendance: { total: 300 }, mayBeLost: [] },
    pins: [{ text: '語'.repeat(2000) }],
  })
})

test('a host who will not wait for a co-host’s roll leads at once, and is told what may be lost', async () => {
  const { sim, invite, ada, ben } = await meetingWithCoHost()
  ada.participant.leave()
  await takesOver(sim, ben)
  ben.participant.host.setRoll(Array.from({ length: 1000 }, (_, i) => ({ name: `Member ${i}` })))
  sim.reload(ada, invite)
  await sim.run(3000)
  ada.participant.takeBackLead()
  await sim.until(() => ada.participant.view.me?.leader, 3000)
  expect(ada.participant.view.host.mayBeLost).toEqual(['handover'])
})

test('a co-host who lacks the host’s newest roll does not put the older one back', async () => {
  const { sim, invite, ada, ben } = await meetingWithCoHost()
  ada.participant.host.setRoll([{ name: 'Ben' }])
  await sim.run(1000)
  ada.participant.host.setRoll(LONG_ROLL)
  await sim.run(1000)
  ada.participant.leave()
  await takesOver(sim, ben)
  expect(ben.participant.view.host).toMatchObject({ attendance: { total: 1 }, mayBeLost: ['handover'] })
  sim.reload(ada, invite)
  await sim.until(() => ada.participant.view.me?.leader)
  expect(ada.participant.view.host.attendance.total).toBe(300)
})

test('a roll that the host prepares while a co-host leads is kept', async () => {
  const { sim, ada, ben } = await meetingWithCoHost()
  ada.participant.host.setRoll([{ name: 'Ben' }])
  await sim.run(1000)
  ada.participant.leave()
  await takesOver(sim, ben)
  const back = sim.host(
    'Ada',
    {},
    withRoll(ada.participant.hostRecord, [{ name: 'Ben' }, { name: 'Dev', room: 'Union' }], 1, sim.date()),
  )
  await takesOver(sim, back)
  await sim.run(2000)
  expect(back.participant.view.host).toMatchObject({
    attendance: { total: 2 },
    rooms: { names: ['Union'] },
    mayBeLost: [],
  })
  expect(ben.participant.view.chair.attendance.total).toBe(2)
})

test('texts that the host pins with no connection go up when they lead again', async () => {
  const { sim, ada, ben, cleo } = await meetingWithCoHost('Cleo')
  await openRooms(sim, ada, [cleo])
  ada.participant.host.pin('Agenda')
  await sim.run(1000)
  const plugIn = unplug(ada)
  ada.participant.host.pin('Offer', 1)
  await takesOver(sim, ben)
  plugIn()
  await sim.until(() => !ben.participant.host, 30_000)
  await sim.run(5000)
  expect([pinsOf(cleo), ada.participant.view.host.mayBeLost]).toEqual([['Agenda', 'Offer'], []])
})

test.each([
  ['passes through two co-hosts', [], ({ ben }) => ben.participant.leave()],
  ['is changed by a new link', ['handover'], ({ ben }) => ben.participant.host.replaceLink()],
])('an older roll that %s does not replace the host’s', async (_, mayBeLost, act) => {
  const meeting = await meetingWithCoHost('Cleo')
  const { sim, invite, ada, ben, cleo } = meeting
  await appoint(sim, ada, cleo)
  ada.participant.host.setRoll([{ name: 'Ben' }])
  await sim.run(1000)
  ada.participant.host.setRoll(LONG_ROLL)
  await sim.run(1000)
  ada.participant.leave()
  await takesOver(sim, ben)
  act(meeting)
  await sim.run(10_000)
  await hostReturns(sim, ada, invite)
  expect(ada.participant.view.host).toMatchObject({ attendance: { total: 300 }, mayBeLost })
})

test('a room’s text does not go to another room that has taken its number under a co-host', async () => {
  const { sim, invite, ada, ben, cleo } = await meetingWithCoHost('Cleo')
  for (const name of ['Union', 'Employer']) ada.participant.host.addRoom(name)
  ada.participant.host.pin('Agenda')
  ada.participant.host.pin('Our lowest offer', 1)
  await sim.run(1500)
  ada.participant.leave()
  await takesOver(sim, ben)
  const { host } = ben.participant
  host.removeRoom(1)
  host.move(memberOf(cleo), 1)
  host.openRooms()
  await settle(sim, ben)
  ben.participant.leave()
  await hostReturns(sim, ada, invite)
  expect([cleo.participant.view.me.room, pinsOf(cleo)]).toEqual([1, ['Agenda']])
})

test('a co-host who lacks the newest pins shows none of the older ones to a room', async () => {
  const { sim, ada, ben, cleo } = await meetingWithCoHost('Cleo')
  const { host } = ada.participant
  for (const name of ['Union', 'Employer']) host.addRoom(name)
  host.pin('Our lowest offer', 1)
  await sim.run(1500)
  host.removeRoom(1)
  for (const letter of '語言文') host.pin(letter.repeat(2000))
  await sim.run(1500)
  ada.participant.leave()
  await takesOver(sim, ben)
  ben.participant.host.move(memberOf(cleo), 1)
  ben.participant.host.openRooms()
  await settle(sim, ben)
  await sim.run(2000)
  expect([pinsOf(cleo), ben.participant.view.host.mayBeLost]).toEqual([[], ['handover']])
})

test('a host is told of a roll that left with a co-host', async () => {
  const { sim, invite, ada, ben } = await meetingWithCoHost('Cleo')
  ada.participant.leave()
  await takesOver(sim, ben)
  ben.participant.host.setRoll([{ name: 'Cleo' }])
  await sim.run(1000)
  ben.participant.leave()
  await hostReturns(sim, ada, invite)
  expect(ada.participant.view.host.mayBeLost).toEqual(['handover'])
})

test('someone whom a co-host admitted by a personal link, under another name, keeps their row', async () => {
  const { sim, invite, ada, ben } = await meetingWithCoHost('Cleo')
  ada.participant.host.setRoll([{ name: 'Dev', weight: 3 }])
  const [{ link }] = ada.participant.host.personalLinks()
  await sim.run(1000)
  ada.participant.leave()
  await takesOver(sim, ben)
  const dev = sim.guest('Devendra', parseInvite(link))
  await admit(sim, ben, dev)
  await sim.run(1000)
  ben.participant.leave()
  await hostReturns(sim, ada, invite)
  expect(ada.participant.view.host.waiting).toMatchObject([{ invitedAs: 'Dev', renamed: false }])
  await admit(sim, ada, dev)
  expect(ada.participant.view.host.attendance.present).toBe(3)
})

test('an import keeps the roll that was written last, with its rooms', () => {
  const [monday, wednesday] = [Date.UTC(2030, 0, 7), Date.UTC(2030, 0, 9)]
  const record = createHostRecord(DEFAULT_SETTINGS)
  const older = withRoll(withRoll(record, [{ name: 'Ben' }], 1, monday), [{ name: 'Cleo' }], 1, monday)
  const newer = withRoll(record, [{ name: 'Dev', room: 'Union' }], 1, wednesday)
  for (const merged of [mergeRecords(older, newer), mergeRecords(newer, older)])
    expect(merged.ledger).toMatchObject({
      documents: { roll: { entries: [{ name: 'Dev' }] } },
      breakouts: { names: ['Union'] },
    })
})

test('an import keeps the host’s new roll over an older one that a co-host has changed, and warns', async () => {
  const { sim, invite, ada, ben } = await meetingWithCoHost()
  ada.participant.host.setRoll([{ name: 'Ben' }, { name: 'Cleo' }])
  await sim.run(1000)
  const onDesktop = ada.participant.hostRecord
  ada.participant.leave()
  await takesOver(sim, ben)
  ben.participant.host.replaceLink()
  await hostReturns(sim, ada, invite)
  const [laptop, desktop] = [
    ada.participant.hostRecord,
    withRoll(onDesktop, [{ name: 'Dev' }], 1, sim.date()),
  ]
  for (const merged of [mergeRecords(laptop, desktop), mergeRecords(desktop, laptop)])
    expect(merged.ledger).toMatchObject({
      documents: { roll: { entries: [{ name: 'Dev' }] } },
      incomplete: true,
    })
})

test('a co-host who changed the pins with no connection is shown those of the co-host who took over', async () => {
  const { sim, ada, ben, cleo, dev } = await meetingWithCoHost('Cleo', 'Dev')
  await appoint(sim, ada, cleo)
  ada.participant.host.pin('Agenda')
  await sim.run(1000)
  ada.participant.leave()
  await takesOver(sim, ben)
  const plugIn = unplug(ben)
  ben.participant.host.unpin(ben.participant.view.pins[0].id)
  ben.participant.host.pin('Motion')
  await takesOver(sim, cleo)
  plugIn()
  await sim.until(() => !ben.participant.host, 30_000)
  await sim.run(5000)
  expect([ben, cleo, dev].map(pinsOf)).toEqual([['Agenda'], ['Agenda'], ['Agenda']])
})

test('a co-host follows the host’s pins, though both copies have lost their version', async () => {
  const { sim, invite, ada, ben } = await meetingWithCoHost('Cleo')
  const { host } = ada.participant
  host.pin('Offer', host.addRoom())
  host.pin('First draft')
  await sim.run(1500)
  host.unpin(ada.participant.view.pins[1].id)
  for (const letter of '語言文') host.pin(letter.repeat(2000))
  await sim.run(1500)
  ada.participant.leave()
  await takesOver(sim, ben)
  expect(pinsOf(ben)).toEqual(['First draft'])
  const plugIn = unplug(ben)
  await hostReturns(sim, ada, invite)
  plugIn()
  await sim.run(60_000)
  expect(pinsOf(ben)).toEqual(['語', '言', '文'].map((letter) => letter.repeat(2000)))
})

test('a roll that an altered co-host gave another does not outlast the host’s return', async () => {
  const { sim, invite, ada, ben, cleo } = await meetingWithCoHost('Cleo')
  await appoint(sim, ada, cleo)
  ada.participant.host.setRoll([{ name: 'Ben' }])
  await sim.run(1000)
  ada.participant.leave()
  await takesOver(sim, ben)
  let lies = true
  const forged = { entries: [{ name: 'Mal', weight: 99, pass: '00'.repeat(10) }] }
  patchForTest(StateReplicator.prototype, 'nextPage', (nextPage, state, chair) =>
    nextPage(
      lies ? { ...state, documents: { roll: forged }, documentVersions: LONGEST_VERSIONS } : state,
      chair,
    ),
  )
  await sim.run(2000)
  expect(cleo.participant.view.chair.attendance.total).toBe(99)
  lies = false
  await hostReturns(sim, ada, invite)
  expect(cleo.participant.view.chair.attendance.total).toBe(1)
})

test('the fullest page of the leader’s state fits its padding', () => {
  const count = 16
  const entries = Array.from({ length: count }, () => new Uint8Array(LEADER_STATE_ENTRIES_BYTES / count - 2))
  const page = {
    ...Object.fromEntries(Object.keys(LeaderStatePage.shape).map((name) => [name, true])),
    versions: LONGEST_VERSIONS,
    endedEra: Date.UTC(2100, 1),
    entries,
  }
  expect(replicationKeyOf(new Uint8Array(32)).seal(page, LEADER_STATE_PAGE_BYTES)).toHaveLength(1024)
})

test('the fullest entry rules fit their padding', () => {
  const rules = {
    ...Object.fromEntries(Object.keys(EntryRules.shape).map((name) => [name, true])),
    replaced: 2 ** 31,
    away: 2 ** 31,
    secrets: Array.from({ length: LIMITS.inviteLinks }, () => new Uint8Array(INVITE_SECRET_BYTES)),
    versions: LONGEST_VERSIONS,
  }
  expect(replicationKeyOf(new Uint8Array(32)).seal(rules, ENTRY_RULES_BYTES)).toHaveLength(ENTRY_RULES_BYTES)
})
