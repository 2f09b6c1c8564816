import { isLineFrame, RetrievalMethod } from '@sotto/protocol'
import { expect, test } from 'vitest'
import { SimulatedCluster } from '../../simulation/simulated-cluster.ts'
import { memberOf, Simulation } from '../../simulation/simulation.ts'
import { toneSource } from '../../tones.ts'
import { plaintextSimulation } from '../helpers.ts'
import {
  connect,
  heardOnLine,
  linesOf,
  meetingWithLines,
  switchboard,
  TONES,
  voicesOnLines,
} from './helpers.ts'

test.each(RetrievalMethod.options)('%s carries a call, and a bystander hears nothing', async (method) => {
  const sim = plaintextSimulation()
  const [ada, ben, cleo] = await switchboard(sim, ['Ada', 'Ben', 'Cleo'], method)
  await connect(sim, ben, cleo)
  expect(await voicesOnLines(sim)).toEqual({ Ada: '', Ben: 'Cleo', Cleo: 'Ben' })
  expect(heardOnLine(ada)).toEqual([])
  expect(linesOf(ben).service).toEqual({ method, mailboxes: 3 })
  expect(linesOf(ben).call.code).toMatch(/^(\d{5} ){7}\d{5}$/)
  expect(linesOf(ben).call.code).toBe(linesOf(cleo).call.code)
  expect(sim.traffic.filter(({ channel, bytes }) => channel === 'media' && !isLineFrame(bytes))).toEqual([])
})

test('in a meeting, a caller is heard only on the line until they return to the meeting', async () => {
  const sim = plaintextSimulation()
  const [ada, ben, cleo] = await meetingWithLines(sim, ['Ada', 'Ben', 'Cleo'])
  ada.participant.host.mute(memberOf(cleo))
  await connect(sim, ben, cleo)
  for (const actor of [ben, cleo]) actor.microphone = toneSource(TONES[actor.name], 0.2)
  await sim.run(500)
  expect(await voicesOnLines(sim)).toEqual({ Ada: '', Ben: 'Cleo', Cleo: 'Ben' })
  ben.participant.lines.setMuted(true)
  await sim.run(800)
  expect(await voicesOnLines(sim)).toEqual({ Ada: '', Ben: 'Cleo', Cleo: '' })
  expect(ada.participant.view.people.map(({ muted }) => muted)).toEqual([false, false, false])

  ben.microphone = undefined
  cleo.participant.lines.hangUp()
  await sim.until(() => linesOf(ben).call.end === 'hung-up')
  expect((await sim.listen()).Ada).toBe('')
  ben.participant.lines.hangUp()
  await sim.run(400)
  expect((await sim.listen()).Ada).toBe('Ben')
})

test('a call works with a round trip of 600 ms, though its queries come late @long', async () => {
  const sim = plaintextSimulation()
  const [, ben, cleo] = await switchboard(sim, ['Ada', 'Ben', 'Cleo'], 'packed')
  ben.network.delayMs = 300
  await sim.run(3000)
  await connect(sim, ben, cleo)
  await sim.run(1000)
  expect(await voicesOnLines(sim)).toEqual({ Ada: '', Ben: 'Cleo', Cleo: 'Ben' })
})

test('in a cluster, each node answers its own people from everyone’s mailboxes @long', async () => {
  const sim = new Simulation()
  const cluster = new SimulatedCluster(sim, 3)
  const [, ben, cleo] = await switchboard(sim, ['Ada', 'Ben', 'Cleo'], 'packed', (i) => (cluster.entry = i))
  expect([ben, cleo].map((actor) => cluster.whereIs(actor))).toEqual([1, 2])
  await connect(sim, ben, cleo)
  expect(await voicesOnLines(sim)).toEqual({ Ada: '', Ben: 'Cleo', Cleo: 'Ben' })
  cluster.kill(cluster.nodes[2])
  await sim.run(12_000)
  expect(await voicesOnLines(sim)).toEqual({ Ada: '', Ben: 'Cleo', Cleo: 'Ben' })
})
