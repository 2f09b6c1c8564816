import { minutesAsCsv, minutesAsHtml } from '@sotto/client'
import { expect, test } from 'vitest'
import { inviteFrom, memberOf } from '../../simulation/simulation.ts'
import { openRooms, plaintextSimulation } from '../helpers.ts'

const queueOf = ({ participant }) => participant.view.speakersList.queue.map(({ name }) => name).join(' ')

test('hands are listed in the order raised, through reloads, and the chair calls, reorders and lowers them', async () => {
  const sim = plaintextSimulation()
  const [ada, ben, cleo, dev] = await sim.meeting(['Ada', 'Ben', 'Cleo', 'Dev'])
  const invite = inviteFrom(ada)
  ada.participant.host.muteAll()
  for (const actor of [dev, ben, cleo]) {
    actor.participant.raiseHand()
    await sim.run(600)
  }
  for (const actor of [ada, dev]) sim.reload(actor, invite)
  await sim.run(4000)
  expect([ada, cleo].map(queueOf)).toEqual(['Dev Ben Cleo', 'Dev Ben Cleo'])

  const { host } = ada.participant
  host.moveSpeaker(memberOf(cleo), 1)
  host.setSpeakingTime(120)
  host.callSpeaker()
  await sim.run(3200)
  expect(ben.participant.view.speakersList).toMatchObject({ speaker: { name: 'Cleo' }, limitSeconds: 120 })
  expect(ben.participant.view.speakersList.secondsUsed).toBeGreaterThanOrEqual(2)
  expect([queueOf(ben), ben.participant.view.me.place]).toEqual(['Dev Ben', 2])
  cleo.participant.setMuted(false)
  expect((await sim.listen(1000)).Ben).toBe('Ada Cleo')

  host.endTurn()
  host.lowerAllHands()
  await sim.run(2000)
  expect([queueOf(ben), dev.participant.view.me.hand, cleo.participant.view.me.hostMuted]).toEqual([
    '',
    false,
    true,
  ])
  expect(() => host.callSpeaker()).toThrow('No hand is raised')
})

test('a call for help ends with the rooms, and their timer runs on while the host is away', async () => {
  const sim = plaintextSimulation()
  const [ada, ben] = await sim.meeting(['Ada', 'Ben'])
  await openRooms(sim, ada, [ben])
  ben.participant.askForHelp()
  await sim.run(1500)
  ada.participant.host.closeRooms()
  await sim.run(1500)
  expect(ben.participant.view.me.help).toBe(false)
  ada.participant.host.openRooms()
  ada.participant.host.setTimer(1)
  await sim.run(1000)
  ada.participant.leave()
  await sim.run(20_000)
  expect(ben.participant.view.secondsLeft).toBeCloseTo(39, -0.6)
})

test('the minutes have who came and left, the quorum, the pinned texts and the results, all as text', async () => {
  const sim = plaintextSimulation()
  const [ada, ben, cleo] = await sim.meeting(['Ada', '<b>Ben</b>', '=Cleo'])
  const invite = inviteFrom(ada)
  ada.participant.host.setDetails({ title: 'Pay & hours' })
  ada.participant.host.setRoll([{ name: '<b>Ben</b>' }, { name: '=Cleo' }, { name: 'Dev' }], 2)
  ada.participant.host.pin('That we strike')
  ada.participant.host.pin('For one side only', ada.participant.host.addRoom('Union'))
  await sim.run(1000)
  for (const actor of [ada, ben]) sim.reload(actor, invite)
  await sim.run(5000)
  const { host } = ada.participant
  host.startPoll({ question: { kind: 'motion', text: 'Strike?' }, showOfHands: true })
  await sim.until(() => [ada, ben].every(({ participant }) => participant.view.polls[0]?.stage === 'voting'))
  ben.participant.vote(0)
  await sim.run(1500)
  host.closePoll()
  await sim.until(() => ada.participant.view.polls[0].stage === 'result')
  cleo.participant.leave()
  await sim.run(17_000)
  host.end()
  await sim.until(() => ada.participant.view.ending)

  const { journal, view } = ada.participant
  const csv = minutesAsCsv(journal, view.polls).replace(/"\d{4}-[^"]*Z"/g, 'TIME')
  const moves = csv.split('\r\n').filter((line) => line.startsWith('"Who came'))
  expect(moves.map((line) => line.split(',').slice(2, 4).join())).toEqual([
    '"Came","Ada"',
    '"Came","<b>Ben</b>"',
    `"Came","'=Cleo"`,
    `"Left","'=Cleo"`,
  ])
  for (const part of ['"Title","Pay & hours"', 'TIME,"Quorum reached","",2', 'TIME,"Quorum lost","",1'])
    expect(csv).toContain(part)
  expect(csv).toMatch(/"Dev","Absent"[^]*That we strike[^]*"Yes","",1[^]*"Carried"/)
  const html = minutesAsHtml(journal, view.polls)
  expect([html.includes('<b>'), html.includes('Carried'), html.includes('one side')]).toEqual([
    false,
    true,
    false,
  ])
  expect(minutesAsHtml(journal, view.polls, { roomPins: true })).toContain('For one side only')
})
