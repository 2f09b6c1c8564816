import { PairChannel } from '@sotto/client/testing'
import { suiteOf } from '@sotto/he-wasm'
import { loadCryptosystems } from '@sotto/he-wasm/member'
import { decodeFrame } from '@sotto/protocol'
import { expect, test, vi } from 'vitest'
import { kindOf, messageIn } from '../simulation/packets.ts'
import { inviteFrom, memberOf, Simulation, voicesSince } from '../simulation/simulation.ts'
import { appoint, endingOf, gapsIn, ignoreMutes, openRooms, plaintextSimulation, settle } from './helpers.ts'

const cryptosystems = await loadCryptosystems()

/**
 * Returns a function that tells, for each epoch, whether an actor could decrypt its frames with the keys that
 * they ever held.
 */
function watchKeys(sim: Simulation) {
  const opened = vi.spyOn(PairChannel.prototype, 'openKeys')
  return (actor) => {
    const sent = (who) =>
      sim.traffic.filter((packet) => who(packet.actor) && kindOf(packet) === 'down epoch-keys')
    const own = sent((who) => who === actor).map((packet) => Buffer.from(messageIn(packet).body))
    const pairs = opened.mock.contexts.filter((_, i) =>
      own.some((body) => body.equals(opened.mock.calls[i][0])),
    )
    // Assume that the server gives them everyone's key deliveries and frames.
    const deliveries = sent(() => true).map((packet) => messageIn(packet).body)
    const keys = [...new Set(pairs)].flatMap((pair) =>
      deliveries.flatMap((body) => pair.openKeys(body) ?? []),
    )
    const { settings } = actor.participant.view
    const ciphers = keys.map((key) => cryptosystems(settings).open(key))
    const readable = {}
    for (const packet of sim.traffic.filter((one) => kindOf(one) === 'down frame')) {
      const { epoch, body } = decodeFrame(packet.bytes, suiteOf(settings).downBytes)
      // An empty tick is all zeros, which is silence under any key.
      if (body.some(Boolean)) readable[epoch] ||= ciphers.some((cipher) => cipher.decrypt(body) !== undefined)
    }
    for (const cipher of ciphers) cipher.close()
    return readable
  }
}

test('a removal disconnects at once, and a new key takes over with no gap, and with mutes and rooms kept', async () => {
  ignoreMutes()
  const sim = new Simulation()
  const readableBy = watchKeys(sim)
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
  expect(readableBy(fay)).toEqual({ 1: true, 2: false })
  expect(readableBy(ben)).toEqual({ 1: true, 2: true })
  const codes = new Set([ada, ben, cleo].map(({ participant }) => participant.view.securityCode))
  expect([...codes]).toEqual([expect.stringMatching(/^\d{5}( \d{5}){3}$/)])
  expect(codes).not.toContain(code)

  host.setWaitingRoom(false)
  sim.reload(fay, inviteFrom(ada))
  expect(await endingOf(sim, fay)).toBe('removed')
})

test('a removed co-host decrypts nothing after the key changes, and cannot lead, even when first at a restarted server', async () => {
  const sim = new Simulation()
  const readableBy = watchKeys(sim)
  const [ada, ben, cleo] = await sim.meeting(['Ada', 'Ben', 'Cleo', 'Dev'])
  const invite = inviteFrom(ada)
  await appoint(sim, ada, ben)
  const kept = { ...ben.participant.guestRecord, term: 50 }
  ada.participant.host.remove(memberOf(ben))
  await sim.until(() => cleo.participant.view.epoch === 2)
  await sim.run(500)
  expect(readableBy(ben)).toEqual({ 1: true, 2: false })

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

test('a newcomer decrypts nothing from an earlier epoch', async () => {
  const sim = new Simulation()
  const readableBy = watchKeys(sim)
  const [ada, , cleo] = await sim.meeting(['Ada', 'Ben', 'Cleo'])
  ada.participant.host.remove(memberOf(cleo))
  ada.participant.host.setWaitingRoom(false)
  // Dev joins while the old key is still in use.
  const dev = sim.guest('Dev', inviteFrom(ada))
  await sim.until(() => dev.participant.view.sound === 'on')
  await sim.run(500)
  expect(readableBy(dev)).toEqual({ 1: false, 2: true })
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
  await sim.run(1500)
  ada.participant.host.mute(memberOf(ben))
  await sim.until(() => !cleo.heard.at(-1).voices.includes('Ben'))
  const since = sim.scheduler.now
  expect(cleo.participant.view.epoch).toBe(1)
  await sim.until(() => cleo.participant.view.epoch === 2)
  await settle(sim, ada)
  expect(voicesSince(cleo, since)).toEqual(['Ada'])
})
