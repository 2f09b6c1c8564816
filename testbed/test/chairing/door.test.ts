import { createHostRecord, inviteLinkOf, personalLinksOf, withDetails, withRoll } from '@sotto/client'
import { DEFAULT_SETTINGS, DOOR_NOTICE_BYTES, LIMITS, parseInvite } from '@sotto/protocol'
import { expect, test } from 'vitest'
import { APP_URL, inviteFrom, memberOf, voicesSince } from '../../simulation/simulation.ts'
import { admit, endingOf, intercept, namesSeenBy, plaintextSimulation, settle, unplug } from '../helpers.ts'

const RECORD = () => createHostRecord({ ...DEFAULT_SETTINGS, sampleRate: 8000 })
const ROLL = [
  { name: 'Ben', weight: 3, room: 'Union' },
  { name: 'Cleo', room: 'Employer' },
  { name: 'Dev', weight: 2, proxy: 'Ben' },
]

async function meetingWithRoll() {
  const sim = plaintextSimulation()
  const record = withRoll(RECORD(), ROLL, 6)
  const ada = sim.host('Ada', {}, record)
  await sim.until(() => ada.participant.view.sound === 'on')
  const [ben, cleo] = personalLinksOf(record, APP_URL).map(({ link }) => parseInvite(link))
  return { sim, ada, host: ada.participant.host, links: { ben, cleo } }
}

test('an early guest has the title from the link, then the host’s message, and inside the agenda', async () => {
  const sim = plaintextSimulation()
  const details = { title: 'General meeting', startsAt: Date.UTC(2030, 1), agenda: '1. Pay\n2. Hours' }
  const record = withDetails(RECORD(), details)
  const ben = sim.guest('Ben', parseInvite(inviteLinkOf(record, APP_URL)))
  await sim.run(500)
  expect(ben.participant.view).toMatchObject({
    early: true,
    details: { title: details.title, startsAt: details.startsAt },
  })
  const ada = sim.host('Ada', {}, record)
  ada.participant.host.setDoorMessage('We begin in five minutes')
  await sim.until(() => ben.participant.view.doorMessage === 'We begin in five minutes')
  expect(ben.participant.view.details.agenda).toBeUndefined()
  await admit(sim, ada, ben)
  await sim.until(() => ben.participant.view.details.agenda)
  expect(ben.participant.view.details).toEqual(details)
})

test('personal links name who knocks, lead straight into their rooms, and make the quorum', async () => {
  const { sim, ada, host, links } = await meetingWithRoll()
  host.openRooms()
  const [ben, cleo] = [sim.guest('Benjamin', links.ben), sim.guest('Cleo', links.cleo)]
  await sim.until(() => host.view.waiting.length === 2)
  expect(host.view.waiting).toMatchObject([
    { name: 'Benjamin', invitedAs: 'Ben', room: 1, linkUsed: false },
    { invitedAs: 'Cleo', room: 2 },
  ])
  host.admit(host.view.waiting[0].ticket)
  await sim.until(() => ben.participant.view.sound === 'on')
  expect(host.view.attendance).toMatchObject({ present: 5, total: 6, hasQuorum: false })
  await admit(sim, ada, cleo)
  await settle(sim, ada)
  expect(host.view.attendance.entries.map(({ present }) => present)).toEqual(['link', 'link', 'proxy'])
  expect(host.view.attendance.hasQuorum).toBe(true)
  expect([ada, ben, cleo].map((actor) => voicesSince(actor, 0))).toEqual([[], [], []])
  host.visit(1)
  await settle(sim, ada)
  expect(await sim.listen()).toEqual({ Ada: 'Benjamin', Benjamin: 'Ada', Cleo: '' })
})

