// A server that lies about numbers, pace and verdicts, to clients that are unchanged.
import { suiteOf } from '@sotto/he-wasm'
import { decodeFrame, DEFAULT_SETTINGS, viewOf } from '@sotto/protocol'
import { describe, expect, test } from 'vitest'
import { AudioReceiver } from '../../packages/client/src/media/audio-receiver.ts'
import { kindOf, messageIn } from '../simulation/packets.ts'
import { inviteFrom, memberOf } from '../simulation/simulation.ts'
import { appoint, cheat, endingOf, openRooms, plaintextSimulation, takesOver } from './helpers.ts'

const sentBy = (sim, actor, kind) => sim.traffic.filter((one) => one.actor === actor && kindOf(one) === kind)

/** A frame of the stand-in suite starts with the name of its key. */
function keyInUse(sim, actor) {
  const { upBytes } = suiteOf(actor.participant.view.settings)
  return viewOf(decodeFrame(sentBy(sim, actor, 'up frame').at(-1).bytes, upBytes).body).getInt32(0)
}

describe('keys', () => {
  test('a lower epoch number does not keep the voice under the key that a removed member holds', async () => {
    const sim = plaintextSimulation()
    const ada = sim.host('Ada')
    cheat(ada, { 'down leading': (message) => [{ ...message, lastEpoch: 100_000 }] })
    await sim.until(() => ada.participant.view.sound === 'on')
    ada.participant.host.setWaitingRoom(false)
    const [ben, cleo] = ['Ben', 'Cleo'].map((name) => sim.guest(name, inviteFrom(ada)))
    await sim.until(() => cleo.participant.view.sound === 'on')

    // From here on the mixer stays in that epoch, and the leader is told what it wants to hear.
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
    cheat(ada, {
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
      'up masks-begin': answer((update) => ({ ...update, type: 'masks-applied' })),
      'up epoch-keys': asIfInForce,
      'up snapshot': asIfInForce,
      'down snapshot-request': (cue) => [...owed.splice(0), { ...cue, epoch: started }],
    })
    for (const guest of [ben, cleo]) cheat(guest, relabel)
    await sim.run(8000)
    const [cleosKey, cleosCode] = [keyInUse(sim, cleo), cleo.participant.view.securityCode]

    ada.participant.host.remove(memberOf(cleo))
    await sim.run(8000)
    expect(started).toBeLessThan(100_001)
    expect(ben.participant.view).toMatchObject({ changingKeys: false, hostAway: false })
    expect(ben.participant.view.securityCode).not.toBe(cleosCode)
    expect([keyInUse(sim, ada), keyInUse(sim, ben)]).not.toContain(cleosKey)
  })

  test('the code stays that of the voice’s key for as long as the server stalls the next one', async () => {
    const sim = plaintextSimulation()
    const [ada, ben, cleo] = await sim.meeting(['Ada', 'Ben', 'Cleo'])
    const [key, { securityCode }] = [keyInUse(sim, ben), ben.participant.view]
    cheat(ada, { 'up mask-piece': () => [] })
    ada.participant.host.remove(memberOf(cleo))
    await sim.run(6000)
    expect(keyInUse(sim, ben)).toBe(key)
    for (const { participant } of [ada, ben])
      expect(participant.view).toMatchObject({ securityCode, changingKeys: true })
  })

  test.each([
    ['an honest server', (cue) => [cue]],
    ['cues that name no epoch', (cue) => [{ ...cue, epoch: 0 }]],
    ['cues that name the last tick there is', (cue) => [{ ...cue, tick: 0xffff_ffff }]],
  ])('with %s, screens name whoever has left until the key has changed', async (_, alter) => {
    const sim = plaintextSimulation()
    const [ada, ben, cleo] = await sim.meeting(['Ada', 'Ben', 'Cleo'])
    const key = keyInUse(sim, ben)
    cheat(ada, { 'down snapshot-request': alter })
    cleo.participant.leave()
    await sim.run(1000)
    for (const { participant } of [ada, ben])
      expect(participant.view.absentKeyHolders).toEqual({ count: 1, names: ['Cleo'] })
    await sim.until(() => {
      const { changingKeys, absentKeyHolders } = ben.participant.view
      return !changingKeys && absentKeyHolders.count === 0
    })
    await sim.run(100)
    expect(keyInUse(sim, ben)).not.toBe(key)
  })
})

