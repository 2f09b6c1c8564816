import { expect, test } from 'vitest'
import { inviteFrom, memberOf, Simulation, voicesSince } from '../simulation/simulation.ts'
import { watchKeys } from './eavesdropper.ts'
import {
  appoint,
  endingOf,
  gapsIn,
  ignoreMutes,
  intercept,
  openRooms,
  plaintextSimulation,
  settle,
  unplug,
} from './helpers.ts'

test('a removal disconnects at once, and a new key takes over with no gap, and with mutes and rooms kept @long', async () => {
  ignoreMutes()
  const sim = new Simulation()
  const recoveredBy = watchKeys(sim)
  const [ada, ben, cleo, dev, eli, fay] = await sim.meeting(['Ada', 'Ben', 'Cleo', 'Dev', 'Eli', 'Fay'])
  const { host } = ada.participant
  host.setWaitingRoom(false)
  host.mute(memberOf(eli))
  await openRooms(sim, ada, [cleo, dev, eli])
  const [since, heardBefore, code] = [sim.scheduler.now, cleo.heard.length, ben.participant.view.securityCode]

  host.remove(memberOf(fay))
  expect(await sim.until(() => fay.participant.view.ending)).toBeLessThanOrEqual(40)
  expect(fay.participant.view.ending.message).toBe('The host removed you from the meeting.')
  expect(host.view.waitingRoom).toBe(true)
  await sim.until(() => ben.participant.view.changingKeys)
  await sim.until(() => ben.participant.view.epoch === 2)

  expect(await sim.listen()).toEqual({
    Ada: 'Ben',
    Ben: 'Ada',
    Cleo: 'Dev',
    Dev: 'Cleo',
    Eli: 'Cleo Dev',
    Fay: '',
  })
  expect(voicesSince(cleo, since)).toEqual(['Dev'])
  expect(gapsIn(cleo, 'Dev', heardBefore)).toBe(0)
  expect(recoveredBy(fay, { from: since + 1000 })).toEqual([])
  expect(recoveredBy(ben, { from: since + 1000 })).toEqual(['Ada', 'Ben'])
  const codes = new Set([ada, ben, cleo].map(({ participant }) => participant.view.securityCode))
  expect([...codes]).toEqual([expect.stringMatching(/^\d{5}( \d{5}){3}$/)])
  expect(codes).not.toContain(code)

  host.setWaitingRoom(false)
  sim.reload(fay, inviteFrom(ada))
  expect(await endingOf(sim, fay)).toBe('removed')
})

test('a removed co-host decrypts nothing after the key changes, and cannot lead, even when first at a restarted server', async () => {
  const sim = new Simulation()
  const recoveredBy = watchKeys(sim)
  const [ada, ben, cleo] = await sim.meeting(['Ada', 'Ben', 'Cleo', 'Dev'])
  const invite = inviteFrom(ada)
  await appoint(sim, ada, ben)
  const kept = { ...ben.participant.guestRecord, term: 50 }
  const removedAt = sim.scheduler.now
  ada.participant.host.remove(memberOf(ben))
  await sim.run(2000)
  // Frames are sent ahead, and those that left before the news was there are still in his key.
  expect(recoveredBy(ben, { from: removedAt - 500, to: removedAt })).toEqual(['Ada', 'Ben', 'Cleo', 'Dev'])
  expect(recoveredBy(ben, { from: removedAt + 100 })).toEqual([])
  expect((await sim.listen()).Cleo).toBe('Ada Dev')

  ada.participant.leave()
  const usurper = sim.guest('Ben again', invite, {}, kept)
  await sim.run(1000)
  expect(usurper.participant.host).toBeUndefined()
  usurper.participant.leave()

  // Cleo reloads too, so she knows only what her browser stored.
  sim.restartServer()
  const first = sim.guest('Ben once more', invite, {}, kept)
  await sim.run(100)
  expect(first.participant.view.phase).not.toBe('over')
  expect(first.participant.host).toBeDefined()
  sim.actors[3].participant.leave()
  sim.reload(cleo, invite)
  await sim.run(8000)
  expect(first.participant.host).toBeUndefined()
  expect(cleo.participant.view).toMatchObject({ phase: 'waiting', hostAway: true })
})

test('a client that knows of a removal is silent until it has keys that the removed member lacks, and says so', async () => {
  const sim = plaintextSimulation()
  const [ada, ben, cleo] = await sim.meeting(['Ada', 'Ben', 'Cleo'])
  intercept(ben, { 'down epoch-keys': () => [] })
  ada.participant.host.remove(memberOf(cleo))
  await sim.run(200)
  expect([ada, ben].map(({ participant }) => participant.view.microphone)).toEqual([
    'changing-key',
    'changing-key',
  ])
  await sim.run(2000)
  expect([ada, ben].map(({ participant }) => participant.view.microphone)).toEqual(['open', 'changing-key'])
})

test.each([
  ['closes after 30 s with no news, and one click opens it', (ada) => unplug(ada), 'no-news'],
  ['stays open if the host has left on purpose', (ada) => ada.participant.leave(), undefined],
])('a microphone %s', async (_, vanish, mutedBy) => {
  const sim = plaintextSimulation()
  const [ada, ben] = await sim.meeting(['Ada', 'Ben', 'Cleo'], {}, { attended: true })
  vanish(ada)
  await sim.run(28_000)
  expect(ben.participant.view.microphone).toBe('open')
  await sim.run(4000)
  expect(ben.participant.view).toMatchObject({ mutedBy, microphone: mutedBy ? 'muted' : 'open' })
  ben.participant.setMuted(false)
  await sim.run(3000)
  expect((await sim.listen()).Cleo).toBe('Ben')
})

test('a departure starts a new epoch, at most once a minute, and a reload does not', async () => {
  const sim = plaintextSimulation()
  const [ada, ben, cleo, dev] = await sim.meeting(['Ada', 'Ben', 'Cleo', 'Dev'])
  sim.reload(dev, inviteFrom(ada))
  await sim.run(8000)
  expect(ben.participant.view.epoch).toBe(1)

  const heardBefore = ben.heard.length
  dev.participant.leave()
  expect(await sim.until(() => ben.participant.view.epoch === 2)).toBeLessThan(8000)
  cleo.participant.leave()
  const waited = await sim.until(() => ben.participant.view.epoch === 3, 70_000)
  expect(Math.round(waited / 1000)).toBe(60)
  expect(gapsIn(ben, 'Ada', heardBefore)).toBe(0)
})

test('a mute does not wait for a new key, and holds across it', async () => {
  ignoreMutes()
  const sim = plaintextSimulation()
  const [ada, ben, cleo, dev] = await sim.meeting(['Ada', 'Ben', 'Cleo', 'Dev'])
  await openRooms(sim, ada, [dev])
  ada.network.uplinkMbits = 2
  ada.participant.host.remove(memberOf(dev))
  await sim.run(6500)
  ada.participant.host.mute(memberOf(ben))
  await sim.until(() => !cleo.heard.at(-1).voices.includes('Ben'))
  const since = sim.scheduler.now
  expect(cleo.participant.view.epoch).toBe(1)
  await sim.until(() => cleo.participant.view.epoch === 2)
  await settle(sim, ada)
  expect(voicesSince(cleo, since)).toEqual(['Ada'])
})
