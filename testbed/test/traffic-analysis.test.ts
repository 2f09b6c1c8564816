import { Cohorts } from '@sotto/client/testing'
import { parseInvite } from '@sotto/protocol'
import { expect, test, vi } from 'vitest'
import { readableTraffic } from '../simulation/packets.ts'
import { inviteFrom, memberOf } from '../simulation/simulation.ts'
import { appoint, openRooms, plaintextSimulation } from './helpers.ts'

/**
 * Plays one meeting. The arguments choose who speaks, is muted, moves and writes. Everything else is the same
 * each time.
 */
async function serverRecordOf({ speakers, muted, rooms, moved, visited, writer, words }) {
  const sim = plaintextSimulation()
  const actors = await sim.meeting(['Ada', 'Ben', 'Cleo', 'Dev', 'Eli'])
  const { host } = actors[0].participant
  actors[0].network.uplinkMbits = 20
  actors.forEach((actor, i) => (actor.talking = speakers.includes(i)))
  const steps = [
    () => host.mute(memberOf(actors[muted])),
    () => {
      for (let count = Math.max(...rooms); count > 0; count--) host.addRoom()
      actors.forEach((actor, i) => host.move(memberOf(actor), rooms[i]))
      host.openRooms()
    },
    () => {
      actors[writer].participant.say(words)
      actors[writer].participant.raiseHand()
      actors[moved].participant.askForHelp()
      host.move(memberOf(actors[moved]), 3)
      // A second change, while the masks for the first are still being uploaded.
      sim.scheduler.after(200, () => host.visit(visited))
    },
    () => host.closeRooms(),
  ]
  const heard = []
  for (const step of steps) {
    step()
    await sim.run(2200)
    heard.push(await sim.listen(200))
  }

  return { record: readableTraffic(sim.traffic), heard }
}

const ONE = {
  speakers: [0, 1, 2],
  muted: 1,
  rooms: [0, 1, 1, 2, 3],
  moved: 1,
  visited: 1,
  writer: 2,
  words: 'Yes',
}
const OTHER = {
  speakers: [3, 4],
  muted: 4,
  rooms: [2, 4, 0, 4, 4],
  moved: 4,
  visited: 4,
  writer: 3,
  words: 'No. '.repeat(150),
}

const firstDifference = (a, b) => (a.length >= b.length ? a : b).find((_, i) => a[i] !== b[i])

test('the server’s record is the same, whoever speaks, is muted, or is in which room', async () => {
  const [one, other] = [await serverRecordOf(ONE), await serverRecordOf(OTHER)]
  one.heard.forEach((step, i) => expect(step).not.toEqual(other.heard[i]))
  expect(one.record.filter((entry) => entry.includes('masks-applied')).length).toBeGreaterThan(6)
  expect(firstDifference(one.record, other.record)).toBeUndefined()
})

test('the server’s record does not show whether a move was for a newcomer, or for someone who then left', async () => {
  const recordOf = async (moved) => {
    const sim = plaintextSimulation()
    const actors = await sim.meeting(['Ada', 'Ben', 'Cleo'])
    const [ada, ben] = actors
    const { host } = ada.participant
    await openRooms(sim, ada, [])
    ada.network.uplinkMbits = 10
    host.setWaitingRoom(false)
    sim.guest('Dev', inviteFrom(ada))
    await sim.until(() => host.view.rooms.state === 'moving')
    host.move(ada.participant.view.people.find(({ name }) => name === moved).member, 1)
    await sim.run(800)
    ben.participant.leave()
    await sim.run(2000)
    return readableTraffic(sim.traffic)
  }
  const bystander = await recordOf('Cleo')
  for (const moved of ['Dev', 'Ben'])
    expect(firstDifference(bystander, await recordOf(moved))).toBeUndefined()
})

/** Plays one chaired meeting. With `busy`, the chairs and guests use all that the server must not notice. */
async function chairedRecordOf({ busy, room, fileName, fileBytes }) {
  const sim = plaintextSimulation()
  const [ada, ben, cleo, dev] = await sim.meeting(['Ada', 'Ben', 'Cleo', 'Dev'])
  const { host } = ada.participant
  await appoint(sim, ada, ben)
  host.addRoom('Union')
  host.addRoom('Employer')
  host.move(memberOf(cleo), 1)
  host.move(memberOf(dev), 2)
  host.setPrivateRooms(busy)
  host.openRooms()
  if (busy) {
    host.setDetails({ title: 'Mediation', startsAt: Date.UTC(2030, 1), agenda: 'Pay. '.repeat(400) })
    host.setRoll(
      [
        { name: 'Eli', room: 'Union' },
        { name: 'Cleo', weight: 7 },
      ],
      3,
    )
    host.setDoorMessage('One moment')
  }
  await sim.run(3000)
  sim.guest('Eli', parseInvite(busy ? host.personalLinks()[0].link : host.view.inviteLink))
  await sim.run(3000)
  if (busy) {
    host.pin('For one side', 2)
    host.setSpeakingTime(60)
    host.callSpeaker(memberOf(cleo))
    ada.participant.say('From outside', { room: 1 })
    ben.participant.chair.knock(2)
    ben.participant.chair.rename(memberOf(dev), 'Devika')
    cleo.participant.say('Between us', 'host')
    dev.participant.raiseHand()
  }
  await sim.run(3000)
  if (busy) dev.participant.answerKnock(dev.participant.view.knocks[0].id, false)
  ada.participant.shareFile(fileName, new Uint8Array(fileBytes), { room })
  host.admit(host.view.waiting[0].ticket, room)
  ben.participant.chair.mute(memberOf(busy ? cleo : dev))
  await sim.run(4000)
  const papers = [cleo, dev].map(
    ({ participant }) => participant.view.chat.length + participant.view.pins.length,
  )
  return { record: readableTraffic(sim.traffic), papers }
}

test('the server’s record is the same with or without a roll, papers, orders, knocks and hidden rooms', async () => {
  const quiet = await chairedRecordOf({ busy: false, room: 2, fileName: 'a', fileBytes: 70_000 })
  const busy = await chairedRecordOf({ busy: true, room: 1, fileName: 'offer.docx', fileBytes: 120_000 })
  expect([quiet.papers, busy.papers]).toEqual([
    [0, 1],
    [3, 1],
  ])
  for (const kind of ['door-notice', 'file-piece']) expect(busy.record.join()).toContain(kind)
  expect(firstDifference(quiet.record, busy.record)).toBeUndefined()
})

test('the server’s record would differ if only one person’s mask were replaced', async () => {
  vi.spyOn(Cohorts.prototype, 'around').mockImplementation((seats) => [...seats])
  const [one, other] = [await serverRecordOf(ONE), await serverRecordOf(OTHER)]
  expect(firstDifference(one.record, other.record)).toContain('masks-begin')
})
