import { ChatClient, MemberDirectory, PairChannel, RoomChatKeys } from '@sotto/client/testing'
import { pack } from '@sotto/protocol'
import { describe, expect, test, vi } from 'vitest'
import { type Actor, inviteFrom, memberOf } from '../simulation/simulation.ts'
import { openRooms, patchForTest, plaintextSimulation, settle } from './helpers.ts'

const chatOf = ({ participant }: Actor) =>
  participant.view.chat.map(({ name, text, room }) => `${name} to ${room ?? 'all'}: ${text}`)

test('chat reaches the room or everyone, and other rooms cannot read it even with an altered client', async () => {
  const sim = plaintextSimulation()
  const [ada, ben, cleo, dev] = await sim.meeting(['Ada', 'Ben', 'Cleo', 'Dev'])
  await openRooms(sim, ada, [ben, cleo], [dev])
  const notes = vi.spyOn(ChatClient.prototype, 'handleSnapshot')

  ben.participant.say('We can go to 4%')
  ben.participant.say('<b>Lunch</b> at one', 'all')
  expect(ben.participant.view.chat.map(({ state }) => state)).toEqual(['sending', 'sending'])
  await sim.run(2000)
  const both = ['Ben to Room 1: We can go to 4%', 'Ben to all: <b>Lunch</b> at one']
  expect([ada, ben, cleo, dev].map(chatOf)).toEqual([[both[1]], both, both, [both[1]]])
  const inSnapshots = Buffer.from(pack(notes.mock.calls.map(([snapshot]) => snapshot)))
  expect([inSnapshots.includes('Cleo'), inSnapshots.includes('go to 4%')]).toEqual([true, false])

  // Cleo still has the old key of room 1 after she is moved.
  ada.participant.host.move(memberOf(cleo), 2)
  await settle(sim, ada)
  ben.participant.say('Or to 5%')
  await sim.run(1200)
  expect(chatOf(ben)).toHaveLength(3)
  expect(chatOf(cleo)).toEqual(both)
})

test('the longest message arrives whole and only once, though the connection breaks', async () => {
  const sim = plaintextSimulation()
  const [ada, ben] = await sim.meeting(['Ada', 'Ben'])
  await openRooms(sim, ada, [ada, ben])
  const text = '語'.repeat(1000)
  expect(() => ben.participant.say(`${text}!`)).toThrow(/1 to 1000 characters/)
  ben.participant.say(text)
  await sim.run(1600)
  ben.network.cut()
  await sim.run(16_000)
  expect([ada, ben].map(chatOf)).toEqual([[`Ben to Room 1: ${text}`], [`Ben to Room 1: ${text}`]])
})

test('a message for a room that has closed is not passed to everyone, and its writer is told', async () => {
  const sim = plaintextSimulation()
  const [ada, ben] = await sim.meeting(['Ada', 'Ben'])
  await openRooms(sim, ada, [ben])
  ben.participant.say('語'.repeat(600))
  ada.participant.host.closeRooms()
  await sim.run(4000)
  expect(chatOf(ada)).toEqual([])
  expect(ben.participant.view.chat).toMatchObject([{ state: 'refused' }])
})

test('a leader’s message to the room that they have just entered waits for the snapshot that shows them there', async () => {
  const sim = plaintextSimulation()
  const [ada, ben] = await sim.meeting(['Ada', 'Ben'])
  await openRooms(sim, ada, [ben])
  let [written, late] = [false, undefined]
  patchForTest(ChatClient.prototype, 'handleSnapshot', (read, snapshot, me, pair) => {
    read(snapshot, me, pair)
    if (me === memberOf(ada)) late = () => read(snapshot, me, pair)
  })
  ada.participant.host.visit(1)
  ada.participant.subscribe(() => {
    if (written || ada.participant.view.me.room !== 1) return
    written = true
    ada.participant.say('I am here')
    late()
  })
  await sim.run(8000)
  expect(chatOf(ben)).toEqual(['Ada to Room 1: I am here'])
})

