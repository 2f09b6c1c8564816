import { expect, test } from 'vitest'
import { inviteFrom, memberOf } from '../../simulation/simulation.ts'
import { intercept, plaintextSimulation, unplug } from '../helpers.ts'

const textsOf = ({ participant }) => participant.view.chat.map(({ text, state }) => `${text} ${state}`)
const gapsOf = ({ participant }) =>
  participant.journal.events.filter(({ type }) => type === 'missed-chat').length

test('what was written for someone whose connection had silently broken reaches them when they are back', async () => {
  const sim = plaintextSimulation()
  const [, ben, cleo] = await sim.meeting(['Ada', 'Ben', 'Cleo'])
  intercept(ben, { 'down snapshot': () => [] })
  cleo.participant.say('For all')
  cleo.participant.say('For Ben', { member: memberOf(ben) })
  await sim.run(3000)
  intercept(ben, {})
  ben.network.cut()
  await sim.run(4000)
  expect([textsOf(ben), gapsOf(ben)]).toEqual([['For all sent', 'For Ben sent'], 0])
})

test('what was written while no screen showed them does not, and the gap is shown to them alone', async () => {
  const sim = plaintextSimulation()
  const [, ben, cleo] = await sim.meeting(['Ada', 'Ben', 'Cleo'])
  const plugIn = unplug(ben)
  await sim.until(() => cleo.participant.view.people.length === 2)
  cleo.participant.say('Now that Ben has gone')
  await sim.run(3000)
  plugIn()
  await sim.run(4000)
  expect([textsOf(ben), gapsOf(ben), gapsOf(cleo)]).toEqual([[], 1, 0])
})

test('a reload keeps the chat, an unsent message, the hand and the call for help', async () => {
  const sim = plaintextSimulation()
  const [ada, ben] = await sim.meeting(['Ada', 'Ben'])
  ada.participant.say('First')
  await sim.run(1500)
  ben.participant.raiseHand()
  ben.participant.askForHelp()
  ben.participant.say('Second')
  sim.reload(ben, inviteFrom(ada))
  await sim.run(5000)
  expect([ada, ben].map(textsOf)).toEqual([0, 1].map(() => ['First sent', 'Second sent']))
  expect(ada.participant.view.people[1]).toMatchObject({ hand: true, help: true })
  expect(gapsOf(ben)).toBe(0)
})
