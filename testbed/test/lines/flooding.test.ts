import { DialCipher, PirClientCache } from '@sotto/client/testing'
import { PIR_SCHEMES } from '@sotto/he-wasm/lines'
import { decodeLineFrame, DIAL_BYTES, encodeLineFrame, encodeMessage } from '@sotto/protocol'
import { describe, expect, test, vi } from 'vitest'
import { kindOf, messageIn, type PacketKind } from '../../simulation/packets.ts'
import { type Actor, Simulation } from '../../simulation/simulation.ts'
import { plaintextSimulation } from '../helpers.ts'
import { connect, linesOf, ring, switchboard } from './helpers.ts'

describe('against a server that floods a client on a private line', () => {
  const sentSince = (sim: Simulation, since, actor: Actor, kind: PacketKind) =>
    sim.traffic.slice(since).filter((packet) => packet.actor === actor && kindOf(packet) === kind).length

  /**
   * Delivers the messages from `forge` right after the actor's next message of this kind. Later rounds are
   * renumbered to follow them.
   */
  async function burst(sim: Simulation, actor: Actor, kind: PacketKind, forge) {
    let [done, skipped] = [false, 0]
    actor.network.tamper = (packet) => {
      const message = packet.direction === 'down' && messageIn(packet)
      if (done)
        return [message?.round ? encodeMessage({ ...message, round: message.round + skipped }) : packet.bytes]
      if (kindOf(packet) !== kind) return [packet.bytes]
      const forged = forge(message)
      ;[done, skipped] = [true, forged.filter(({ type }) => type === 'line-round').length]
      return [packet.bytes, ...forged.map(encodeMessage)]
    }
    await sim.until(() => done)
    await sim.run(200)
  }

  const rounds = (message) =>
    Array.from({ length: 100 }, (_, i) => message.round + 1 + i).flatMap((round) => [
      { ...message, round },
      { type: 'line-query-request', round, part: 'query', index: 0 },
    ])

  test('a burst of rounds ends no call and no ring, and causes few dial messages and queries', async () => {
    const sim = plaintextSimulation()
    const [ada, ben, cleo] = await switchboard(sim, ['Ada', 'Ben', 'Cleo'], 'packed')
    await connect(sim, ben, cleo)
    await ring(sim, ada, ben)
    const since = sim.traffic.length
    const seen = new Set()
    ben.participant.subscribe(() => seen.add(`${linesOf(ben).call.end} ${linesOf(ben).incoming.length}`))
    await burst(sim, ben, 'down line-round', rounds)
    expect(sentSince(sim, since, ben, 'up line-dial')).toBeLessThanOrEqual(3)
    expect(sentSince(sim, since, ben, 'up line-query')).toBeLessThanOrEqual(3)
    await sim.run(4000)
    expect([...seen]).toEqual(['undefined 1'])
  })

  test.each([
    ['packed', 'query', 1],
    ['fastpir', 'keys', PIR_SCHEMES.fastpir.keyPieces + 4],
  ])('with %s, repeated requests for a piece of the %s get few answers', async (method, part, most) => {
    const sim = plaintextSimulation()
    const [, ben] = await switchboard(sim, ['Ada', 'Ben'], method)
    await sim.run(3000)
    let since
    await burst(sim, ben, 'down line-round', ({ round }) => {
      since = sim.traffic.length
      return Array(100).fill({ type: 'line-query-request', round, part, index: 0 })
    })
    expect(sentSince(sim, since, ben, 'up line-query')).toBeGreaterThan(0)
    expect(sentSince(sim, since, ben, 'up line-query')).toBeLessThanOrEqual(most)
  })

  test('only a few rounds’ worth of a flood of dial messages are decrypted', async () => {
    const sim = plaintextSimulation()
    const [, ben] = await switchboard(sim, ['Ada', 'Ben'])
    const opening = vi.spyOn(DialCipher.prototype, 'open').mockResolvedValue([])
    const flood = Array(100).fill({ type: 'line-dials', dials: new Uint8Array(50 * DIAL_BYTES) })
    await burst(sim, ben, 'down line-dials', () => flood)
    const tried = opening.mock.calls.reduce((sum, [sealed]) => sum + sealed.length / DIAL_BYTES, 0)
    expect(tried).toBeGreaterThan(150)
    expect(tried).toBeLessThan(450)
  })

  test('a flood of answers is decrypted at the client’s own pace, and a flood of timing reports causes no more packets', async () => {
    const sim = plaintextSimulation()
    const [, ben] = await switchboard(sim, ['Ada', 'Ben'], 'packed')
    await sim.run(3000)
    const [reading, since] = [vi.spyOn(PirClientCache.prototype, 'clientFor'), sim.traffic.length]
    ben.network.tamper = ({ direction, channel, bytes }) => {
      if (direction === 'up' || channel === 'socket') return [bytes]
      const frame = decodeLineFrame(bytes)
      return Array.from({ length: 100 }, (_, i) =>
        encodeLineFrame({ ...frame, sequence: i % 2, arrivalMarginMs: -1000 - 7 * i }),
      )
    }
    await sim.run(2000)
    // Two seconds have 25 subrounds, and each of the two people decrypts one answer in each.
    expect(reading.mock.calls.length).toBeGreaterThan(50)
    expect(reading.mock.calls.length).toBeLessThan(75)
    expect(sentSince(sim, since, ben, 'up frame')).toBeLessThan(45)
  })
})
