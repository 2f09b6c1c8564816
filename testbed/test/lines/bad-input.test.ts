import { decodeLineFrame, DIAL_BYTES, encodeLineFrame, encodeMessage } from '@sotto/protocol'
import { describe, expect, test } from 'vitest'
import { kindOf, messageIn, readableTraffic } from '../../simulation/packets.ts'
import { inviteFrom, memberOf } from '../../simulation/simulation.ts'
import { packetsOf, plaintextSimulation } from '../helpers.ts'
import { connect, heardOnLine, linesOf, ring, switchboard, voicesOnLines } from './helpers.ts'

describe('with bad input on private lines', () => {
  async function callUnder(tamper) {
    const sim = plaintextSimulation()
    const [, ben, cleo] = await switchboard(sim, ['Ada', 'Ben', 'Cleo'])
    await connect(sim, ben, cleo)
    const [heard, sent] = [heardOnLine(ben).length, sim.traffic.length]
    const earlier = sim.traffic.filter(
      ({ actor, direction, channel }) => actor === ben && direction === 'down' && channel === 'media',
    )
    ben.network.tamper = ({ direction, channel, bytes }) => {
      if (direction === 'up' || channel === 'socket') return [bytes]
      const frame = decodeLineFrame(bytes)
      return [
        encodeLineFrame({ ...frame, body: tamper(frame.body, decodeLineFrame(earlier.at(-5).bytes).body) }),
      ]
    }
    await sim.run(6000)
    return {
      played: heardOnLine(ben).length - heard,
      sent: readableTraffic(sim.traffic.slice(sent).filter(({ direction }) => direction === 'up')),
      state: linesOf(ben).call.state,
    }
  }

  test('a garbled, replayed or reflected packet is not played, and changes nothing that is sent @long', async () => {
    const clean = await callUnder((body) => body)
    expect(clean.played).toBeGreaterThan(70)
    const reflected = (body) => Uint8Array.from(body, (_, i) => body[200 + (i % 200)])
    for (const tamper of [
      (body) => body.map((byte) => byte ^ 1),
      (_, old) => old,
      reflected,
      (body) => body.slice(1),
    ]) {
      const { played, ...rest } = await callUnder(tamper)
      expect(played).toBeLessThanOrEqual(1)
      expect(rest).toEqual({ sent: clean.sent, state: 'talking' })
    }
  })

  test('switching lines off and on begins no more rounds than leaving them on', async () => {
    const sim = plaintextSimulation()
    const [ada] = await switchboard(sim, ['Ada', 'Ben'])
    const since = sim.traffic.length
    for (let i = 0; i < 40; i++) {
      for (const on of [false, true])
        ada.network.inject('socket', encodeMessage({ type: 'lines-set', on, method: 'packed' }))
      await sim.run(90)
    }
    const rounds = sim.traffic
      .slice(since)
      .filter((packet) => packet.actor === ada && kindOf(packet) === 'down line-round')
    expect(rounds.length).toBeOneOf([1, 2])
  })

  test('a replayed dial message does not ring again', async () => {
    const sim = plaintextSimulation()
    const [ada, ben] = await switchboard(sim, ['Ada', 'Ben'])
    await ring(sim, ada, ben)
    const dials = packetsOf(sim, ben, 'down line-dials').map(({ bytes }) => bytes)
    ben.participant.lines.decline(memberOf(ada))
    ben.network.tamper = (packet) =>
      kindOf(packet) === 'down line-dials' ? [packet.bytes, ...dials] : [packet.bytes]
    await sim.run(5000)
    expect(linesOf(ben).incoming).toEqual([])
  })

  test.each([
    ['packed', 'range', (body) => body.map(() => 0xff)],
    ['packed', 'size', (body) => body.slice(1)],
    ['fastpir', 'range', (body) => body.map(() => 0xff)],
  ])('with %s, a query of the wrong %s is refused, and harms nobody else', async (method, reason, alter) => {
    const sim = plaintextSimulation()
    const [ada, ben, cleo] = await switchboard(sim, ['Ada', 'Ben', 'Cleo'], method)
    ada.network.tamper = (packet) => {
      const message = messageIn(packet)
      return [
        message?.type === 'line-query'
          ? encodeMessage({ ...message, body: alter(message.body) })
          : packet.bytes,
      ]
    }
    await connect(sim, ben, cleo)
    const refusals = sim.traffic.filter((packet) => kindOf(packet) === 'down line-refused')
    expect(refusals.every(({ actor }) => actor === ada)).toBe(true)
    expect(messageIn(refusals[0]).reason).toBe(reason)
    expect(await voicesOnLines(sim)).toEqual({ Ada: '', Ben: 'Cleo', Cleo: 'Ben' })
  })

  test('only an admitted owner writes to a mailbox, once in a subround, and dials only once in a round', async () => {
    const sim = plaintextSimulation()
    const [ada, ben, cleo] = await switchboard(sim, ['Ada', 'Ben', 'Cleo'])
    await connect(sim, ben, cleo)
    ada.participant.host.setWaitingRoom(true)
    const outsider = sim.guest('Dev', inviteFrom(ada))
    await sim.run(500)
    outsider.network.inject('socket', encodeMessage({ type: 'line-subscribe', on: true }))
    ben.network.tamper = (packet) => {
      if (packet.direction === 'up' && packet.channel === 'media')
        for (const { network } of [outsider, ada])
          network.inject(
            'media',
            packet.bytes.map((byte, i) => (i < 12 ? byte : 0)),
          )
      return [packet.bytes]
    }
    for (let i = 0; i < 3; i++)
      ada.network.inject('socket', encodeMessage({ type: 'line-dial', body: new Uint8Array(DIAL_BYTES) }))
    expect(await voicesOnLines(sim)).toEqual({ Ada: '', Ben: 'Cleo', Cleo: 'Ben', Dev: '' })
    expect(linesOf(ben).service.mailboxes).toBe(3)
    expect(sim.hub.stats.framesDropped).toMatchObject({
      unmixed: expect.any(Number),
      duplicate: expect.any(Number),
    })
    expect(sim.hub.stats.messagesDropped.forbidden).toBeGreaterThanOrEqual(3)
  })

  test('a server that is too busy for private lines says so, and the meeting goes on', async () => {
    const machine = { cores: 1, mixingThreads: 1, mediaWorkers: 1, share: 0.3 }
    const sim = plaintextSimulation({ machine })
    const [ada] = await sim.meeting(['Ada', 'Ben'])
    ada.participant.host.setPrivateLines(true, 'fastpir')
    await sim.run(1000)
    expect(ada.participant.view.host).toMatchObject({
      privateLines: false,
      problem: expect.stringContaining('too little time'),
    })
    expect(await sim.listen()).toEqual({ Ada: 'Ben', Ben: 'Ada' })
  })
})