test('someone who is admitted to a room as the rooms open never hears the main room, nor is heard there', async () => {
  const sim = plaintextSimulation()
  const [ada, ben] = await sim.meeting(['Ada', 'Ben'])
  const { host } = ada.participant
  const cleo = sim.guest('Cleo', inviteFrom(ada))
  await sim.until(() => host.view.waiting.length === 1)
  const [{ ticket }, room] = [host.view.waiting[0], host.addRoom()]
  expect(() => host.admit(ticket, room)).toThrow('Open the rooms first')
  ada.network.uplinkMbits = 2
  host.openRooms()
  host.admit(ticket, room)
  host.admitAll()
  await sim.until(() => cleo.participant.view.sound === 'on')
  await settle(sim, ada)
  expect(cleo.participant.view.me.room).toBe(room)
  expect([cleo, ben].map((actor) => voicesSince(actor, 0))).toEqual([[], ['Ada']])
})

test.each([
  ['the host’s connection breaks', ({ ada }) => ada.network.cut()],
  ['the guest reloads', ({ sim, ada, cleo }) => sim.reload(cleo, inviteFrom(ada))],
  ['the rooms are closed again', ({ ada }) => ada.participant.host.closeRooms()],
])('an admission that waits for the rooms is shown as pending, and as failed if %s', async (_, interrupt) => {
  const sim = plaintextSimulation()
  const [ada] = await sim.meeting(['Ada', 'Ben'])
  const { host } = ada.participant
  const cleo = sim.guest('Cleo', inviteFrom(ada))
  await sim.until(() => host.view.waiting.length === 1)
  const room = host.addRoom()
  intercept(ada, { 'down masks-applied': () => [] })
  host.openRooms()
  host.admit(host.view.waiting[0].ticket, room)
  await sim.run(3000)
  expect(ada.participant.view.orders).toEqual([{ state: 'pending', text: 'Admit Cleo' }])
  interrupt({ sim, ada, cleo })
  await sim.run(5000)
  expect(ada.participant.view.orders).toEqual([{ state: 'failed', text: 'Admit Cleo' }])
  expect(host.view.waiting).toMatchObject([{ name: 'Cleo' }])
})

test('an admission that waited for the rooms stays pending until a snapshot confirms it', async () => {
  const sim = plaintextSimulation()
  const [ada] = await sim.meeting(['Ada', 'Ben'])
  const { host } = ada.participant
  sim.guest('Cleo', inviteFrom(ada))
  await sim.until(() => host.view.waiting.length === 1)
  const room = host.addRoom()
  host.openRooms()
  host.admit(host.view.waiting[0].ticket, room)
  intercept(ada, { 'up snapshot': (snapshot) => (host.view.waiting.length > 0 ? [snapshot] : []) })
  await sim.until(() => host.view.waiting.length === 0)
  await sim.run(3500)
  expect(ada.participant.view.orders).toContainEqual({ state: 'pending', text: 'Admit Cleo' })
})

test('with no waiting room, a guest who comes as the rooms open gets in though they are closed again', async () => {
  const sim = plaintextSimulation()
  const [ada] = await sim.meeting(['Ada', 'Ben'])
  const { host } = ada.participant
  host.setWaitingRoom(false)
  host.addRoom()
  ada.network.uplinkMbits = 2
  host.openRooms()
  sim.guest('Cleo', inviteFrom(ada))
  await sim.run(1200)
  expect(host.view.waiting).toMatchObject([{ name: 'Cleo' }])
  host.closeRooms()
  await sim.run(5000)
  expect(namesSeenBy(ada)).toEqual(['Ada', 'Ben', 'Cleo'])
})

test('a personal link that has been used is marked, and does not walk in', async () => {
  const { sim, host, links } = await meetingWithRoll()
  host.setWaitingRoom(false)
  const ben = sim.guest('Ben', links.ben)
  await sim.until(() => ben.participant.view.me)
  sim.guest('Ben', links.ben)
  await sim.run(2000)
  expect(host.view.waiting).toMatchObject([{ invitedAs: 'Ben', linkUsed: true }])
})

