import { ConnectionProbe } from '@sotto/client'
import { AudioSender } from '@sotto/client/testing'
import {
  decodeFrame,
  DEFAULT_SETTINGS,
  encodeFrame,
  FRAME_HEADER_BYTES,
  SEQUENCE_MODULUS,
} from '@sotto/protocol'
import { expect, test } from 'vitest'
import { kindOf } from '../simulation/packets.ts'
import { SimulatedNetwork } from '../simulation/simulated-network.ts'
import { gapsIn, packetsOf, patchForTest, plaintextSimulation } from './helpers.ts'

async function probe(sim, alter = (_) => {}) {
  const { scheduler } = sim
  const network = new SimulatedNetwork({ scheduler, hub: () => sim.hub, observe() {}, async settle() {} })
  alter(network)
  const platform = {
    network,
    now: () => scheduler.now,
    after: (ms, callback) => scheduler.after(ms, callback),
  }
  let report
  void new ConnectionProbe(platform, '', DEFAULT_SETTINGS).report.then((found) => (report = found))
  await sim.until(() => report)
  return report
}

test.each([
  ['good', () => {}],
  ['far', (network) => (network.delayMs = 250)],
  ['slow', (network) => (network.uplinkMbits = 0.3)],
  ['blocked', (network) => (network.tamper = ({ channel, bytes }) => (channel === 'media' ? [] : [bytes]))],
  ['unknown', (network) => (network.offline = true)],
])('the check before joining rates a connection as %s', async (verdict, alter) => {
  expect(await probe(plaintextSimulation(), alter)).toMatchObject({ verdict })
})

test('a server that is at its limit of checks declines, and the connection is not blamed', async () => {
  expect(await probe(plaintextSimulation({ limits: { probes: 0 } }))).toEqual({ verdict: 'unknown' })
})

test('a data channel that stays stuck after an outage is replaced within two seconds, on the same seat', async () => {
  const sim = plaintextSimulation()
  const [ada, ben] = await sim.meeting(['Ada', 'Ben'])
  ben.network.tamper = () => []
  await sim.run(5000)
  expect(ben.participant.view.link.state).toBe('down')

  let stuck = true
  ben.network.tamper = (packet) => {
    stuck &&= kindOf(packet) !== 'up media-offer'
    return stuck && packet.channel === 'media' ? [] : [packet.bytes]
  }
  await sim.run(1500)
  const since = [ada.heard.length, ben.heard.length]
  await sim.run(2000)
  expect([gapsIn(ada, 'Ben', since[0]), gapsIn(ben, 'Ada', since[1])]).toEqual([0, 0])
  expect(packetsOf(sim, ben, 'up join')).toHaveLength(1)
})

test('an outage of the uplink is reported once, even if the sequence numbers have jumped by half their range', async () => {
  const sim = plaintextSimulation()
  const [, ben] = await sim.meeting(['Ada', 'Ben'])
  let reports = 0
  let jump = 0
  ben.network.tamper = ({ channel, direction, bytes }) => {
    if (channel !== 'media') return [bytes]
    const frame = decodeFrame(bytes, bytes.length - FRAME_HEADER_BYTES)
    if (frame.uplinkLoss) reports++
    return [
      direction === 'up'
        ? encodeFrame({ ...frame, sequence: (frame.sequence + jump) % SEQUENCE_MODULUS })
        : bytes,
    ]
  }
  await sim.run(200)
  jump = SEQUENCE_MODULUS / 2 + 10
  await sim.run(1500)
  expect(reports).toBe(1)
})

test('a device that falls behind sends no stale audio, says so, and recovers', async () => {
  const sim = plaintextSimulation()
  const [ada, ben] = await sim.meeting(['Ada', 'Ben'])
  const undo = patchForTest(AudioSender.prototype, 'push', (push, block) => {
    push({ ...block, stale: true })
  })
  await sim.until(() => ben.participant.view.tooSlow)
  expect(await sim.listen()).toEqual({ Ada: '', Ben: '' })
  undo()
  expect(await sim.listen()).toEqual({ Ada: 'Ben', Ben: 'Ada' })
  await sim.until(() => !ada.participant.view.tooSlow)
})