test('snapshots that are held, and given out one at a time, do not put off the warning', async () => {
  const sim = plaintextSimulation()
  const [, ben] = await sim.meeting(['Ada', 'Ben'])
  const held = []
  cheat(ben, { 'down snapshot': (snapshot) => (held.push(snapshot) > 10 ? [held.shift()] : []) })
  await sim.run(7000)
  expect(ben.participant.view.hostAway).toBe(false)
  let cues = 0
  cheat(ben, { 'down snapshot': () => (++cues % 18 === 1 ? held.splice(0, 1) : []) })
  expect(await sim.until(() => ben.participant.view.hostAway, 120_000)).toBeLessThan(7000)
})

describe('pace', () => {
  test('a burst of beats, cues or greetings gets no burst of answers', async () => {
    const sim = plaintextSimulation()
    const [ada, ben] = await sim.meeting(['Ada', 'Ben'])
    const count = () =>
      [sentBy(sim, ben, 'up status'), sentBy(sim, ada, 'up snapshot')].map((all) => all.length)
    const before = count()
    let knocks = 0
    const greet = { type: 'knock-request', nonce: new Uint8Array(16) }
    cheat(ada, { 'down snapshot-request': (cue) => Array(20).fill(cue) })
    cheat(ben, {
      'down heartbeat': (beat) => [...Array(100).fill(beat), ...Array(50).fill(greet)],
      'up knock': () => (knocks++, []),
    })
    await sim.run(1000)
    expect(count().map((after, i) => after - before[i])).toEqual([2, 2])
    expect(knocks).toBeLessThan(20)
  })

  function receiverWith(decrypt) {
    const rig = { now: 0, tries: 0 }
    const receiver = new AudioReceiver({
      cryptosystems: () => ({ open: () => ({ decrypt: () => (rig.tries++, decrypt()), close() {} }) }),
      settings: DEFAULT_SETTINGS,
      now: () => rig.now,
      play() {},
      emit() {},
    })
    receiver.handle({ type: 'keys', keys: { epoch: 1 }, serial: 1, startsAt: 0 })
    rig.feed = (ticks) => {
      rig.tries = 0
      for (const tick of ticks) receiver.handle({ type: 'frame', frame: { epoch: 1, tick } })
      return rig.tries
    }
    return rig
  }
  const ticksFrom = (first, length) => Array.from({ length }, (_, i) => first + i)

  test('the rest after failed checks is not ended by a burst of frames', () => {
    const rig = receiverWith(() => undefined)
    expect(rig.feed(ticksFrom(0, 6000))).toBe(10)
    rig.now += 2000
    expect(rig.feed(ticksFrom(6000, 6000))).toBe(10)
  })

  test('a tick is decrypted once, and ticks no faster than they can be real', () => {
    const rig = receiverWith(() => ({ samples: new Int32Array(1), hint: new Float64Array(1) }))
    expect(rig.feed(Array(100).fill(7))).toBe(1)
    expect(rig.feed(ticksFrom(8, 6000))).toBeLessThan(320)
    rig.now += 1000
    expect(rig.feed(ticksFrom(7000, 25))).toBe(25)
  })

  test('the page is redrawn at the same moments, whether or not frames fail their checks', async () => {
    async function redrawsWith(spoil) {
      const sim = plaintextSimulation()
      const [, ben] = await sim.meeting(['Ada', 'Ben'])
      const moments = []
      cheat(ben, { 'down frame': (bytes) => [spoil ? bytes.with(12, 0x55) : bytes] })
      ben.participant.subscribe(() => moments.push(sim.scheduler.now))
      await sim.run(3000)
      return { moments, sound: ben.participant.view.sound }
    }
    const [clean, spoiled] = [await redrawsWith(false), await redrawsWith(true)]
    expect([clean.sound, spoiled.sound]).toEqual(['on', 'garbled'])
    expect(spoiled.moments).toEqual(clean.moments)
  })

  test('a tab asks for the server’s record alike, whether or not its user looks at it', async () => {
    const sim = plaintextSimulation()
    const [, ben, cleo] = await sim.meeting(['Ada', 'Ben', 'Cleo'], {}, { attended: true })
    void ben.participant.serverRecord()
    await sim.run(3000)
    const [looks, doesNot] = [ben, cleo].map((one) =>
      sentBy(sim, one, 'up record-request').map(({ at }) => at),
    )
    expect(looks.length).toBeGreaterThan(2)
    expect(looks).toEqual(doesNot)
  })
})

