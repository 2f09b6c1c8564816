import { createHostRecord, withToken } from '@sotto/client'
import { ServerTransport } from '@sotto/client/testing'
import { DEFAULT_SERVER_LIMITS, DEFAULT_SETTINGS, RELAY_LIFE_MS } from '@sotto/protocol'
import { Hub } from '@sotto/sfu-mixer/core'
import { relayFor } from '@sotto/sfu-mixer/testing'
import { expect, test } from 'vitest'
import { inviteFrom, Simulation } from '../simulation/simulation.ts'
import { appoint, endingOf, plaintextSimulation, takesOver } from './helpers.ts'

test('with a token, only its holders open meetings, and a co-host can reopen theirs without learning it', async () => {
  const token = 'a long enough token'
  const sim = new Simulation({ token })
  const record = createHostRecord({ ...DEFAULT_SETTINGS, sampleRate: 8000 })
  expect(await endingOf(sim, sim.host('A', {}, record))).toBe('token')
  expect(await endingOf(sim, sim.host('B', {}, withToken(record, 'another long token')))).toBe('token')
  const permitted = withToken(record, token)
  const borrower = { ...createHostRecord(DEFAULT_SETTINGS), ledger: permitted.ledger }
  expect(await endingOf(sim, sim.host('C', {}, borrower))).toBe('token')

  const ada = sim.host('Ada', {}, permitted)
  ada.participant.host.setWaitingRoom(false)
  const ben = sim.guest('Ben', inviteFrom(ada))
  await sim.until(() => ben.participant.view.sound === 'on')
  await appoint(sim, ada, ben)
  ada.participant.leave()
  sim.restartServer()
  await takesOver(sim, ben)
  expect(JSON.stringify([ben.participant.guestRecord, ada.participant.hostRecord])).not.toContain(token)
  expect(sim.traffic.some(({ bytes }) => Buffer.from(bytes).includes(token))).toBe(false)
})

test('a draining server warns everyone, keeps their sound and opens no meeting, and the warning ends after the restart', async () => {
  const sim = plaintextSimulation()
  const [ada, ben] = await sim.meeting(['Ada', 'Ben'])
  ada.participant.host.setWaitingRoom(false)
  sim.hub.drain(60_000, sim.scheduler.now)
  const { participant: late } = sim.guest('Cleo', inviteFrom(ada))
  await sim.until(() => late.view.sound === 'on')
  const stopping = () => [ada.participant, ben.participant, late].map(({ view }) => view.serverStopping)
  expect(stopping()).toEqual([true, true, true])
  expect(await endingOf(sim, sim.host('Dev'))).toBe('shutdown')
  expect((await sim.listen(1500)).Ben).toBe('Ada Cleo')

  sim.hub.close()
  sim.startServer()
  await sim.run(3000)
  expect(stopping()).toEqual([false, false, false])
  expect((await sim.listen()).Ben).toBe('Ada Cleo')
})

test('for hours on end, a new lane gets TURN credentials that have minutes left', () => {
  let now = 0
  const turn = { urls: ['turn:turn.example.org'], secret: 'a secret of some length' }
  const limits = { ...DEFAULT_SERVER_LIMITS, entrySeconds: 1e6 }
  const hub = new Hub({ limits, date: () => now, relay: () => relayFor(turn, now) })
  let socket, media
  const network = {
    openSocket: (_, events) => ((socket = events), {}),
    openMedia: (events) => ((media = events), {}),
  }
  new ServerTransport(network, '', { message() {} }).openMedia()
  hub.connect({ network: 'a', send: (bytes) => socket.received(bytes) }, now)
  let leastMs = Infinity
  for (; now < 3 * 3_600_000; now += 1000) {
    hub.advance(now)
    leastMs = Math.min(leastMs, 1000 * parseInt(media.relay().username, 10) - now)
  }
  expect(leastMs).toBeGreaterThan(RELAY_LIFE_MS / 3)
  expect(leastMs).toBeLessThan(RELAY_LIFE_MS)
})
