import { suiteOf } from '@sotto/he-wasm'
import { decodeFrame, encodeFrame, readFrame, viewOf } from '@sotto/protocol'
import { describe, expect, test } from 'vitest'
import { kindOf } from '../../simulation/packets.ts'
import { uplinkPad } from '../../simulation/plaintext-suite.ts'
import { type Actor, inviteFrom, memberOf, Simulation } from '../../simulation/simulation.ts'
import { intercept, meetingWithCoHost, namesSeenBy, packetsOf, plaintextSimulation } from '../helpers.ts'

/** The key of the last frame's pad, by its id in the plaintext suite. */
const keyInUse = (sim: Simulation, actor: Actor) =>
  uplinkPad(readFrame(packetsOf(sim, actor, 'up frame').at(-1).bytes).body).keyId

test('a leader who is made to step down is still warned while their audio uses a key that they had replaced', async () => {
  const sim = plaintextSimulation()
  const [ada, ben] = await sim.meeting(['Ada', 'Ben'])
  const stepDown = [{ type: 'not-leading' }]
  intercept(ada, {
    'down epoch-keys': () => [],
    'down snapshot': () => stepDown.splice(0),
    'up lead': () => [],
  })
  ada.participant.host.remove(memberOf(ben))
  await sim.run(2000)
  expect(ada.participant.view).toMatchObject({
    host: undefined,
    changingKeys: true,
    microphone: 'changing-key',
  })
})

test('a leader whose seat the server has taken away is still shown to hold the key', async () => {
  const sim = plaintextSimulation()
  const [ada, ben] = await sim.meeting(['Ada', 'Ben'])
  const lies = [{ type: 'member-left', seat: 1 }]
  intercept(ada, { 'down snapshot-request': (request) => [request, ...lies.splice(0)] })
  await sim.until(() => ben.participant.view.epoch === 2)
  expect([namesSeenBy(ben), ben.participant.view.absentKeyHolders.count]).toEqual([['Ben'], 1])
})

describe('against a server that lies about epochs', () => {
  test('a lower epoch number does not keep the audio under the key that a removed member holds', async () => {
    const sim = plaintextSimulation()
    const ada = sim.host('Ada')
    intercept(ada, { 'down leading': (message) => [{ ...message, lastEpoch: 100_000 }] })
    await sim.until(() => ada.participant.view.sound === 'on')
    ada.participant.host.setWaitingRoom(false)
    const [ben, cleo] = ['Ben', 'Cleo'].map((name) => sim.guest(name, inviteFrom(ada)))
    await sim.until(() => cleo.participant.view.sound === 'on')

    // From here on the mixer stays in that epoch, and the server fakes its answers to the leader.
    const owed = [{ type: 'not-leading' }]
    const asIfInForce = (message) => [{ ...message, epoch: 100_001 }]
    const answer = (make) => (message) => (owed.push(make(message)), [])
    const seats = [1, 2, 3].map((seat) => ({ seat, admitted: true }))
    let [epoch, started] = [0, 0]
    const relabel = {
      'down frame': (bytes) => (viewOf(bytes).setUint32(4, started), [bytes]),
      'down epoch-keys': (message) => [{ ...message, epoch }],
      'down snapshot': (message) => [{ ...message, epoch }],
    }
    intercept(ada, {
      ...relabel,
      'up lead': answer(() => ({
        type: 'leading',
        resumed: false,
        term: 1,
        lastEra: 0,
        lastEpoch: 1,
        seats,
      })),
      'up epoch-open': (message) => ((epoch = message.epoch), []),
      'up epoch-start': (message) => ((started = message.epoch), []),
      'up masks-begin': answer((update) => ({ ...update, type: 'masks-staged', count: 1000 })),
      'up masks-commit': answer((update) => ({ ...update, type: 'masks-applied' })),
      'up epoch-seat': asIfInForce,
      'up epoch-keys': asIfInForce,
      'up snapshot': asIfInForce,
      'down snapshot-request': (request) => [...owed.splice(0), { ...request, epoch: started }],
    })
    for (const guest of [ben, cleo]) intercept(guest, relabel)
    await sim.run(8000)
    const [cleosKey, cleosCode] = [keyInUse(sim, cleo), cleo.participant.view.securityCode]

    ada.participant.host.remove(memberOf(cleo))
    await sim.run(8000)
    expect(started).toBeLessThan(100_001)
    expect(ben.participant.view).toMatchObject({ changingKeys: false, hostAway: false })
    expect(ben.participant.view.securityCode).not.toBe(cleosCode)
    expect([keyInUse(sim, ada), keyInUse(sim, ben)]).not.toContain(cleosKey)
  })

  test('the security code stays that of the key in use while the server stalls the next key', async () => {
    const sim = plaintextSimulation()
    const [ada, ben, cleo] = await sim.meeting(['Ada', 'Ben', 'Cleo'])
    const [key, { securityCode }] = [keyInUse(sim, ben), ben.participant.view]
    for (const actor of [ada, ben]) intercept(actor, { 'down epoch-keys': () => [] })
    ada.participant.host.remove(memberOf(cleo))
    await sim.run(6000)
    expect(keyInUse(sim, ben)).toBe(key)
    for (const { participant } of [ada, ben])
      expect(participant.view).toMatchObject({ securityCode, changingKeys: true })
  })

  test.each([
    ['an honest server', (request) => [request]],
    ['snapshot requests that name no epoch', (request) => [{ ...request, epoch: 0 }]],
    ['snapshot requests that name the last tick there is', (request) => [{ ...request, tick: 0xffff_ffff }]],
  ])('with %s, screens warn of whoever has left until the key has changed', async (_, alter) => {
    const sim = plaintextSimulation()
    const [ada, ben, cleo] = await sim.meeting(['Ada', 'Ben', 'Cleo'])
    const key = keyInUse(sim, ben)
    intercept(ada, { 'down snapshot-request': alter })
    cleo.participant.leave()
    const isWarned = () =>
      ben.participant.view.changingKeys || ben.participant.view.absentKeyHolders.count > 0
    await sim.until(() => ada.participant.view.absentKeyHolders.names.includes('Cleo'))
    await sim.until(() => !namesSeenBy(ben).includes('Cleo'))
    expect(isWarned()).toBe(true)
    await sim.until(() => !isWarned())
    await sim.run(100)
    expect(keyInUse(sim, ben)).not.toBe(key)
  })
})