test('two people with one name are told apart, a new name is told to all, and both outlast reloads', async () => {
  const sim = plaintextSimulation()
  const [ada, ben, twin] = await sim.meeting(['Ada', 'Ben', 'ben'])
  const invite = inviteFrom(ada)
  expect(namesSeenBy(ben)).toEqual(['Ada', 'Ben', 'ben (2)'])
  twin.participant.rename('ADA')
  await sim.until(() => twin.participant.view.refusals.length > 0)
  expect(twin.participant.view.refusals).toEqual(['Someone here has that name already.'])
  twin.participant.rename('Ben Okoro')
  await sim.run(30_000)
  expect(twin.participant.view.refusals.at(-1)).toContain('once in half a minute')
  twin.participant.rename('Ben Okoro')
  ada.participant.host.rename(memberOf(ben), 'Ben Weber')
  await sim.run(2000)
  expect(ben.participant.journal.events.filter(({ type }) => type === 'renamed')).toMatchObject([
    { formerName: 'Ben', name: 'Ben Weber' },
    { formerName: 'ben (2)', name: 'Ben Okoro' },
  ])
  for (const actor of [ada, twin]) sim.reload(actor, invite)
  await sim.run(4000)
  expect(namesSeenBy(twin).sort()).toEqual(['Ada', 'Ben Okoro', 'Ben Weber'])
  expect(() => ben.participant.rename('\u2800'.repeat(3))).toThrow('Enter a name')
})

test('a lock from an earlier sitting lets people wait, and a fresh one sends them away', async () => {
  const sim = plaintextSimulation()
  const [ada] = await sim.meeting(['Ada'])
  const invite = inviteFrom(ada)
  ada.participant.host.setLocked(true)
  ada.participant.leave()
  sim.guest('Ben', invite)
  await sim.run(1000)
  sim.reload(ada, invite)
  await sim.until(() => ada.participant.view.host.waiting.length === 1)
  expect(ada.participant.view.host.locked).toBe(true)
  ada.participant.host.setLocked(true)
  expect(await endingOf(sim, sim.guest('Cleo', invite))).toBe('locked')
})

test('turning the waiting room off lets in those who wait', async () => {
  const sim = plaintextSimulation()
  const [ada] = await sim.meeting(['Ada'])
  sim.guest('Ben', inviteFrom(ada))
  await sim.until(() => ada.participant.view.host.waiting.length === 1)
  ada.participant.host.setWaitingRoom(false)
  await sim.run(1500)
  expect(namesSeenBy(ada)).toEqual(['Ada', 'Ben'])
})

test('a member whom a host with an older record does not know is told that they are at the door', async () => {
  const sim = plaintextSimulation()
  const ada = sim.host('Ada')
  const earlier = ada.participant.hostRecord
  const ben = sim.guest('Ben', inviteFrom(ada))
  await admit(sim, ada, ben)
  const plugIn = unplug(ben)
  ada.participant.leave()
  const again = sim.host('Ada again', {}, earlier)
  await sim.run(6000)
  plugIn()
  await sim.until(() => again.participant.view.host.waiting.length === 1)
  await sim.run(1000)
  expect(ben.participant.view).toMatchObject({ phase: 'waiting', hostAway: false, microphone: 'connecting' })
})

test('a guest cannot take the name, and so the vote, of someone on the roll, but the host can give it', async () => {
  const { sim, ada, host } = await meetingWithRoll()
  const eli = sim.guest('Eli', inviteFrom(ada))
  await admit(sim, ada, eli)
  eli.participant.rename('ben')
  await sim.run(2000)
  expect([eli.participant.view.refusals.length, host.view.attendance.present]).toEqual([1, 0])
  host.rename(memberOf(eli), 'Ben')
  expect(host.view.attendance.present).toBe(5)
})

