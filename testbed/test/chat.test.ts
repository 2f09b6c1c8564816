import { pack } from '@sotto/protocol'
import { expect, onTestFinished, test, vi } from 'vitest'
import { Chat } from '../../packages/client/src/session/member/chat.ts'
import { inviteFrom, memberOf } from '../simulation.ts'
import { openRooms, settle, rehearsal } from './stage.ts'

const chatOf = ({ participant }) =>
  participant.view.chat.map(({ name, text, room }) => `${name} to ${room ?? 'all'}: ${text}`)

test('chat reaches the room or everyone, and other rooms cannot read it even with an altered client', async () => {
  const sim = rehearsal()
  const [ada, ben, cleo, dev] = await sim.meeting(['Ada', 'Ben', 'Cleo', 'Dev'])
  await openRooms(sim, ada, [ben, cleo], [dev])
  const notes = vi.spyOn(Chat.prototype, 'read')
  onTestFinished(() => notes.mockRestore())

  ben.participant.say('We can go to 4%')
  ben.participant.say('<b>Lunch</b> at one', 'all')
  expect(ben.participant.view.chat.map(({ state }) => state)).toEqual(['sending', 'sending'])
  await sim.run(2000)
  const both = ['Ben to Room 1: We can go to 4%', 'Ben to all: <b>Lunch</b> at one']
  expect([ada, ben, cleo, dev].map(chatOf)).toEqual([[both[1]], both, both, [both[1]]])
  const inSnapshots = Buffer.from(pack(notes.mock.calls.map(([snapshot]) => snapshot)))
  expect([inSnapshots.includes('Cleo'), inSnapshots.includes('go to 4%')]).toEqual([true, false])

  // Cleo takes the room's old key with her.
  ada.participant.host.move(memberOf(cleo), 2)
  await settle(sim, ada)
  ben.participant.say('Or to 5%')
  await sim.run(1200)
  expect(chatOf(ben)).toHaveLength(3)
  expect(chatOf(cleo)).toEqual(both)
})

test('the longest message arrives whole and once, over a lost connection', async () => {
  const sim = rehearsal()
  const [ada, ben] = await sim.meeting(['Ada', 'Ben'])
  await openRooms(sim, ada, [ada, ben])
  const text = '語'.repeat(1000)
  expect(() => ben.participant.say(`${text}!`)).toThrow(/1 to 1000 characters/)
  ben.participant.say(text)
  await sim.run(1600)
  ben.wire.cut()
  await sim.run(16_000)
  expect([ada, ben].map(chatOf)).toEqual([[`Ben to Room 1: ${text}`], [`Ben to Room 1: ${text}`]])
})

test('a message for a room that has closed is not passed to everyone, and its writer is told', async () => {
  const sim = rehearsal()
  const [ada, ben] = await sim.meeting(['Ada', 'Ben'])
  await openRooms(sim, ada, [ben])
  ben.participant.say('語'.repeat(600))
  ada.participant.host.closeRooms()
  await sim.run(4000)
  expect(chatOf(ada)).toEqual([])
  expect(ben.participant.view.chat).toMatchObject([{ state: 'refused' }])
})

test('a hand and a call for help stay up until their owner or the host takes them down', async () => {
  const sim = rehearsal()
  const [ada, ben] = await sim.meeting(['Ada', 'Ben'])
  await openRooms(sim, ada, [ben])
  const seen = async () => {
    await sim.run(1500)
    return [ada, ben]
      .map(({ participant }) => participant.view.people.find(({ name }) => name === 'Ben'))
      .map(({ hand, help }) => [hand, help])
  }
  ben.participant.raiseHand()
  ben.participant.askForHelp()
  expect(await seen()).toEqual([
    [true, true],
    [true, true],
  ])
  sim.reload(ada, inviteFrom(ada))
  expect(await seen()).toEqual([
    [true, true],
    [true, true],
  ])
  ada.participant.host.lowerHand(memberOf(ben))
  expect(await seen()).toEqual([
    [false, true],
    [false, true],
  ])
  ben.participant.raiseHand()
  ada.participant.host.visit(1)
  expect(await seen()).toEqual([
    [true, false],
    [true, false],
  ])
  ben.participant.raiseHand(false)
  expect(await seen()).toEqual([
    [false, false],
    [false, false],
  ])
})
