import { AudioReceiver } from '@sotto/client/testing'
import { DEFAULT_SETTINGS, FRAME_HEADER_BYTES } from '@sotto/protocol'
import { describe, expect, test } from 'vitest'
import { intercept, packetsOf, plaintextSimulation } from '../helpers.ts'

describe('against a server that floods a client or times its answers', () => {
  test('a burst of heartbeats, snapshot requests or knock requests gets no burst of answers', async () => {
    const sim = plaintextSimulation()
    const [ada, ben] = await sim.meeting(['Ada', 'Ben'])
    const count = () =>
      [packetsOf(sim, ben, 'up status'), packetsOf(sim, ada, 'up snapshot')].map((all) => all.length)
    const before = count()
    let knocks = 0
    const knockRequest = { type: 'knock-request', nonce: new Uint8Array(16) }
    intercept(ada, { 'down snapshot-request': (request) => Array(20).fill(request) })
    intercept(ben, {
      'down heartbeat': (heartbeat) => [...Array(100).fill(heartbeat), ...Array(50).fill(knockRequest)],
      'up knock': () => (knocks++, []),
    })
    await sim.run(1000)
    expect(count().map((after, i) => after - before[i])).toEqual([2, 2])
    expect(knocks).toBeLessThan(20)
  })

  function receiverWith(decrypt) {
    const fixture = { now: 0, tries: 0 }
    const receiver = new AudioReceiver({
      cryptosystems: () => ({ open: () => ({ decrypt: () => (fixture.tries++, decrypt()), close() {} }) }),
      settings: DEFAULT_SETTINGS,
      now: () => fixture.now,
      play() {},
      emit() {},
    })
    receiver.handle({ type: 'keys', keys: { epoch: 1 }, serial: 1, startsAt: 0 })
    fixture.feed = (ticks) => {
      fixture.tries = 0
      for (const tick of ticks) receiver.handle({ type: 'frame', frame: { epoch: 1, tick } })
      return fixture.tries
    }
    return fixture
  }
  const ticksFrom = (first, length) => Array.from({ length }, (_, i) => first + i)

  test('a burst of frames does not shorten the pause in decryption after failed checks', () => {
    const fixture = receiverWith(() => undefined)
    expect(fixture.feed(ticksFrom(0, 6000))).toBe(10)
    fixture.now += 2000
    expect(fixture.feed(ticksFrom(6000, 6000))).toBe(10)
  })

  test('each tick is decrypted once, and no faster than real time allows', () => {
    const fixture = receiverWith(() => ({
      samples: new Int32Array(1),
      hint: { sums: new Float64Array(1), modulus: 2 },
    }))
    expect(fixture.feed(Array(100).fill(7))).toBe(1)
    expect(fixture.feed(ticksFrom(8, 6000))).toBeLessThan(320)
    fixture.now += 1000
    expect(fixture.feed(ticksFrom(7000, 25))).toBe(25)
  })

  test('the page is rendered at the same moments, whether or not frames fail their checks', async () => {
    async function redrawsWith(spoil) {
      const sim = plaintextSimulation()
      const [, ben] = await sim.meeting(['Ada', 'Ben'])
      const moments = []
      intercept(ben, { 'down frame': (bytes) => [spoil ? bytes.with(FRAME_HEADER_BYTES, 0x55) : bytes] })
      ben.participant.subscribe(() => moments.push(sim.scheduler.now))
      await sim.run(3000)
      return { moments, sound: ben.participant.view.sound }
    }
    const [clean, spoiled] = [await redrawsWith(false), await redrawsWith(true)]
    expect([clean.sound, spoiled.sound]).toEqual(['on', 'garbled'])
    expect(spoiled.moments).toEqual(clean.moments)
  })

  test('a tab asks for the server’s record at the same times, whether or not its user looks at it', async () => {
    const sim = plaintextSimulation()
    const [, ben, cleo] = await sim.meeting(['Ada', 'Ben', 'Cleo'], {}, { attended: true })
    void ben.participant.serverRecord()
    await sim.run(3000)
    const [looks, doesNot] = [ben, cleo].map((one) =>
      packetsOf(sim, one, 'up record-request').map(({ at }) => at),
    )
    expect(looks.length).toBeGreaterThan(2)
    expect(looks).toEqual(doesNot)
  })
})