describe('a message reaches at most those whom its writer’s screen showed', () => {
  const LONG = 'x'.repeat(1000)

  test('when the rooms close while it is on its way', async () => {
    const sim = plaintextSimulation()
    const [ada, ben, cleo] = await sim.meeting(['Ada', 'Ben', 'Cleo'])
    await openRooms(sim, ada, [cleo])
    ben.participant.say(LONG)
    ada.participant.host.closeRooms()
    await sim.run(5000)
    expect([ada, ben, cleo].map((actor) => chatOf(actor).length)).toEqual([1, 1, 0])
  })

  test.each(['all', 'room'])('when someone is admitted meanwhile, and it is to %s', async (to) => {
    const sim = plaintextSimulation()
    const [ada, ben, cleo] = await sim.meeting(['Ada', 'Ben', 'Cleo'])
    await openRooms(sim, ada, [cleo])
    const dev = sim.guest('Dev', inviteFrom(ada))
    await sim.run(500)
    ben.participant.say(LONG, to)
    ada.participant.host.admitAll()
    await sim.run(5000)
    expect([ada, dev].map((actor) => chatOf(actor).length)).toEqual([1, 0])
    ben.participant.say('Welcome', to)
    await sim.run(1500)
    expect(chatOf(dev)).toHaveLength(1)
  })

  test.each([
    ['nobody else has come', [], 'sent'],
    ['someone else has come', ['Dev'], 'refused'],
  ])('when it waits for another leader, and %s', async (_, newcomers, state) => {
    const sim = plaintextSimulation()
    const [ada, ben] = await sim.meeting(['Ada', 'Ben'])
    const invite = inviteFrom(ada)
    ada.participant.host.setWaitingRoom(false)
    await sim.run(600)
    ada.participant.leave()
    ben.participant.say('Between us')
    const others = newcomers.map((name) => sim.guest(name, invite))
    await sim.run(1000)
    sim.reload(ada, invite)
    await sim.run(5000)
    expect(others.flatMap(chatOf)).toEqual([])
    expect(ben.participant.view.chat).toMatchObject([{ state }])
    expect(chatOf(ada)).toHaveLength(Number(state === 'sent'))
  })

  test('when its writer leads, and writes in the instant that the rooms open', async () => {
    const sim = plaintextSimulation()
    const [ada, ben, cleo] = await sim.meeting(['Ada', 'Ben', 'Cleo'])
    const { host } = ada.participant
    host.addRoom()
    for (const one of [ada, ben]) host.move(memberOf(one), 1)
    host.openRooms()
    await sim.until(() => ada.participant.view.me.room === 1)
    ada.participant.say('For this room')
    await sim.run(3000)
    expect([ben, cleo].map(chatOf)).toEqual([['Ada to Room 1: For this room'], []])
  })
})

test('an altered client learns neither who writes in another room, nor in which', async () => {
  const read = vi.spyOn(MemberDirectory.prototype, 'update')
  async function notesSeen(writer, text) {
    const sim = plaintextSimulation()
    const actors = await sim.meeting(['Ada', 'Ben', 'Cleo', 'Dev', 'Eli'])
    const [ada, ben, cleo, dev] = actors
    await openRooms(sim, ada, [ben, cleo], [dev])
    read.mockClear()
    actors[writer].participant.say(text)
    await sim.run(2000)
    expect(chatOf(actors[writer])).toHaveLength(1)
    const readable = (key, value) =>
      key === 'id' ? 'random' : value instanceof Uint8Array ? value.length : value
    const notes = read.mock.calls.flatMap(([snapshot]) =>
      snapshot.notes.filter(({ type }) => /chat|room-key/.test(type)),
    )
    return JSON.stringify(
      notes.map((note) => Object.entries(note).map(([key, value]) => [key, readable(key, value)])),
    )
  }
  const seen = await notesSeen(1, 'Yes')
  expect(seen).toContain('chat')
  expect(await notesSeen(3, 'We can go to four percent')).toBe(seen)
})

test('a room’s chat key is sent only to those who can open the snapshots, and not after it has been replaced', () => {
  const pair = new PairChannel(new Uint8Array(32))
  const present = [1, 2, 3].map((seat) => ({ seat, pair, record: { member: seat, roomNow: 0 } }))
  const keys = new RoomChatKeys()
  const sentTo = () => keys.deliveries.map(({ member }) => member)
  keys.update(1, present, new Set([1, 2]))
  expect(sentTo()).toEqual([1, 2])
  keys.update(2, present, new Set([1, 2, 3]))
  expect(sentTo()).toEqual([1, 2, 3])

  present[0].record.roomNow = 1
  keys.update(3, present, new Set([1, 2, 3]))
  expect(sentTo()).toEqual([1, 2, 3])
  expect([2, 3].map((counter) => keys.keyAt(counter, 0, present[1].record)?.length)).toEqual([undefined, 32])
})
