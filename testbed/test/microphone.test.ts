// In a tab, a microphone opens, and reaches new listeners, only by its owner's act.
import { SendTiming } from '@sotto/client/testing'
import { describe, expect, test, vi } from 'vitest'
import { Random } from '../random.ts'
import { type Actor, inviteFrom, memberOf, voicesSince } from '../simulation/simulation.ts'
import {
  gapsIn,
  meetingLedByCoHost,
  openRooms,
  packetsOf,
  plaintextSimulation,
  settle,
  unplug,
} from './helpers.ts'

const IN_TABS = { attended: true }

/** Loud enough to count as speech. Its level is the voice marker of the tenth actor. */
function speakLoudly(actor: Actor) {
  actor.microphone = (block) => block.fill(actor.talking ? 2 ** 9 / 32_768 : 0)
}

/** Zoe is the tenth actor, who speaks loudly. Ada, Ben and Cleo only listen. */
async function withSpeaker() {
  const sim = plaintextSimulation()
  const actors = await sim.meeting(['Ada', 'Ben', 'Cleo', 'D', 'E', 'F', 'G', 'H', 'I', 'Zoe'], {}, IN_TABS)
  const [ada, ben, cleo, ...rest] = actors
  const zoe = rest.pop()
  for (const { participant } of rest) participant.leave()
  for (const actor of [ada, ben, cleo]) actor.talking = false
  speakLoudly(zoe)
  await sim.until(() => ben.participant.view.epoch > 1)
  return { sim, ada, ben, cleo, zoe }
}

describe('the host’s mute', () => {
  test.each(['on entry', 'later'])('%s leaves the microphone closed when it is lifted', async (when) => {
    const sim = plaintextSimulation()
    const [ada] = await sim.meeting(['Ada'])
    const { host } = ada.participant
    host.setWaitingRoom(false)
    host.setMuteOnEntry(when === 'on entry')
    const ben = sim.guest('Ben', inviteFrom(ada), IN_TABS)
    await sim.until(() => ben.participant.view.sound === 'on')
    host.muteAll()
    await settle(sim, ada)
    const since = sim.scheduler.now
    // This click must do nothing. Otherwise the microphone would open later, at a moment that the host
    // chooses.
    ben.participant.setMuted(false)
    host.unmuteAll()
    await settle(sim, ada)
    expect(voicesSince(ada, since)).toEqual([])
    expect(ben.participant.view).toMatchObject({ microphone: 'muted', mutedBy: 'host' })

    ben.participant.setMuted(false)
    await sim.run(500)
    expect(await sim.listen()).toMatchObject({ Ada: 'Ben' })
  })

  test('is lifted for a bot, which has nobody to click', async () => {
    const sim = plaintextSimulation()
    const [ada, ben] = await sim.meeting(['Ada', 'Ben'])
    for (const order of ['mute', 'unmute']) {
      ada.participant.host[order](memberOf(ben))
      await settle(sim, ada)
    }
    expect(await sim.listen()).toMatchObject({ Ada: 'Ben' })
  })
})

describe('someone who has been away', () => {
  test.each([
    ['for seconds comes back as they were', 12_000, 'open'],
    ['for a minute comes back muted', 60_000, 'muted'],
  ])('%s', async (_, ms, microphone) => {
    const sim = plaintextSimulation()
    const [ada, ben] = await sim.meeting(['Ada', 'Ben'], {}, IN_TABS)
    const plugIn = unplug(ben)
    await sim.run(ms)
    const since = sim.scheduler.now
    plugIn()
    await sim.until(() => ben.participant.view.sound === 'on')
    await sim.run(3000)
    expect(voicesSince(ada, since)).toEqual(microphone === 'open' ? ['Ben'] : [])
    expect(ben.participant.view.microphone).toBe(microphone)
  })

  test('asleep, while their monotonic clock stood still and their connection held, is muted as they wake', async () => {
    const sim = plaintextSimulation()
    const [ada] = await sim.meeting(['Ada'])
    ada.participant.host.setWaitingRoom(false)
    let sleptMs = 0
    const ben = sim.guest('Ben', inviteFrom(ada), IN_TABS, undefined, { date: () => sim.date() + sleptMs })
    await sim.run(3000)
    sleptMs = 5 * 60_000
    await sim.run(200)
    expect(await sim.listen()).toMatchObject({ Ada: '' })
    expect(ben.participant.view.mutedBy).toBe('absence')
  })

  test('in the waiting room for long joins muted', async () => {
    const sim = plaintextSimulation()
    const [ada] = await sim.meeting(['Ada'])
    const ben = sim.guest('Ben', inviteFrom(ada), IN_TABS)
    await sim.run(125_000)
    ada.participant.host.admitAll()
    await sim.until(() => ben.participant.view.sound === 'on')
    await sim.run(1000)
    expect(voicesSince(ada, 0)).toEqual([])
  })
})