test('a server cannot keep the old key in use by holding a sender’s ticks back', async () => {
  const sim = plaintextSimulation()
  const [ada, ben, cleo] = await sim.meeting(['Ada', 'Ben', 'Cleo'])
  const { upBytes, downBytes } = suiteOf(ben.participant.view.settings)
  const sent = []
  ben.network.tamper = (packet) => {
    if (kindOf(packet) === 'up frame') sent.push(decodeFrame(packet.bytes, upBytes))
    if (kindOf(packet) !== 'down frame') return [packet.bytes]
    const frame = decodeFrame(packet.bytes, downBytes)
    return [encodeFrame({ ...frame, epoch: 1, sequence: sent.at(-1)?.sequence ?? 0, arrivalMarginMs: 2000 })]
  }
  const { tick } = ben.heard.at(-1)
  const { generation } = readFrame(packetsOf(sim, ben, 'up frame').at(-1).bytes)
  ada.participant.host.remove(memberOf(cleo))
  await sim.run(6000)
  expect(sent.at(-1).tick).toBeLessThan(tick)
  expect(sent.at(-1).generation).toBeGreaterThan(generation)
})

test.each([
  ['and does nothing more', (packet) => [packet.bytes]],
  [
    'and names a newer generation in frames of its own',
    (packet) => [
      packet.bytes,
      ...(kindOf(packet) === 'down frame' ? [packet.bytes.with(16, packet.bytes[16] + 1)] : []),
    ],
  ],
])(
  'a server that keeps the new keys from everyone, %s, cannot make the change look done',
  async (_, tamper) => {
    const sim = plaintextSimulation()
    const [ada, ben] = await sim.meeting(['Ada', 'Ben'])
    ada.network.tamper = (packet) => (kindOf(packet) === 'down epoch-keys' ? [] : tamper(packet))
    ada.participant.host.remove(memberOf(ben))
    await sim.run(5000)
    expect(ada.participant.view).toMatchObject({ changingKeys: true, microphone: 'changing-key' })
  },
)

test('a change of leader does not reopen a microphone under keys that a removed member holds', async () => {
  const { sim, ada, ben, cleo, dev } = await meetingWithCoHost('Cleo', 'Dev')
  // No new keys come into force: Ada's never arrive, and Ben's masks never do.
  intercept(ada, { 'up epoch-keys': () => [], 'up epoch-start': () => [] })
  intercept(ben, { 'up mask-piece': () => [] })
  ada.participant.host.remove(memberOf(dev))
  await sim.run(3000)
  ada.participant.leave()
  await sim.until(() => ben.participant.host, 20_000)
  await sim.run(4000)
  expect(namesSeenBy(cleo)).toEqual(['Ben', 'Cleo'])
  expect(ben.heard.at(-1).voices).toEqual([])
  expect(cleo.participant.view.microphone).toBe('changing-key')
})
