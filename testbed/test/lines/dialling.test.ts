import { isLineFrame } from '@sotto/protocol'
import { describe, expect, test } from 'vitest'
import { inviteFrom, memberOf } from '../../simulation/simulation.ts'
import { toneSource } from '../../tones.ts'
import { appoint, plaintextSimulation, takesOver } from '../helpers.ts'
import {
  connect,
  linesOf,
  meetingWithLines,
  ring,
  switchboard,
  TONES,
  untilCallable,
  untilTalking,
  voicesOnLines,
} from './helpers.ts'

describe('dialling', () => {
  test('a callee chooses among several calls, and the others are told @long', async () => {
    const sim = plaintextSimulation()
    const [ada, ben, cleo, dev] = await switchboard(sim, ['Ada', 'Ben', 'Cleo', 'Dev'])
    for (const caller of [ada, ben, cleo]) await ring(sim, caller, dev)
    expect(linesOf(dev).incoming.map(({ name }) => name)).toEqual(['Ada', 'Ben', 'Cleo'])
    dev.participant.lines.answer(memberOf(ben))
    dev.participant.lines.decline(memberOf(ada))
    await sim.until(() => linesOf(ada).call.end === 'declined')
    await untilTalking(sim, ben, dev)
    expect(await voicesOnLines(sim)).toEqual({ Ada: '', Ben: 'Dev', Cleo: '', Dev: 'Ben' })

    dev.participant.lines.answer(memberOf(cleo))
    await sim.until(() => linesOf(ben).call.end === 'hung-up')
    await untilTalking(sim, cleo, dev)
    expect(await voicesOnLines(sim)).toEqual({ Ada: '', Ben: '', Cleo: 'Dev', Dev: 'Cleo' })
    expect(() => dev.participant.lines.call(memberOf(ada))).toThrow('Hang up before')
    expect(() => dev.participant.lines.answer(memberOf(ada))).toThrow('no longer calling')
  })

  test('two who call each other are connected, and a ring that nobody answers stops @long', async () => {
    const sim = plaintextSimulation()
    const [ada, ben, cleo] = await switchboard(sim, ['Ada', 'Ben', 'Cleo'])
    ada.participant.lines.call(memberOf(ben))
    ben.participant.lines.call(memberOf(ada))
    await untilTalking(sim, ada, ben)
    expect(await voicesOnLines(sim)).toEqual({ Ada: 'Ben', Ben: 'Ada', Cleo: '' })
    await ring(sim, cleo, ada)
    await sim.until(() => linesOf(cleo).call.end === 'no-answer', 60_000)
    await sim.until(() => linesOf(ada).incoming.length === 0)
    expect(linesOf(ada).call.state).toBe('talking')
  })

  test('a call outlasts a broken connection and a change of leader, and ends when private lines are turned off @long', async () => {
    const sim = plaintextSimulation()
    const [ada, ben, cleo] = await meetingWithLines(sim, ['Ada', 'Ben', 'Cleo'], 'packed')
    await appoint(sim, ada, ben)
    await connect(sim, ben, cleo)
    for (const actor of [ben, cleo]) actor.microphone = toneSource(TONES[actor.name], 0.2)
    cleo.network.reset()
    await sim.run(10_000)
    expect(await voicesOnLines(sim)).toEqual({ Ada: '', Ben: 'Cleo', Cleo: 'Ben' })
    ada.participant.leave()
    await takesOver(sim, ben)
    expect(await voicesOnLines(sim)).toEqual({ Ada: '', Ben: 'Cleo', Cleo: 'Ben' })
    ben.participant.host.setPrivateLines(false)
    await sim.until(() => linesOf(cleo).call.end === 'off')
    const since = sim.traffic.length + 50
    await sim.run(2500)
    expect(
      sim.traffic.slice(since).filter(({ channel, bytes }) => channel === 'media' && isLineFrame(bytes)),
    ).toEqual([])
  })

  test('someone else under the same name has another safety code @long', async () => {
    const sim = plaintextSimulation()
    const [ada, ben, cleo] = await switchboard(sim, ['Ada', 'Ben', 'Cleo'])
    await connect(sim, ben, cleo)
    const { code } = linesOf(ben).call
    ben.participant.lines.hangUp()
    cleo.participant.leave()
    const impostor = sim.guest('Cleo', inviteFrom(ada))
    await untilCallable(sim, [ada, ben, impostor])
    await connect(sim, ben, impostor)
    expect(linesOf(ben).call.code).not.toBe(code)
  })
})
