import { ChatRelay, MemberDirectory, Roster } from '@sotto/client/testing'
import { HIDDEN_ROOM, LIMITS, pack, unpackRoster } from '@sotto/protocol'
import { expect, test, vi } from 'vitest'
import { inviteFrom, memberOf } from '../../simulation/simulation.ts'
import {
  appoint,
  intercept,
  namesSeenBy,
  openRooms,
  patchForTest,
  plaintextSimulation,
  settle,
  takesOver,
} from '../helpers.ts'

/** Ben and Cleo are the Union, and Dev is the Employer. None of them has met the other side. */
async function mediation() {
  const sim = plaintextSimulation()
  const [ada, eli] = await sim.meeting(['Ada', 'Eli'])
  const { host } = ada.participant
  const invite = inviteFrom(ada)
  await appoint(sim, ada, eli)
  const [union, employer] = [host.addRoom('Union'), host.addRoom('Employer')]
  host.setPrivateRooms(true)
  host.openRooms()
  const read = vi.spyOn(MemberDirectory.prototype, 'update')
  const [ben, cleo, dev] = ['Ben', 'Cleo', 'Dev'].map((name) => sim.guest(name, invite))
  await sim.until(() => host.view.waiting.length === 3)
  for (const { ticket, name } of host.view.waiting) host.admit(ticket, name === 'Dev' ? employer : union)
  await sim.until(() => [ben, cleo, dev].every(({ participant }) => participant.view.sound === 'on'))
  await sim.run(1500)
  return { sim, host, invite, read, ada, eli, ben, cleo, dev }
}

test('a guest’s client is told nothing of who is in another room, and the chairs see all', async () => {
  const { sim, host, read, ada, eli, ben, dev } = await mediation()
  host.pin('Offer for the union', 1)
  ben.participant.say('語'.repeat(LIMITS.chatLength))
  host.visit(1)
  await settle(sim, ada)
  await sim.run(8000)
  expect(namesSeenBy(dev)).toEqual(['Ada', 'Eli', 'Dev'])
  expect(namesSeenBy(ben)).toEqual(['Ada', 'Eli', 'Ben', 'Cleo'])
  expect(eli.participant.view.people.map(({ room }) => room)).toEqual([1, 0, 1, 1, 2])
  expect(eli.participant.view.rooms).toEqual(['Union', 'Employer'])
  expect([ben, dev].map(({ participant }) => participant.view.pins.length)).toEqual([1, 0])

  const isDevs = (directory) =>
    directory.roster.find(({ room }) => room !== HIDDEN_ROOM)?.member === memberOf(dev)
  const given = read.mock.calls.filter((_, i) => isDevs(read.mock.contexts[i])).map(([snapshot]) => snapshot)
  const bytes = Buffer.from(pack(given))
  expect(['Employer', 'Cleo', 'Union', 'Offer'].map((text) => bytes.includes(text))).toEqual([
    true,
    false,
    false,
    false,
  ])
  const rooms = given.flatMap(({ roster }) =>
    unpackRoster(roster).flatMap(({ room, nextRoom }) => [room, nextRoom]),
  )
  expect(new Set(rooms)).toEqual(new Set([2, HIDDEN_ROOM]))
  expect(() => dev.participant.say('Who is there?', 'all')).toThrow('cannot write to everyone')
  expect(() => host.startPoll({ question: { kind: 'motion', text: 'Agreed?' } })).toThrow('shows its roll')
})

test('the longest message fits beside the hidden rooms of the largest meeting that can have them @long', async () => {
  const { sim, host, invite, ben, cleo } = await mediation()
  host.setWaitingRoom(false)
  for (let i = 5; i <= LIMITS.privateRoomsPeople; i++) sim.guest(`Guest ${i}`, invite, { deaf: true })
  await sim.run(6000)
  expect(host.view).toMatchObject({ placesLeft: 0, waitingCount: 1 })
  const text = '語'.repeat(LIMITS.chatLength)
  ben.participant.say(text)
  await sim.until(() => cleo.participant.view.chat[0]?.text === text)
})

test.each([
  ['a co-host’s replica', true],
  ['the members’ last snapshot', false],
])('the rooms stay apart and hidden under a leader who has them from %s', async (_, byReplica) => {
  const { sim, host, invite, ada, eli, cleo, dev } = await mediation()
  const earlier = ada.participant.hostRecord
  host.move(memberOf(cleo), 2)
  await settle(sim, ada)
  ada.participant.leave()
  if (byReplica) await takesOver(sim, eli)
  else await takesOver(sim, sim.host('Ada again', {}, earlier))
  await sim.run(2000)
  expect(await sim.listen()).toMatchObject({ Ben: '', Cleo: 'Dev', Dev: 'Cleo' })
  sim.reload(dev, invite)
  await sim.run(3000)
  expect(namesSeenBy(dev).filter((name) => !name.startsWith('Ada'))).toEqual(['Eli', 'Cleo', 'Dev'])
})

test('a chair knocks, and enters only when the room says so', async () => {
  const { sim, ada, eli, ben, cleo, dev } = await mediation()
  const knock = async () => {
    eli.participant.chair.knock(1)
    await sim.until(() => ben.participant.view.knocks.length === 1)
    return ben.participant.view.knocks[0]
  }
  const first = await knock()
  expect([first.name, dev.participant.view.knocks]).toEqual(['Eli', []])
  ben.participant.answerKnock(first.id, false)
  await sim.until(() => eli.participant.view.chair.knock?.refused)
  expect([eli.participant.view.me.nextRoom, cleo.participant.view.knocks]).toEqual([0, []])
  const second = await knock()
  await sim.run(100)
  cleo.participant.answerKnock(second.id, true)
  await sim.until(() => eli.participant.view.me.room === 1)
  await settle(sim, ada)
  expect((await sim.listen()).Eli).toBe('Ben Cleo')
})

