import { Cohorts } from '@sotto/client/testing'
import { expect, test, vi } from 'vitest'
import { readableTraffic } from '../simulation/packets.ts'
import { inviteFrom, memberOf } from '../simulation/simulation.ts'
import { openRooms, plaintextSimulation } from './helpers.ts'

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

test('the server’s record would differ if only one person’s mask were replaced', async () => {
  vi.spyOn(Cohorts.prototype, 'around').mockImplementation((seats) => [...seats])
  const [one, other] = [await serverRecordOf(ONE), await serverRecordOf(OTHER)]
  expect(firstDifference(one.record, other.record)).toContain('masks-begin')
})
