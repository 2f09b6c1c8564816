import { createHostRecord } from '@sotto/client'
import { suiteOf } from '@sotto/he-wasm'
import {
  DEFAULT_SETTINGS,
  encodeFrame,
  encodeMessage,
  FecEncoder,
  LIMITS,
  Settings,
  settingsProblem,
  withSuite,
} from '@sotto/protocol'
import { reedSolomon } from '@sotto/protocol/testing'
import { expect, test, vi } from 'vitest'
import { messageIn } from '../simulation/packets.ts'
import { memberOf, Simulation } from '../simulation/simulation.ts'
import { gapsIn, plaintextSimulation, settle, REMOVAL_GAP } from './helpers.ts'

const slow = (suite) => withSuite({ ...DEFAULT_SETTINGS, sampleRate: 8000, batchMs: 150 }, suite)

function piecesOf(frame, lanes, encoder = new FecEncoder()) {
  const pieces = []
  encoder.send(
    frame,
    Array(lanes).fill((piece) => pieces.push(piece)),
  )
  return pieces
}

const begin = (kind, roomSlots, seats) =>
  encodeMessage({ type: 'masks-begin', epoch: 1, kind, version: 99, roomSlots, seats })

test('a suite that multiplies carries split frames, enforces a mute, and gets new keys with a new epoch', async () => {
  const sim = new Simulation()
  const [ada, ben, cleo] = await sim.meeting(['Ada', 'Ben', 'Cleo'], slow('bfv-128-ssm'))
  const { host } = ada.participant
  const encoder = new FecEncoder()
  ada.network.tamper = ({ direction, channel, bytes }) =>
    direction === 'up' && channel === 'media' ? piecesOf(bytes, 1, encoder).toReversed() : [bytes]
  ben.ignoresMutes = true
  host.mute(memberOf(ben))
  await settle(sim, ada)
  expect(await sim.listen()).toEqual({ Ada: 'Cleo', Ben: 'Ada Cleo', Cleo: 'Ada' })

  const before = ben.heard.length
  host.remove(memberOf(cleo))
  await sim.until(() => ben.participant.view.epoch === 2 && !ben.participant.view.changingKeys)
  expect(await sim.listen()).toMatchObject({ Ada: '', Ben: 'Ada' })
  expect(gapsIn(ben, 'Ada', before)).toBeLessThan(REMOVAL_GAP)
  const applied = sim.traffic.map(messageIn).filter((message) => message?.type === 'masks-applied')
  expect(applied.filter(({ kind }) => kind === 'keys').map(({ epoch }) => epoch)).toEqual([1, 2])

  expect(() => host.addRoom()).toThrow('The suite bfv-128-ssm has no breakout rooms.')
  expect(() => host.findJammer()).toThrow(/a mute does not stop garbage/)
})

test('evaluation keys out of range are refused, and nobody is mixed until good ones have come', async () => {
  const sim = new Simulation()
  const ada = sim.host('Ada', {}, createHostRecord(slow('bfv-128-ssm')))
  const passThrough = ada.network.tamper
  ada.network.tamper = (packet) => {
    const message = messageIn(packet)
    const spoiled = message?.type === 'mask-piece' && message.kind === 'keys'
    return [spoiled ? encodeMessage({ ...message, bytes: message.bytes.map(() => 0xff) }) : packet.bytes]
  }
  await sim.until(() => ada.participant.view.host?.problem)
  ada.network.inject('socket', encodeMessage({ type: 'epoch-start', epoch: 1, generation: 1, tick: 0 }))
  await sim.run(1500)
  expect(ada.participant.view.host.problem).toMatch(/not a ciphertext/)
  expect([sim.hub.stats.masksRefused, sim.hub.stats.framesMixed]).toMatchObject([{ range: 1 }, 0])

  ada.network.tamper = passThrough
  await sim.until(() => sim.hub.stats.framesMixed > 0)
  expect(ada.participant.view.host.problem).toBeUndefined()
})

test('a Basic suite accepts no masks, no keys and no frame out of range, and relies on the client to mute', async () => {
  const sim = new Simulation()
  const settings = slow('bfv-128-basic')
  const [ada, ben] = await sim.meeting(['Ada', 'Ben'], settings)
  for (const kind of ['live', 'rooms', 'all', 'keys']) ada.network.inject('socket', begin(kind, 3, []))
  const body = new Uint8Array(suiteOf(settings).upBytes).fill(0xff)
  ben.network.inject('media', encodeFrame({ epoch: 1, tick: 0, sequence: 0, body }))
  expect(await sim.listen()).toEqual({ Ada: 'Ben', Ben: 'Ada' })
  expect(sim.hub.stats).toMatchObject({ masksRefused: { kind: 4 }, framesDropped: { range: 1 } })

  ada.participant.host.mute(memberOf(ben))
  await sim.run(1500)
  expect(await sim.listen()).toEqual({ Ada: '', Ben: 'Ada' })
})

test('the server restores a frame from parity only at its meeting’s size, and for nobody without a seat', async () => {
  const restore = vi.spyOn(reedSolomon, 'restoreData')
  const sim = plaintextSimulation()
  const [, ben] = await sim.meeting(['Ada', 'Ben'])
  const body = new Uint8Array(suiteOf(ben.participant.view.settings).upBytes)
  const usual = piecesOf(encodeFrame({ epoch: 1, tick: 0, sequence: 0, body }), 2)
  const forged = piecesOf(new Uint8Array(LIMITS.frameBytes), 2)

  const stranger = sim.hub.connect({ network: 'elsewhere', send() {}, close() {} }, sim.scheduler.now)
  for (const shard of [...usual, ...forged]) stranger.receiveFrame(shard, sim.scheduler.now)
  for (const shard of forged) ben.network.inject('media', shard)
  await sim.run(100)
  expect(restore).not.toHaveBeenCalled()

  for (const shard of usual) ben.network.inject('media', shard)
  await sim.run(100)
  expect(restore).toHaveBeenCalledOnce()
})

test.each([
  [{ ...DEFAULT_SETTINGS, batchMs: 80 }, 'takes batches of at most 40 ms'],
  [{ ...slow('bfv-128-basic'), sampleRate: 48_000 }, 'takes batches of at most 40 ms'],
  [{ ...slow('bfv-128-basic'), muteMasks: true }, 'has no mute masks'],
  [{ ...slow('ckks-128-brp'), muteMasks: false }, 'always has mute masks'],
  [{ ...slow('ckks-256-ssm'), level: 128 }, 'security level of 256 bits'],
])('settings that do not go together are refused: %o', (settings, words) => {
  expect(Settings.safeParse(settings).success).toBe(false)
  expect(settingsProblem(settings)).toContain(words)
})
