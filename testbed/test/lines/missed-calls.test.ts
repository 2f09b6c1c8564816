import { expect, test } from 'vitest'
import { inviteFrom, memberOf } from '../../simulation/simulation.ts'
import { plaintextSimulation } from '../helpers.ts'
import { connect, linesOf, ring, switchboard } from './helpers.ts'

test('a call is missed only if it was neither answered nor declined, and can be returned @long', async () => {
  const sim = plaintextSimulation()
  const [ada, ben, cleo, dev] = await switchboard(sim, ['Ada', 'Ben', 'Cleo', 'Dev'])
  for (const caller of [ada, ben, cleo]) await ring(sim, caller, dev)
  dev.participant.lines.decline(memberOf(ada))
  dev.participant.lines.answer(memberOf(ben))
  await sim.run(5000)
  const { since } = linesOf(dev).call
  for (const caller of [ada, ben, cleo]) caller.participant.lines.hangUp()
  await sim.run(12_000)
  const { missed } = linesOf(dev)
  expect(missed).toMatchObject([{ member: memberOf(cleo), name: 'Cleo' }])
  expect(missed[0].at).toBeGreaterThan(since + 5000)
  expect([ada, ben, cleo].flatMap((caller) => linesOf(caller).missed)).toEqual([])

  await connect(sim, dev, cleo)
  dev.participant.lines.clearMissed()
  expect(linesOf(dev).missed).toEqual([])
})

test.each([
  ['a guest', 2],
  ['the leader', 0],
])('a caller is told when the callee, who is %s, has left', async (_, index) => {
  const sim = plaintextSimulation()
  const actors = await switchboard(sim, ['Ada', 'Ben', 'Cleo'])
  const [caller, callee] = [actors[1], actors[index]]
  await ring(sim, caller, callee)
  callee.participant.leave()
  await sim.run(6000)
  expect(linesOf(caller).call.state).toBe('ringing')
  await sim.run(10_000)
  expect(linesOf(caller).call.end).toBe('left')
})

test('a caller is told that a callee who reloads has joined again, and can call again', async () => {
  const sim = plaintextSimulation()
  const [ada, ben, cleo] = await switchboard(sim, ['Ada', 'Ben', 'Cleo'])
  await ring(sim, ben, cleo)
  sim.reload(cleo, inviteFrom(ada))
  await sim.until(() => linesOf(ben).call.end !== undefined, 20_000)
  expect(linesOf(ben).call.end).toBe('rejoined')
  await connect(sim, ben, cleo)
})

test('a ring outlasts the callee’s broken connection @long', async () => {
  const sim = plaintextSimulation()
  const [, ben, cleo] = await switchboard(sim, ['Ada', 'Ben', 'Cleo'])
  await ring(sim, ben, cleo)
  cleo.network.reset()
  await sim.run(15_000)
  expect(linesOf(ben).call.state).toBe('ringing')
  expect(linesOf(cleo)).toMatchObject({ incoming: [{ name: 'Ben' }], missed: [] })
})
