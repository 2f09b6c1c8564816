import { describe, expect, test } from 'vitest'
import { inviteFrom, memberOf } from '../../simulation/simulation.ts'
import { meetingWithCoHost, plaintextSimulation, takesOver, unplug } from '../helpers.ts'

describe('an order', () => {
  test.each(['end', 'deny'])('to %s, given during a reconnection, is carried out', async (order) => {
    const sim = plaintextSimulation()
    const [ada, ben] = await sim.meeting(['Ada', 'Ben'])
    const eve = sim.guest('Eve', inviteFrom(ada))
    await sim.until(() => ada.participant.view.host.waiting.length === 1)
    const plugIn = unplug(ada)
    await sim.until(() => ada.participant.view.phase === 'reconnecting')
    ada.participant.host[order](ada.participant.view.host.waiting[0].ticket)
    await sim.run(4000)
    const pending = ada.participant.view.orders
    plugIn()
    await sim.run(3000)
    expect(eve.participant.view.ending?.reason).toBe(order === 'end' ? 'ended' : 'denied')
    expect(ben.participant.view.phase).toBe(order === 'end' ? 'over' : 'joined')
    expect(pending).toEqual([{ state: 'pending', text: order === 'end' ? 'End the meeting' : 'Deny Eve' }])
    expect(ada.participant.view.orders).toEqual([])
  })

  test('that never arrives, because the leader lost their connection, is shown to have failed', async () => {
    const { sim, ada, ben, cleo } = await meetingWithCoHost('Cleo')
    const plugIn = unplug(ada)
    ada.participant.host.mute(memberOf(cleo))
    ada.participant.host.setLocked(true)
    ada.participant.host.end()
    await takesOver(sim, ben)
    plugIn()
    await sim.run(20_000)
    expect(ada.participant.view.phase).toBe('joined')
    expect(ada.participant.view.orders).toEqual(
      ['End the meeting', 'Mute Cleo', 'Lock the meeting'].map((text) => ({ text, state: 'failed' })),
    )
  })

  test('that never arrives leaves the host with a warning, even after a reload', async () => {
    const { sim, ada, ben, cleo, invite } = await meetingWithCoHost('Cleo')
    const plugIn = unplug(ada)
    ada.participant.host.mute(memberOf(cleo))
    await takesOver(sim, ben)
    plugIn()
    sim.reload(ada, invite)
    await sim.run(10_000)
    expect(ada.participant.view.host.mayBeLost).toEqual(['handover'])
  })
})

test('a revocation that cannot be sent is shown', async () => {
  const { sim, ada, ben } = await meetingWithCoHost()
  unplug(ada)
  ada.participant.host.revoke(memberOf(ben))
  await takesOver(sim, ben)
  expect(ada.participant.view.orders).not.toEqual([])
})
