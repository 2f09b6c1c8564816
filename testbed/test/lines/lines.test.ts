import { XWing } from '@hpke/hybridkem-x-wing'
import { PIR_SCHEMES } from '@sotto/he-wasm/lines'
import { loadPirClients } from '@sotto/he-wasm/member/lines'
import {
  decodeLineFrame,
  DIAL_BYTES,
  encodeLineFrame,
  encodeMessage,
  isLineFrame,
  LINE_SAMPLE_RATE,
  RetrievalMethod,
  Signer,
  SWITCHBOARD_SETTINGS,
} from '@sotto/protocol'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { DialCipher } from '../../../packages/client/src/features/lines/dial-cipher.ts'
import { openEncoder } from '../../../packages/client/src/features/lines/media/opus.ts'
import { RetrieverCache } from '../../../packages/client/src/features/lines/media/retriever-cache.ts'
import { MemberDirectory } from '../../../packages/client/src/session/member/member-directory.ts'
import { kindOf, messageIn, readableTraffic } from '../../simulation/packets.ts'
import { SimulatedCluster } from '../../simulation/simulated-cluster.ts'
import { inviteFrom, memberOf, Simulation } from '../../simulation/simulation.ts'
import { amplitudeAt, toneSource } from '../../tones.ts'
import { appoint, plaintextSimulation, takesOver } from '../helpers.ts'

// Loading takes real time, in which a simulation would run ahead.
await Promise.all([loadPirClients(), openEncoder()])

const TONES = { Ada: 410, Ben: 670, Cleo: 950, Dev: 1490 }
const linesOf = ({ participant }) => participant.view.lines

function spyOn(object, method) {
  const spy = vi.spyOn(object, method)
  onTestFinished(() => spy.mockRestore())
  return spy
}

async function ready(sim, actors) {
  await sim.until(() => actors.every((actor) => linesOf(actor).service?.mailboxes === actors.length), 30_000)
  await sim.until(() =>
    actors.every(({ participant }) => participant.view.people.every((one) => one.callable)),
  )
  return actors
}

async function meetingWithLines(sim, names, method) {
  const actors = await sim.meeting(names)
  actors[0].participant.host.setPrivateLines(true, method)
  return ready(sim, actors)
}

async function switchboard(sim, names, method, before = () => {}) {
  const host = sim.host(names[0], { ...SWITCHBOARD_SETTINGS })
  await sim.until(() => host.participant.view.phase === 'joined')
  host.participant.host.setWaitingRoom(false)
  host.participant.host.setPrivateLines(true, method)
  const actors = [host]
  for (const name of names.slice(1)) {
    before(actors.length)
    actors.push(sim.guest(name, inviteFrom(host)))
    await sim.run(50)
  }
  for (const actor of actors) actor.microphone = toneSource(TONES[actor.name], 0.2)
  return ready(sim, actors)
}

async function ring(sim, caller, callee) {
  caller.participant.lines.call(memberOf(callee))
  await sim.until(() => linesOf(callee).incoming.some(({ name }) => name === caller.name))
}

async function connect(sim, caller, callee) {
  await ring(sim, caller, callee)
  callee.participant.lines.answer(memberOf(caller))
  await talking(sim, caller, callee)
}

async function talking(sim, ...ends) {
  await sim.until(() => ends.every((actor) => linesOf(actor).call.state === 'talking'))
  // The caller's voice sets out only now.
  await sim.run(500)
}

/** Whose tones come down each actor's line over the next second. */
async function onLines(sim) {
  const since = sim.scheduler.now
  await sim.run(1000)
  const voicesOf = ({ heardOnLine }) => {
    const packets = heardOnLine.filter(({ at }) => at > since)
    const share = (hz) =>
      packets.filter(({ samples }) => amplitudeAt(hz, samples, LINE_SAMPLE_RATE) > 0.08).length
    return Object.keys(TONES)
      .filter((name) => share(TONES[name]) > 0.8 * packets.length)
      .join(' ')
  }
  return Object.fromEntries(sim.actors.map((actor) => [actor.name, voicesOf(actor)]))
}