describe('verdicts', () => {
  const once = (message) => {
    const left = [message]
    return (beat) => [beat, ...left.splice(0)]
  }

  test.each(['removed', 'denied', 'ended', 'locked', 'old-link', 'replaced'])(
    'an unsigned “%s” is a lost connection, and the member comes back',
    async (reason) => {
      const sim = plaintextSimulation()
      const [, ben] = await sim.meeting(['Ada', 'Ben'])
      cheat(ben, { 'down heartbeat': once({ type: 'closed', reason }) })
      await sim.until(() => ben.participant.view.phase !== 'joined')
      expect(ben.participant.view.phase).toBe('reconnecting')
      await sim.run(3000)
      expect(await sim.listen()).toEqual({ Ada: 'Ben', Ben: 'Ada' })
    },
  )

  test('a server that keeps saying so ends as a lost connection, and the host’s record keeps its removals', async () => {
    const sim = plaintextSimulation()
    const [ada, ben] = await sim.meeting(['Ada', 'Ben'])
    ada.participant.host.remove(memberOf(ben))
    await sim.run(1000)
    cheat(ada, { 'down heartbeat': () => [{ type: 'closed', reason: 'ended' }], 'down frame': () => [] })
    expect(await endingOf(sim, ada)).toBe('lost')
    expect(ada.participant.hostRecord.ledger.people.filter(({ removed }) => removed)).toHaveLength(1)
  })

  test('a signed removal fits nobody else, and a signed end no later meeting', async () => {
    const sim = plaintextSimulation()
    const [ada, ben, cleo] = await sim.meeting(['Ada', 'Ben', 'Cleo'])
    const invite = inviteFrom(ada)
    const lastWordTo = (actor) => messageIn(sentBy(sim, actor, 'down closed').at(-1))
    ada.participant.host.remove(memberOf(cleo))
    expect(await endingOf(sim, cleo)).toBe('removed')
    cheat(ben, { 'down heartbeat': once(lastWordTo(cleo)) })
    await sim.run(3000)
    expect(ben.participant.view.phase).toBe('joined')

    ada.participant.host.end()
    expect([await endingOf(sim, ada), await endingOf(sim, ben)]).toEqual(['ended', 'ended'])
    const end = lastWordTo(ben)
    sim.reload(ada, invite)
    ada.participant.host.setWaitingRoom(false)
    await sim.run(1000)
    sim.reload(ben, invite)
    await sim.until(() => ben.participant.view.sound === 'on')
    for (const actor of [ada, ben]) cheat(actor, { 'down heartbeat': once(end) })
    await sim.run(4000)
    expect([ada, ben].map(({ participant }) => participant.view.phase)).toEqual(['joined', 'joined'])
  })

  test('a co-host’s end is believed by everyone', async () => {
    const sim = plaintextSimulation()
    const [ada, ben, cleo] = await sim.meeting(['Ada', 'Ben', 'Cleo'])
    const invite = inviteFrom(ada)
    await appoint(sim, ada, ben)
    await openRooms(sim, ada, [cleo])
    ada.participant.leave()
    await takesOver(sim, ben)
    ben.participant.host.end()
    expect([await endingOf(sim, ben), await endingOf(sim, cleo)]).toEqual(['ended', 'ended'])
    expect(await endingOf(sim, sim.guest('Dev', invite))).toBe('ended')
  })
})

test('news from before a sleep is old, though the steady clock stood still', async () => {
  const sim = plaintextSimulation()
  const [ada] = await sim.meeting(['Ada'])
  ada.participant.host.setWaitingRoom(false)
  let sleptMs = 0
  const ben = sim.guest('Ben', inviteFrom(ada), {}, undefined, { date: () => sim.date() + sleptMs })
  await sim.run(3000)
  cheat(ben, { 'down snapshot': () => [] })
  sleptMs = 12_000
  await sim.run(600)
  expect(ben.participant.view.hostAway).toBe(true)
})

test('the last end is not believed by a guest who has been in the meeting since, and reloads', async () => {
  const sim = plaintextSimulation()
  const [ada] = await sim.meeting(['Ada'])
  const invite = inviteFrom(ada)
  ada.participant.host.end()
  await endingOf(sim, ada)
  const { notice } = messageIn(sim.traffic.find((packet) => kindOf(packet) === 'up end'))
  sim.reload(ada, invite)
  await sim.until(() => ada.participant.view.sound === 'on')
  ada.participant.host.setWaitingRoom(false)
  const ben = sim.guest('Ben', invite)
  await sim.until(() => ben.participant.view.sound === 'on')
  cheat(ben, { 'down seated': () => [{ type: 'closed', reason: 'ended', notice }] })
  sim.reload(ben, invite)
  await sim.run(3000)
  expect(ben.participant.view.ending?.reason).not.toBe('ended')
})