test('the longest title, note and name fit the door’s notice, a personal knock and an order', async () => {
  const sim = plaintextSimulation()
  const [title, note, name] = [LIMITS.titleLength, LIMITS.doorMessageLength, LIMITS.nameLength].map(
    (length) => '語'.repeat(length),
  )
  const record = withRoll(withDetails(RECORD(), { title, startsAt: 2e12 }), [{ name }])
  const ada = sim.host('Ada', {}, record)
  await sim.until(() => ada.participant.view.sound === 'on')
  ada.participant.host.setDoorMessage(note)
  const guest = sim.guest(name, parseInvite(personalLinksOf(record, APP_URL)[0].link))
  await sim.until(() => guest.participant.view.doorMessage === note)
  expect(ada.participant.view.chair.waiting).toMatchObject([{ invitedAs: name }])
  ada.participant.host.admitAll()
  await sim.until(() => guest.participant.view.sound === 'on')
  guest.participant.rename('話'.repeat(LIMITS.nameLength))
  await sim.until(() => namesSeenBy(ada).includes('話'.repeat(LIMITS.nameLength)))
})

test('a member who comes back by somebody else’s personal link does not become that person', async () => {
  const { sim, ada, host, links } = await meetingWithRoll()
  const eli = sim.guest('Eli', inviteFrom(ada))
  await admit(sim, ada, eli)
  sim.reload(eli, links.ben)
  await sim.run(3000)
  expect([host.view.waiting, host.view.attendance.present]).toMatchObject([
    [{ name: 'Eli', invitedAs: 'Ben' }],
    0,
  ])
  sim.reload(eli, inviteFrom(ada))
  await sim.run(3000)
  expect([namesSeenBy(ada), host.view.attendance.present]).toEqual([['Ada', 'Eli'], 0])
})

test('a member who waits with somebody else’s link does not gain their row as the waiting room is turned off', async () => {
  const { sim, ada, host, links } = await meetingWithRoll()
  const eli = sim.guest('Eli', inviteFrom(ada))
  await admit(sim, ada, eli)
  sim.reload(eli, links.ben)
  const ben = sim.guest('Ben', links.ben)
  await sim.until(() => host.view.waiting.length === 2)
  host.admit(host.view.waiting.find(({ name }) => name === 'Ben').ticket)
  await sim.until(() => ben.participant.view.me)
  host.setWaitingRoom(false)
  await sim.run(35_000)
  ben.participant.leave()
  await sim.run(2000)
  expect([namesSeenBy(ada), host.view.attendance.present]).toEqual([['Ada', 'Eli'], 0])
})

test('a new link voids the personal links of those who have not come', async () => {
  const { sim, ada, host, links } = await meetingWithRoll()
  await admit(sim, ada, sim.guest('Benjamin', links.ben))
  host.replaceLink()
  sim.guest('Mal', { ...inviteFrom(ada), pass: links.cleo.pass })
  sim.guest('Cleo', parseInvite(host.personalLinks()[1].link))
  await sim.until(() => host.view.waiting.length === 2)
  const invitedAs = Object.fromEntries(host.view.waiting.map((one) => [one.name, one.invitedAs]))
  expect([invitedAs, host.view.attendance.present]).toEqual([{ Mal: undefined, Cleo: 'Cleo' }, 5])
})

test('a server that shows a member the door, and lets them back later, does not open their microphone', async () => {
  const sim = plaintextSimulation()
  const [ada] = await sim.meeting(['Ada'])
  const ben = sim.guest('Ben', inviteFrom(ada), { attended: true })
  await admit(sim, ada, ben)
  const lies = [
    { type: 'knock-request', nonce: new Uint8Array(16) },
    { type: 'door-notice', body: new Uint8Array(DOOR_NOTICE_BYTES) },
  ]
  intercept(ben, { 'down snapshot': () => lies.splice(0, 1), 'up knock': () => [] })
  await sim.run(35_000)
  expect(ben.participant.view.phase).toBe('waiting')
  intercept(ben, {})
  await sim.until(() => ben.participant.view.phase === 'joined')
  expect(ben.participant.view.microphone).toBe('muted')
})