test('a message for one person is unreadable to the leader, and a chair can write into a room', async () => {
  const sim = plaintextSimulation()
  const [ada, ben, cleo, dev] = await sim.meeting(['Ada', 'Ben', 'Cleo', 'Dev'])
  await openRooms(sim, ada, [ben, cleo], [dev])
  const relayed = vi.spyOn(ChatRelay.prototype, 'handlePiece')
  ben.participant.say('Between us two', { member: memberOf(dev) })
  cleo.participant.say('A word, chair', 'host')
  ada.participant.say('Five minutes', { room: 1 })
  expect(() => dev.participant.say('Hello', { room: 1 })).toThrow('Only the host or a co-host')
  await sim.run(3000)
  const chatOf = ({ participant }) =>
    participant.view.chat
      .map(({ name, to, room, text, state }) => `${name} to ${to ?? room}: ${text} ${state}`)
      .sort()
  const [notice, direct, word] = [
    'Ada to Room 1: Five minutes',
    'Ben to Dev: Between us two',
    'Cleo to Ada: A word, chair',
  ].map((line) => `${line} sent`)
  expect([ada, ben, cleo, dev].map(chatOf)).toEqual([
    [notice, word],
    [notice, direct],
    [notice, word],
    [direct],
  ])
  const pieces = Buffer.concat(relayed.mock.calls.map(([, { bytes }]) => bytes))
  expect([pieces.includes('Five minutes'), pieces.includes('Between us')]).toEqual([true, false])
})

test('someone for whom the leader has once published a false key stays warned', async () => {
  const sim = plaintextSimulation()
  const seat = vi.spyOn(Roster.prototype, 'seat')
  const [, ben, cleo] = await sim.meeting(['Ada', 'Ben', 'Cleo'])
  const [seated] = seat.mock.calls.find(([{ name }]) => name === 'Ben')
  for (const messageKey of [new Uint8Array(32).fill(9), seated.messageKey]) {
    Object.assign(seated, { messageKey })
    await sim.run(1000)
    expect([ben, cleo].map(({ participant }) => participant.view.falseKey)).toEqual([true, false])
  }
})

test('a room’s pinned text reaches whoever enters later, and never a room that takes its number', async () => {
  const sim = plaintextSimulation()
  const [ada, ben, cleo] = await sim.meeting(['Ada', 'Ben', 'Cleo'])
  const { host } = ada.participant
  const pinsOf = ({ participant }) => participant.view.pins.map(({ text }) => text.slice(0, 5))
  await openRooms(sim, ada, [ben], [cleo])
  const longest = host.pin('語'.repeat(LIMITS.pinLength))
  host.pin('First', 1)
  expect(() => host.pin('x'.repeat(LIMITS.pinLength + 1))).toThrow('at most 2000 characters')
  await sim.run(2000)
  expect([ben, cleo].map(pinsOf)).toEqual([['語語語語語', 'First'], ['語語語語語']])
  host.unpin(longest)
  host.move(memberOf(cleo), 1)
  host.move(memberOf(ben), 2)
  await settle(sim, ada)
  await sim.run(1000)
  expect([ben, cleo].map(pinsOf)).toEqual([[], ['First']])
  host.closeRooms()
  await settle(sim, ada)
  host.removeRoom(1)
  host.openRooms()
  await settle(sim, ada)
  expect([ben.participant.view.me.room, pinsOf(ben)]).toEqual([1, []])
})

test('rooms cannot be hidden while a poll shows its roll', async () => {
  const sim = plaintextSimulation()
  const [ada] = await sim.meeting(['Ada', 'Ben'])
  const { host } = ada.participant
  host.addRoom()
  host.setPrivateRooms(true)
  host.startPoll({ question: { kind: 'motion', text: 'Agreed?' }, showOfHands: true })
  expect(() => host.openRooms()).toThrow('shows its roll')
})

test('a guest cannot look for people in other rooms, by a new name or by a message', async () => {
  const { sim, ada, ben, dev } = await mediation()
  patchForTest(ChatRelay.prototype, 'handlePiece', (handle, writer, piece, rights) =>
    handle(writer, writer.name === 'Ben' ? { ...piece, to: memberOf(dev) } : piece, rights),
  )
  ben.participant.rename('Dev')
  for (const guest of [ben, dev]) guest.participant.say('A word', 'host')
  await sim.run(3000)
  expect(ben.participant.view.refusals).toEqual([expect.stringContaining('ask the host')])
  expect([ben, ada].map(({ participant }) => participant.view.chat)).toMatchObject([
    [{ state: 'refused' }],
    [{ name: 'Dev' }],
  ])
})

test('if the server never confirms that the rooms have closed, opening them again shows nobody as apart', async () => {
  const { sim, host, invite, ada, eli, ben } = await mediation()
  intercept(ada, { 'down masks-applied': (answer) => (answer.kind === 'rooms' ? [] : [answer]) })
  host.closeRooms()
  await sim.run(4000)
  host.openRooms()
  const fay = sim.guest('Fay', invite)
  await sim.until(() => host.view.waiting.length === 1)
  host.admit(host.view.waiting[0].ticket, 2)
  await sim.run(4000)
  expect(eli.participant.view.people.map(({ nextRoom }) => nextRoom)).toEqual([0, 0, 0, 0, 0])
  expect(ben.participant.view.me.nextRoom).not.toBe(ben.participant.view.me.room)
  expect(fay.participant.view.phase).toBe('waiting')
  ada.participant.leave()
  await takesOver(sim, eli)
  expect(await sim.listen()).toMatchObject({ Ben: 'Cleo', Dev: '' })
})
