import { describe, expect, test } from 'vitest'
import { kindOf, messageIn } from '../../simulation/packets.ts'
import { type Actor, inviteFrom, memberOf } from '../../simulation/simulation.ts'
import {
  endingOf,
  intercept,
  meetingWithCoHost,
  openRooms,
  packetsOf,
  plaintextSimulation,
  takesOver,
} from '../helpers.ts'

describe('a server’s claim that a visit is over', () => {
  const once = (message) => {
    const left = [message]
    return (heartbeat) => [heartbeat, ...left.splice(0)]
  }

  test.each(['removed', 'denied', 'ended', 'locked', 'old-link', 'replaced'])(
    'counts as a lost connection if it is an unsigned “%s”, and the member comes back',
    async (reason) => {
      const sim = plaintextSimulation()
      const [, ben] = await sim.meeting(['Ada', 'Ben'])
      intercept(ben, { 'down heartbeat': once({ type: 'closed', reason }) })
      await sim.until(() => ben.participant.view.phase !== 'joined')
      expect(ben.participant.view.phase).toBe('reconnecting')
      await sim.run(3000)
      expect(await sim.listen()).toEqual({ Ada: 'Ben', Ben: 'Ada' })
    },
  )

  test('ends as a lost connection if it is repeated, and the host’s record keeps its removals', async () => {
    const sim = plaintextSimulation()
    const [ada, ben] = await sim.meeting(['Ada', 'Ben'])
    ada.participant.host.remove(memberOf(ben))
    await sim.run(1000)
    intercept(ada, { 'down heartbeat': () => [{ type: 'closed', reason: 'ended' }], 'down frame': () => [] })
    expect(await endingOf(sim, ada)).toBe('lost')
    expect(ada.participant.hostRecord.ledger.people.filter(({ removed }) => removed)).toHaveLength(1)
  })

  test('cannot reuse a signed removal for someone else, or a signed end for a later meeting', async () => {
    const sim = plaintextSimulation()
    const [ada, ben, cleo] = await sim.meeting(['Ada', 'Ben', 'Cleo'])
    const invite = inviteFrom(ada)
    const lastCloseTo = (actor: Actor) => messageIn(packetsOf(sim, actor, 'down closed').at(-1))
    ada.participant.host.remove(memberOf(cleo))
    expect(await endingOf(sim, cleo)).toBe('removed')
    intercept(ben, { 'down heartbeat': once(lastCloseTo(cleo)) })
    await sim.run(3000)
    expect(ben.participant.view.phase).toBe('joined')

    ada.participant.host.end()
    expect([await endingOf(sim, ada), await endingOf(sim, ben)]).toEqual(['ended', 'ended'])
    const end = lastCloseTo(ben)
    sim.reload(ada, invite)
    ada.participant.host.setWaitingRoom(false)
    await sim.run(1000)
    sim.reload(ben, invite)
    await sim.until(() => ben.participant.view.sound === 'on')
    for (const actor of [ada, ben]) intercept(actor, { 'down heartbeat': once(end) })
    await sim.run(4000)
    expect([ada, ben].map(({ participant }) => participant.view.phase)).toEqual(['joined', 'joined'])
  })

  test('is believed by everyone if a co-host has signed the end', async () => {
    const { sim, ada, ben, cleo, invite } = await meetingWithCoHost('Cleo')
    await openRooms(sim, ada, [cleo])
    ada.participant.leave()
    await takesOver(sim, ben)
    ben.participant.host.end()
    expect([await endingOf(sim, ben), await endingOf(sim, cleo)]).toEqual(['ended', 'ended'])
    expect(await endingOf(sim, sim.guest('Dev', invite))).toBe('ended')
  })
})

test('a guest who has joined since the last end does not believe a replay of it, even after a reload', async () => {
  const sim = plaintextSimulation()
  const [ada] = await sim.meeting(['Ada'])
  const invite = inviteFrom(ada)
  ada.participant.host.end()
  await endingOf(sim, ada)
  const { notice } = messageIn(sim.traffic.find((packet) => kindOf(packet) === 'up end'))
  sim.reload(ada, invite)
  await sim.until(() => ada.participant.view.sound === 'on')
  ada.participant.host.setWaitingRoom(false)
  const ben = sim.guest('Ben', invite)
  await sim.until(() => ben.participant.view.sound === 'on')
  intercept(ben, { 'down seated': () => [{ type: 'closed', reason: 'ended', notice }] })
  sim.reload(ben, invite)
  await sim.run(3000)
  expect(ben.participant.view.ending?.reason).not.toBe('ended')
})
