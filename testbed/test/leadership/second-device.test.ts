import { encodeMessage } from '@sotto/protocol'
import { describe, expect, test } from 'vitest'
import { inviteFrom, voicesSince } from '../../simulation/simulation.ts'
import {
  admit,
  appoint,
  endingOf,
  intercept,
  namesSeenBy,
  plaintextSimulation,
  takesOver,
  unplug,
} from '../helpers.ts'

async function afterMoveToSecondDevice() {
  const sim = plaintextSimulation()
  const [first, ben] = await sim.meeting(['Ada', 'Ben'])
  const oldInvite = inviteFrom(first)
  first.participant.host.setWaitingRoom(false)
  await sim.run(1000)
  const plugIn = unplug(first)
  const second = sim.host('Ada again', {}, first.participant.hostRecord)
  await takesOver(sim, second)
  second.participant.host.setLocked(true)
  second.participant.host.replaceLink()
  await sim.run(1000)
  return { sim, first, second, ben, oldInvite, plugIn }
}

describe('a host’s first device, when its network comes back after they moved to a second', () => {
  test('is told that it was replaced, and stays out', async () => {
    const { sim, first, second, ben, oldInvite, plugIn } = await afterMoveToSecondDevice()
    const since = sim.scheduler.now
    plugIn()
    await sim.run(5000)
    expect(first.participant.view.ending?.reason).toBe('replaced')
    expect(second.participant.view).toMatchObject({ phase: 'joined', host: { locked: true } })
    expect(voicesSince(ben, since)).toEqual(['Ada again'])
    expect(await endingOf(sim, sim.guest('Eve', oldInvite))).toBe('old-link')
  })

  test('learns that from a member, if a restarted server lets it lead', async () => {
    const { sim, first, second, ben, plugIn } = await afterMoveToSecondDevice()
    const since = sim.scheduler.now + 200
    unplug(second)
    sim.restartServer()
    plugIn()
    await sim.run(20_000)
    expect(first.participant.view.ending?.reason).toBe('replaced')
    expect(voicesSince(ben, since)).toEqual([])
  })

  test('can be chosen again, and then adopts what the second decided', async () => {
    const { sim, first, second, ben } = await afterMoveToSecondDevice()
    const newInvite = inviteFrom(second)
    first.network.offline = false
    sim.reload(first, newInvite)
    expect(await endingOf(sim, second)).toBe('replaced')
    await sim.run(5000)
    expect(first.participant.view.host).toMatchObject({ locked: true, mayBeLost: [] })
    expect(inviteFrom(first)).toEqual(newInvite)
    expect(await sim.listen()).toMatchObject({ [ben.name]: 'Ada' })
  })
})

test('a server cannot keep a member’s snapshot from an old device by announcing a small message limit', async () => {
  const { sim, first, second, ben, plugIn } = await afterMoveToSecondDevice()
  // This is given as bytes, because the defence is that the schema refuses so small a limit.
  intercept(ben, {
    'down hello': (hello) => [encodeMessage({ ...hello, limits: { ...hello.limits, messageBytes: 1 } })],
  })
  unplug(second)
  sim.restartServer()
  plugIn()
  await sim.run(8000)
  expect(namesSeenBy(first)).toEqual(['Ada'])
})

test('an old device stays out even if the only member has reloaded', async () => {
  const { sim, first, second, ben, oldInvite, plugIn } = await afterMoveToSecondDevice()
  second.participant.leave()
  sim.reload(ben, oldInvite)
  await sim.run(1000)
  plugIn()
  await sim.run(8000)
  expect(first.participant.view.ending?.reason).toBe('replaced')
})

test('a second device with a slow clock and an older key file is not replaced by the first', async () => {
  const sim = plaintextSimulation()
  const [first] = await sim.meeting(['Ada', 'Ben'])
  const { hostRecord } = first.participant
  const keyFile = { ...hostRecord, ledger: { ...hostRecord.ledger, clock: undefined, people: [] } }
  const plugIn = unplug(first)
  sim.skippedMs -= 120_000
  const second = sim.host('Ada again', {}, keyFile)
  sim.skippedMs += 120_000
  await sim.run(6000)
  plugIn()
  await sim.run(6000)
  expect([first, second].map(({ participant }) => participant.view.ending?.reason)).toEqual([
    'replaced',
    undefined,
  ])
})

test('an old device that has briefly led alone still adopts what members show it the next time', async () => {
  const sim = plaintextSimulation()
  const [first] = await sim.meeting(['Ada', 'Ben'])
  const oldInvite = inviteFrom(first)
  first.participant.leave()
  const second = sim.host('Ada again', {}, first.participant.hostRecord)
  await takesOver(sim, second)
  second.participant.host.replaceLink()
  await sim.run(1000)
  second.participant.leave()
  intercept(first, { 'down member-knock': () => [] })
  sim.reload(first, oldInvite)
  await sim.run(1000)
  intercept(first, {})
  sim.reload(first, oldInvite)
  await sim.run(3000)
  expect(inviteFrom(first)).toEqual(inviteFrom(second))
})

test('a host is warned when their old device revokes a co-host that it never knew', async () => {
  const sim = plaintextSimulation()
  const [ada, cleo] = await sim.meeting(['Ada', 'Cleo'])
  const oldRecord = ada.participant.hostRecord
  const ben = sim.guest('Ben', inviteFrom(ada))
  await admit(sim, ada, ben)
  await appoint(sim, ada, ben)
  ada.participant.leave()
  const old = sim.host('Ada', {}, oldRecord)
  await sim.run(15_000)
  const coHosts = cleo.participant.view.people.filter(({ coHost }) => coHost)
  expect([coHosts, old.participant.view.host.mayBeLost]).toEqual([[], ['handover']])
})
