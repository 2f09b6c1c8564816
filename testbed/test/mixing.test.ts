import { encodeMessage, FRAME_HEADER_BYTES, viewOf } from '@sotto/protocol'
import { expect, test } from 'vitest'
import { kindOf } from '../simulation/packets.ts'
import { Simulation } from '../simulation/simulation.ts'
import { plaintextSimulation } from './helpers.ts'

const onFrames = (direction, change) => (packet) =>
  packet.channel === 'media' && packet.direction === direction ? change(packet.bytes) : [packet.bytes]

function edited(bytes, edit) {
  const copy = bytes.slice()
  edit(viewOf(copy))
  return copy
}

test('two meetings on one server stay apart, and lose no frame', async () => {
  const sim = new Simulation()
  await sim.meeting(['Ada', 'Ben', 'Cleo'])
  await sim.meeting(['Dev', 'Eli'], { level: 256, sampleRate: 48_000, batchMs: 10 })
  const dropped = { ...sim.hub.stats.framesDropped }
  expect(await sim.listen(1000)).toEqual({
    Ada: 'Ben Cleo',
    Ben: 'Ada Cleo',
    Cleo: 'Ada Ben',
    Dev: 'Eli',
    Eli: 'Dev',
  })
  expect(sim.hub.stats.framesDropped).toEqual(dropped)
})

test.each([
  ['size', (bytes) => bytes.subarray(0, -1)],
  ['version', (bytes) => bytes.with(0, 1)],
  ['range', (bytes) => bytes.with(-1, 0xff)],
  ['epoch', (bytes) => edited(bytes, (view) => view.setUint32(4, 7))],
  ['late', (bytes) => edited(bytes, (view) => view.setUint32(8, view.getUint32(8) - 8))],
  ['early', (bytes) => edited(bytes, (view) => view.setUint32(8, 0xffff_ffff))],
])('a frame is dropped and counted as %s, and the others hear no gap', async (why, spoil) => {
  const sim = plaintextSimulation()
  const [ada, ben] = await sim.meeting(['Ada', 'Ben', 'Cleo'], { sampleRate: 16_000 })
  sim.hub.stats.framesDropped = {}
  let spoilt = 0
  ben.network.tamper = onFrames('up', (bytes) => [spoilt++ < 2 ? spoil(bytes) : bytes])
  const since = ada.heard.length
  await sim.run(1000)
  expect(sim.hub.stats.framesDropped).toEqual({ [why]: 2 })
  expect(ada.heard.slice(since).filter(({ voices }) => voices.includes('Cleo'))).toHaveLength(25)
  expect(ada.heard.slice(since).filter(({ voices }) => voices.includes('Ben'))).toHaveLength(23)
})

test('a frame that comes twice is added once', async () => {
  const sim = plaintextSimulation()
  const [, ben] = await sim.meeting(['Ada', 'Ben', 'Cleo'])
  ben.network.tamper = onFrames('up', (bytes) => [bytes, bytes])
  // Ben's marker added twice would equal Cleo's, so she is silent.
  sim.actors[2].talking = false
  await sim.run(400)
  expect(await sim.listen()).toMatchObject({ Ada: 'Ben' })
  expect(sim.hub.stats.framesDropped.duplicate).toBeGreaterThan(15)
})

test('a bad message is dropped and counted, and its sender stays', async () => {
  const sim = plaintextSimulation()
  const [ada, ben] = await sim.meeting(['Ada', 'Ben'])
  ben.network.inject('socket', Uint8Array.of(1, 0x80))
  ben.network.inject('socket', new Uint8Array(1))
  ben.network.inject('socket', encodeMessage({ type: 'status', body: new Uint8Array(511) }))
  ada.network.inject('socket', encodeMessage({ type: 'epoch-open', epoch: 1 }))
  expect(await sim.listen()).toEqual({ Ada: 'Ben', Ben: 'Ada' })
  expect(sim.hub.stats.messagesDropped).toEqual({ version: 1, size: 1, malformed: 1, epoch: 1 })
})

test('a stalled client delays nobody, and is heard again over a slower connection', async () => {
  const sim = plaintextSimulation()
  const [ada, ben] = await sim.meeting(['Ada', 'Ben', 'Cleo'])
  const since = ada.heard.length
  const passThrough = ben.network.tamper
  ben.network.tamper = () => []
  await sim.run(2000)
  expect(await sim.listen()).toMatchObject({ Ada: 'Cleo' })

  ben.network.tamper = passThrough
  ben.network.delayMs = 180
  await sim.run(2000)
  expect(await sim.listen()).toMatchObject({ Ada: 'Ben Cleo' })
  expect(ada.heard.slice(since).filter(({ voices }) => voices.includes('Cleo'))).toHaveLength(4800 / 40)
})

test('a client drops and counts bad frames from the server, plays none of them, and sends as before', async () => {
  const sentBy = async (spoil) => {
    const sim = new Simulation()
    const [, ben] = await sim.meeting(['Ada', 'Ben'])
    const since = sim.traffic.length
    ben.network.tamper = onFrames('down', spoil)
    await sim.run(100)
    const heard = await sim.listen(1500)
    const sent = sim.traffic
      .slice(since)
      .filter(({ actor, direction }) => actor === ben && direction === 'up')
    const { view, dropped } = ben.participant
    return {
      heard: heard.Ben,
      view,
      dropped,
      sent: sent.map((packet) => [kindOf(packet), packet.at, packet.bytes.length]),
    }
  }
  const honest = await sentBy((bytes) => [bytes])
  const altered = await sentBy((bytes) => [
    edited(bytes, (view) => view.setUint8(FRAME_HEADER_BYTES + 3, view.getUint8(FRAME_HEADER_BYTES + 3) ^ 1)),
    bytes.subarray(0, -1),
    bytes.with(0, 9),
    edited(bytes, (view) => view.setUint32(4, 7)),
  ])
  expect(honest).toMatchObject({ heard: 'Ada', view: { sound: 'on' }, dropped: {} })
  expect(altered).toMatchObject({ heard: '', view: { sound: 'garbled' } })
  expect(Object.keys(altered.dropped).toSorted()).toEqual(['check', 'epoch', 'size', 'version'])
  expect(altered.sent).toEqual(honest.sent)
})