describe('someone who is speaking', () => {
  test.each([
    ['the rooms close', ({ ada }) => ada.participant.host.closeRooms()],
    ['they are moved', ({ ada, zoe }) => ada.participant.host.move(memberOf(zoe), 2)],
    ['another comes in', ({ ada, cleo }) => ada.participant.host.move(memberOf(cleo), 1)],
    ['the timer ends', ({ ada }) => ada.participant.host.setTimer(0.02)],
    [
      'they are moved, on the host’s slow uplink',
      ({ ada, zoe }) => ((ada.network.uplinkMbits = 2), ada.participant.host.move(memberOf(zoe), 2)),
    ],
    [
      'the rooms close during a change of key',
      ({ ada, ben }) => (ada.participant.host.remove(memberOf(ben)), ada.participant.host.closeRooms()),
    ],
  ])('as %s is held until they pause, and is told', async (_, change) => {
    const meeting = await withSpeaker()
    const { sim, ada, ben, cleo, zoe } = meeting
    zoe.talking = false
    await openRooms(sim, ada, [zoe, ben], [cleo])
    zoe.talking = true
    await sim.run(1000)
    expect(await sim.listen()).toMatchObject({ Ben: 'Zoe', Cleo: '' })
    const since = sim.scheduler.now
    change(meeting)
    await sim.until(() => cleo.participant.view.me.room === zoe.participant.view.me.room)
    await sim.run(3000)
    expect(voicesSince(cleo, since)).toEqual([])
    expect(zoe.participant.view).toMatchObject({ microphone: 'listeners-changed', muted: false })

    zoe.talking = false
    await sim.run(1200)
    zoe.talking = true
    await sim.run(300)
    expect(await sim.listen()).toMatchObject({ Cleo: 'Zoe' })
  })

  test('can choose to go on, and is not held by a move between other rooms', async () => {
    const { sim, ada, ben, cleo, zoe } = await withSpeaker()
    await openRooms(sim, ada, [zoe, ben], [cleo])
    expect(await sim.listen()).toMatchObject({ Ben: '' })
    zoe.participant.setMuted(false)
    await sim.run(400)
    const heardBefore = ben.heard.length
    ada.participant.host.move(memberOf(cleo), 0)
    await settle(sim, ada)
    expect(gapsIn(ben, 'Zoe', heardBefore)).toBe(0)
  })
})

test('speaking to all rooms ends with a visit, and nothing is said until the mixer has confirmed that', async () => {
  const sim = plaintextSimulation()
  const [ada, ben, cleo] = await sim.meeting(['Ada', 'Ben', 'Cleo'], {}, IN_TABS)
  const { host } = ada.participant
  await openRooms(sim, ada, [ben], [cleo])
  host.speakToAll(true)
  await settle(sim, ada)
  expect(await sim.listen()).toMatchObject({ Ben: 'Ada', Cleo: 'Ada' })
  ada.network.uplinkMbits = 1
  host.visit(1)
  const since = sim.scheduler.now + 300
  await settle(sim, ada)
  expect(voicesSince(cleo, since)).toEqual([])
  expect(await sim.listen()).toMatchObject({ Ben: 'Ada' })
})

test('a member of the audience makes no frames, so the worker that holds the data channel has none to send', async () => {
  const sim = plaintextSimulation()
  const [ada] = await sim.meeting(['Ada'])
  ada.participant.host.setWaitingRoom(false)
  ada.participant.host.setAudienceOnEntry(true)
  const made = vi.spyOn(SendTiming.prototype, 'nextSequence')
  const ben = sim.guest('Ben', inviteFrom(ada))
  await sim.until(() => ben.participant.view.sound === 'on')
  await sim.run(1000)
  expect(new Set(made.mock.contexts).size, 'senders that made a frame').toBe(1)
  expect(packetsOf(sim, ben, 'up frame')).toEqual([])
})

test('thirty people who arrive within a minute cause no gap for those who are in @long', async () => {
  const sim = plaintextSimulation({ recordTraffic: false })
  const [ada, ben, cleo] = await sim.meeting(['Ada', 'Ben', 'Cleo'], {}, IN_TABS)
  ada.network.uplinkMbits = 10
  ada.participant.host.setWaitingRoom(false)
  const heardBefore = cleo.heard.length
  for (let i = 0; i < 30; i++) {
    sim.guest(`Guest ${i}`, inviteFrom(ada), { ...IN_TABS, muted: true })
    await sim.run(400)
  }
  await sim.run(3000)
  expect(sim.actors.filter(({ participant }) => participant.view.sound === 'on')).toHaveLength(33)
  expect([gapsIn(cleo, ben.name, heardBefore), gapsIn(cleo, ada.name, heardBefore)]).toEqual([0, 0])
})

test('no microphone closes in an hour of an honest meeting on a lossy network @long', async () => {
  const sim = plaintextSimulation({ recordTraffic: false })
  const actors = await sim.meeting(['Ada', 'Ben'], {}, IN_TABS)
  const random = new Random(1)
  const states = new Set()
  for (const { network, participant } of actors) {
    network.tamper = ({ channel, bytes }) => (channel === 'media' && random.chance(0.05) ? [] : [bytes])
    participant.subscribe(() => states.add(participant.view.microphone))
  }
  for (let minute = 0; minute < 60; minute++) {
    // Each minute, one connection stalls or breaks.
    const { network } = random.pick(actors)
    if (random.oneIn(4)) network.cut()
    else network.stall(random.between(200, 4000))
    await sim.run(60_000)
    for (const { heard } of actors) heard.length = 0
  }
  expect(states).toEqual(new Set(['connecting', 'open']))
  expect(await sim.listen()).toEqual({ Ada: 'Ben', Ben: 'Ada' })
})

test('a co-host who loses the lead does not go on speaking to all rooms without knowing', async () => {
  const { sim, ada, ben, cleo, invite } = await meetingLedByCoHost('Cleo')
  await openRooms(sim, ben, [cleo])
  ben.participant.host.speakToAll(true)
  await settle(sim, ben)
  sim.reload(ada, invite)
  await sim.until(() => !ben.participant.view.me.toAll && ben.participant.view.microphone === 'open')
  const since = sim.scheduler.now + 300
  await sim.run(6000)
  const leaked = cleo.heard.filter(({ at, voices }) => at > since && voices.includes('Ben'))
  expect(leaked).toEqual([])
})