test.each(RetrievalMethod.options)('%s carries a call, and a bystander hears nothing', async (method) => {
  const sim = plaintextSimulation()
  const [ada, ben, cleo] = await switchboard(sim, ['Ada', 'Ben', 'Cleo'], method)
  await connect(sim, ben, cleo)
  expect(await onLines(sim)).toEqual({ Ada: '', Ben: 'Cleo', Cleo: 'Ben' })
  expect(ada.heardOnLine).toEqual([])
  expect(linesOf(ben).service).toEqual({ method, mailboxes: 3 })
  expect(linesOf(ben).call.code).toMatch(/^(\d{5} ){7}\d{5}$/)
  expect(linesOf(ben).call.code).toBe(linesOf(cleo).call.code)
  expect(sim.traffic.filter(({ channel, bytes }) => channel === 'media' && !isLineFrame(bytes))).toEqual([])
})

test('in a meeting, a voice goes to the line alone until its owner comes back', async () => {
  const sim = plaintextSimulation()
  const [ada, ben, cleo] = await meetingWithLines(sim, ['Ada', 'Ben', 'Cleo'])
  ada.participant.host.mute(memberOf(cleo))
  await connect(sim, ben, cleo)
  for (const actor of [ben, cleo]) actor.microphone = toneSource(TONES[actor.name], 0.2)
  await sim.run(500)
  expect(await onLines(sim)).toEqual({ Ada: '', Ben: 'Cleo', Cleo: 'Ben' })
  ben.participant.lines.setMuted(true)
  await sim.run(800)
  expect(await onLines(sim)).toEqual({ Ada: '', Ben: 'Cleo', Cleo: '' })
  expect(ada.participant.view.people.map(({ muted }) => muted)).toEqual([false, false, false])

  ben.microphone = undefined
  cleo.participant.lines.hangUp()
  await sim.until(() => linesOf(ben).call.end === 'hung-up')
  expect((await sim.listen()).Ada).toBe('')
  ben.participant.lines.hangUp()
  await sim.run(400)
  expect((await sim.listen()).Ada).toBe('Ben')
})

test('a call works with a round trip of 600 ms, though its queries come late', async () => {
  const sim = plaintextSimulation()
  const [, ben, cleo] = await switchboard(sim, ['Ada', 'Ben', 'Cleo'], 'packed')
  ben.network.delayMs = 300
  await sim.run(3000)
  await connect(sim, ben, cleo)
  await sim.run(1000)
  expect(await onLines(sim)).toEqual({ Ada: '', Ben: 'Cleo', Cleo: 'Ben' })
})

