import { describe, expect, test } from 'vitest'
import { readableTraffic } from '../../simulation/packets.ts'
import { memberOf } from '../../simulation/simulation.ts'
import { plaintextSimulation } from '../helpers.ts'
import { heardOnLine, meetingWithLines } from './helpers.ts'

describe('nobody else sees a call', () => {
  /** Records one meeting, in which `calls` are dialled, answered, muted and hung up at fixed times. */
  async function recordOf(method, calls) {
    const sim = plaintextSimulation()
    const actors = await meetingWithLines(sim, ['Ada', 'Ben', 'Cleo', 'Dev', 'Eli'], method)
    const pairs = calls.map((pair) => pair.map((i) => actors[i]))
    // Those who might call are silent in the meeting throughout, since falling silent would reveal a call.
    for (const actor of actors.slice(1)) actor.talking = false
    await sim.run(1000)
    const hostSaw = []
    const steps = [
      (caller, callee) => caller.participant.lines.call(memberOf(callee)),
      (caller, callee) => {
        callee.participant.lines.answer(memberOf(caller))
        caller.talking = callee.talking = true
      },
      (caller) => caller.participant.lines.setMuted(true),
      (caller, callee) => {
        caller.talking = callee.talking = false
        callee.participant.lines.hangUp()
      },
    ]
    for (const step of steps) {
      for (const pair of pairs) step(...pair)
      await sim.run(6000)
      const { people, speakers, lines } = actors[0].participant.view
      hostSaw.push({ people, speakers, lines })
    }
    return {
      server: readableTraffic(sim.traffic),
      host: {
        heard: actors[0].heard,
        hostSaw,
        record: sim.traffic.filter(({ actor }) => actor === actors[0]).length,
      },
      talked: actors.map((actor) => heardOnLine(actor).length > 10),
    }
  }

  test.each(['all', 'packed'])(
    'with %s, the server and the host get the same kinds, sizes and ticks @long',
    async (method) => {
      const none = await recordOf(method, [])
      expect(none.talked).toEqual([false, false, false, false, false])
      expect(none.server.filter((entry) => entry.includes('up line-dial')).length).toBeGreaterThan(30)
      for (const calls of [
        [[1, 2]],
        [
          [4, 1],
          [2, 3],
        ],
      ]) {
        const some = await recordOf(method, calls)
        expect(some.talked).toEqual([0, 1, 2, 3, 4].map((i) => calls.flat().includes(i)))
        expect(some.server.find((entry, i) => entry !== none.server[i])).toBeUndefined()
        expect(some.server.length).toBe(none.server.length)
        expect(some.host).toEqual(none.host)
      }
    },
  )
})