describe('dialling', () => {
  test('a callee chooses among several calls, and the others are told', async () => {
    const sim = plaintextSimulation()
    const [ada, ben, cleo, dev] = await switchboard(sim, ['Ada', 'Ben', 'Cleo', 'Dev'])
    for (const caller of [ada, ben, cleo]) await ring(sim, caller, dev)
    expect(linesOf(dev).incoming.map(({ name }) => name)).toEqual(['Ada', 'Ben', 'Cleo'])
    dev.participant.lines.answer(memberOf(ben))
    dev.participant.lines.decline(memberOf(ada))
    await sim.until(() => linesOf(ada).call.end === 'declined')
    await talking(sim, ben, dev)
    expect(await onLines(sim)).toEqual({ Ada: '', Ben: 'Dev', Cleo: '', Dev: 'Ben' })

    dev.participant.lines.answer(memberOf(cleo))
    await sim.until(() => linesOf(ben).call.end === 'hung-up')
    await talking(sim, cleo, dev)
    expect(await onLines(sim)).toEqual({ Ada: '', Ben: '', Cleo: 'Dev', Dev: 'Cleo' })
    expect(() => dev.participant.lines.call(memberOf(ada))).toThrow('Hang up before')
    expect(() => dev.participant.lines.answer(memberOf(ada))).toThrow('no longer calling')
  })

  test('two who call each other are connected, and a ring that nobody answers stops', async () => {
    const sim = plaintextSimulation()
    const [ada, ben, cleo] = await switchboard(sim, ['Ada', 'Ben', 'Cleo'])
    ada.participant.lines.call(memberOf(ben))
    ben.participant.lines.call(memberOf(ada))
    await talking(sim, ada, ben)
    expect(await onLines(sim)).toEqual({ Ada: 'Ben', Ben: 'Ada', Cleo: '' })
    await ring(sim, cleo, ada)
    await sim.until(() => linesOf(cleo).call.end === 'no-answer', 60_000)
    await sim.until(() => linesOf(ada).incoming.length === 0)
    expect(linesOf(ada).call.state).toBe('talking')
  })

  test('a call outlasts a broken connection and a change of leader, and ends when lines go off', async () => {
    const sim = plaintextSimulation()
    const [ada, ben, cleo] = await meetingWithLines(sim, ['Ada', 'Ben', 'Cleo'], 'packed')
    await appoint(sim, ada, ben)
    await connect(sim, ben, cleo)
    for (const actor of [ben, cleo]) actor.microphone = toneSource(TONES[actor.name], 0.2)
    cleo.network.reset()
    await sim.run(10_000)
    expect(await onLines(sim)).toEqual({ Ada: '', Ben: 'Cleo', Cleo: 'Ben' })
    ada.participant.leave()
    await takesOver(sim, ben)
    expect(await onLines(sim)).toEqual({ Ada: '', Ben: 'Cleo', Cleo: 'Ben' })
    ben.participant.host.setPrivateLines(false)
    await sim.until(() => linesOf(cleo).call.end === 'off')
    const since = sim.traffic.length + 50
    await sim.run(2500)
    expect(
      sim.traffic.slice(since).filter(({ channel, bytes }) => channel === 'media' && isLineFrame(bytes)),
    ).toEqual([])
  })

  test('someone else under the same name has another code', async () => {
    const sim = plaintextSimulation()
    const [ada, ben, cleo] = await switchboard(sim, ['Ada', 'Ben', 'Cleo'])
    await connect(sim, ben, cleo)
    const { code } = linesOf(ben).call
    ben.participant.lines.hangUp()
    cleo.participant.leave()
    const impostor = sim.guest('Cleo', inviteFrom(ada))
    await ready(sim, [ada, ben, impostor])
    await connect(sim, ben, impostor)
    expect(linesOf(ben).call.code).not.toBe(code)
  })
})

describe('keys', () => {
  const SECRETS = { Ben: '0b'.repeat(32), Cleo: '0c'.repeat(32) }
  const publicKeyOf = (name) => Buffer.from(new Signer(Buffer.from(SECRETS[name], 'hex')).publicKey)

  async function withLastingKeys(sim) {
    const [ada] = await switchboard(sim, ['Ada'])
    const guests = Object.entries(SECRETS).map(([name, contactKey]) =>
      sim.guest(name, inviteFrom(ada), { contactKey }),
    )
    for (const guest of guests) guest.microphone = toneSource(TONES[guest.name], 0.2)
    return ready(sim, [ada, ...guests])
  }

  test('no snapshot holds a lasting key, and nothing on a card comes back in another meeting', async () => {
    const snapshots = spyOn(MemberDirectory.prototype, 'update')
    const cardsIn = async (sim) => {
      snapshots.mockClear()
      await withLastingKeys(sim)
      const cards = snapshots.mock.calls.flatMap(([{ notes }]) => notes.flatMap(({ keyBundle }) => keyBundle ?? []))
      return new Set(cards.flatMap(Object.values).map((field) => Buffer.from(field).toString('hex')))
    }
    const [first, second] = [await cardsIn(plaintextSimulation()), await cardsIn(plaintextSimulation())]
    expect(first.size).toBe(9)
    expect(first.intersection(second)).toEqual(new Set())
    for (const name of ['Ben', 'Cleo']) expect(first).not.toContain(publicKeyOf(name).toString('hex'))
  })

  test('the callee sees the caller’s key, and the caller sees the callee’s only after an answer', async () => {
    const sim = plaintextSimulation()
    const [, ben, cleo] = await withLastingKeys(sim)
    await ring(sim, ben, cleo)
    expect(linesOf(cleo).incoming[0].contactKey).toBe(publicKeyOf('Ben').toString('hex'))
    cleo.participant.lines.decline(memberOf(ben))
    await sim.until(() => linesOf(ben).call.end === 'declined')
    expect(linesOf(ben).call).toMatchObject({ contactKey: undefined, code: undefined })
    await connect(sim, ben, cleo)
    expect(linesOf(ben).call.contactKey).toBe(publicKeyOf('Cleo').toString('hex'))
    // People have compared these digits, so no version may change them.
    for (const actor of [ben, cleo])
      expect(linesOf(actor).call.code).toBe('27982 89309 53743 91526 33863 55831 14283 07692')
  })

  test('a caller who mutes the line on seeing the key has sent no voice, however late that is', async () => {
    const sim = plaintextSimulation()
    const [, ben, cleo] = await withLastingKeys(sim)
    await ring(sim, ben, cleo)
    const stop = ben.participant.subscribe(() => {
      if (!linesOf(ben).call.contactKey) return
      stop()
      ben.participant.lines.setMuted(true)
    })
    ben.network.tamper = (packet) =>
      ['down snapshot', 'down heartbeat'].includes(kindOf(packet)) ? [] : [packet.bytes]
    cleo.participant.lines.answer(memberOf(ben))
    await sim.run(8000)
    expect(linesOf(ben).call.muted).toBe(true)
    expect(cleo.heardOnLine.length).toBeGreaterThan(20)
    expect(
      cleo.heardOnLine.filter(({ samples }) => amplitudeAt(TONES.Ben, samples, LINE_SAMPLE_RATE) > 0.001),
    ).toEqual([])
  })

  test('the sound’s key rests on X-Wing: with another shared secret there is no call', async () => {
    const sim = plaintextSimulation()
    const [, ben, cleo] = await withLastingKeys(sim)
    await ring(sim, ben, cleo)
    spyOn(XWing.prototype, 'decap').mockResolvedValue(new ArrayBuffer(32))
    cleo.participant.lines.answer(memberOf(ben))
    await sim.run(8000)
    expect([ben.heardOnLine.length, cleo.heardOnLine.length]).toEqual([0, 0])
    expect(linesOf(ben).call.end).toBe('unverified')
  })
})

describe('a server that hurries', () => {
  const sentSince = (sim, since, actor, kind) =>
    sim.traffic.slice(since).filter((packet) => packet.actor === actor && kindOf(packet) === kind).length

  /** Puts what `forge` gives after the next message of a kind that comes to the actor. Rounds then go on from the last. */
  async function burst(sim, actor, kind, forge) {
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

  test('a burst of rounds ends no call and no ring, and draws few dials and queries', async () => {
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
  ])('with %s, asking again and again for a piece of the %s draws few', async (method, part, most) => {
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

  test('of a flood of dials, a few rounds’ worth are tried', async () => {
    const sim = plaintextSimulation()
    const [, ben] = await switchboard(sim, ['Ada', 'Ben'])
    const opening = spyOn(DialCipher.prototype, 'open').mockResolvedValue([])
    const flood = Array(100).fill({ type: 'line-dials', dials: new Uint8Array(50 * DIAL_BYTES) })
    await burst(sim, ben, 'down line-dials', () => flood)
    const tried = opening.mock.calls.reduce((sum, [sealed]) => sum + sealed.length / DIAL_BYTES, 0)
    expect(tried).toBeGreaterThan(150)
    expect(tried).toBeLessThan(450)
  })

  test('a flood of answers is decrypted at the client’s pace, and one of reports draws no more packets', async () => {
    const sim = plaintextSimulation()
    const [, ben] = await switchboard(sim, ['Ada', 'Ben'], 'packed')
    await sim.run(3000)
    const [reading, since] = [spyOn(RetrieverCache.prototype, 'retriever'), sim.traffic.length]
    ben.network.tamper = ({ direction, channel, bytes }) => {
      if (direction === 'up' || channel === 'socket') return [bytes]
      const frame = decodeLineFrame(bytes)
      return Array.from({ length: 100 }, (_, i) =>
        encodeLineFrame({ ...frame, sequence: i % 2, arrivalMarginMs: -1000 - 7 * i }),
      )
    }
    await sim.run(2000)
    // Two seconds have 25 subrounds, for each of the two people.
    expect(reading.mock.calls.length).toBeGreaterThan(50)
    expect(reading.mock.calls.length).toBeLessThan(75)
    expect(sentSince(sim, since, ben, 'up frame')).toBeLessThan(45)
  })
})

describe('nobody else sees a call', () => {
  /** One meeting, in which `calls` are dialled, answered, muted and hung up at fixed times. */
  async function recordOf(method, calls) {
    const sim = plaintextSimulation()
    const actors = await meetingWithLines(sim, ['Ada', 'Ben', 'Cleo', 'Dev', 'Eli'], method)
    const pairs = calls.map((pair) => pair.map((i) => actors[i]))
    // Those who could be in a call are silent in the meeting. Falling silent is a hint that nothing can hide.
    for (const actor of actors.slice(1)) actor.talking = false
    await sim.run(1000)
    const hostSaw = []
    const scenes = [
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
    for (const scene of scenes) {
      for (const pair of pairs) scene(...pair)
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
      talked: actors.map(({ heardOnLine }) => heardOnLine.length > 10),
    }
  }

  test.each(['all', 'packed'])(
    'with %s, the server and the host get the same kinds, sizes and ticks',
    async (method) => {
      const none = await recordOf(method, [])
      expect(none.talked).toEqual([false, false, false, false, false])
      expect(none.server.filter((line) => line.includes('up line-dial')).length).toBeGreaterThan(30)
      for (const calls of [
        [[1, 2]],
        [
          [4, 1],
          [2, 3],
        ],
      ]) {
        const some = await recordOf(method, calls)
        expect(some.talked).toEqual([0, 1, 2, 3, 4].map((i) => calls.flat().includes(i)))
        expect(some.server.find((line, i) => line !== none.server[i])).toBeUndefined()
        expect(some.server.length).toBe(none.server.length)
        expect(some.host).toEqual(none.host)
      }
    },
  )
})

describe('bad input', () => {
  async function callUnder(tamper) {
    const sim = plaintextSimulation()
    const [, ben, cleo] = await switchboard(sim, ['Ada', 'Ben', 'Cleo'])
    await connect(sim, ben, cleo)
    const [heard, sent] = [ben.heardOnLine.length, sim.traffic.length]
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
      played: ben.heardOnLine.length - heard,
      sent: readableTraffic(sim.traffic.slice(sent).filter(({ direction }) => direction === 'up')),
      state: linesOf(ben).call.state,
    }
  }

  test('a garbled, replayed or reflected packet is not played, and changes nothing that is sent', async () => {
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

  test('a replayed hello does not ring again', async () => {
    const sim = plaintextSimulation()
    const [ada, ben] = await switchboard(sim, ['Ada', 'Ben'])
    await ring(sim, ada, ben)
    const dials = sim.traffic
      .filter((packet) => packet.actor === ben && kindOf(packet) === 'down line-dials')
      .map(({ bytes }) => bytes)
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
    expect(await onLines(sim)).toEqual({ Ada: '', Ben: 'Cleo', Cleo: 'Ben' })
  })

  test('only an admitted owner writes, once in a subround, and dials once in a round', async () => {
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
    expect(await onLines(sim)).toEqual({ Ada: '', Ben: 'Cleo', Cleo: 'Ben', Dev: '' })
    expect(linesOf(ben).service.mailboxes).toBe(3)
    expect(sim.hub.stats.framesDropped).toMatchObject({
      unmixed: expect.any(Number),
      duplicate: expect.any(Number),
    })
    expect(sim.hub.stats.messagesDropped.forbidden).toBeGreaterThanOrEqual(3)
  })

  test('a server with no time to spare says so, and the meeting goes on', async () => {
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

test('in a cluster, each node answers its own people from everyone’s mailboxes', async () => {
  const sim = new Simulation()
  const cluster = new SimulatedCluster(sim, 3)
  const [, ben, cleo] = await switchboard(sim, ['Ada', 'Ben', 'Cleo'], 'packed', (i) => (cluster.entry = i))
  expect([ben, cleo].map((actor) => cluster.whereIs(actor))).toEqual([1, 2])
  await connect(sim, ben, cleo)
  expect(await onLines(sim)).toEqual({ Ada: '', Ben: 'Cleo', Cleo: 'Ben' })
  cluster.kill(cluster.nodes[2])
  await sim.run(12_000)
  expect(await onLines(sim)).toEqual({ Ada: '', Ben: 'Cleo', Cleo: 'Ben' })
})
