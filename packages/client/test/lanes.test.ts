import { DEFAULT_SETTINGS } from '@sotto/protocol'
import { expect, test } from 'vitest'
import { ConnectionMonitor } from '../src/transport/connection-monitor.ts'

const DOWN_BYTES = 9488

/** Gives the seconds at which the number of lanes changed. `fate(seconds, tick, lanes)` may be `lost` or `damaged`. */
function changes(seconds, fate, transport = 'udp', busy = false, uploadSeconds = 0) {
  const watch = Object.assign(new ConnectionMonitor(), { iceProtocol: transport })
  watch.startChannel(DEFAULT_SETTINGS)
  const changed = []
  for (let tick = 0; tick < 25 * seconds; tick++) {
    const lanes = watch.lanesWanted
    const outcome = fate(tick / 25, tick, lanes)
    const arrival = { damaged: outcome === 'damaged', lanes, bytesUp: 0, bytesDown: 0, busy }
    if (tick < 25 * uploadSeconds) watch.handleUpload(40 * tick)
    if (outcome !== 'lost')
      watch.observe(
        { tick, arrivalMarginMs: 9, uplinkLoss: outcome === 'up' },
        DOWN_BYTES,
        arrival,
        40 * tick,
      )
    if (watch.lanesWanted !== lanes) changed.push([Math.round(tick / 25), watch.lanesWanted])
  }
  return changed
}

const lossy = (tick, lanes) => tick % 12 === 5 && (lanes === 1 ? 'lost' : 'damaged')

test('lanes come with loss, stay while parity is needed, and go when the link is clean', () => {
  expect(changes(120, (seconds, tick, lanes) => seconds > 10 && seconds < 60 && lossy(tick, lanes))).toEqual([
    [11, 8],
    [91, 1],
  ])
})

test('loss on the way up alone brings them too', () => {
  expect(changes(5, (_, tick) => tick % 12 === 5 && 'up')).toEqual([[1, 8]])
})

test('one outage, rare losses, and TCP bring none', () => {
  expect(changes(60, (seconds) => seconds > 10 && seconds < 15 && 'lost')).toEqual([])
  expect(changes(60, (_, tick) => tick % 250 === 5 && 'lost')).toEqual([])
  expect(changes(60, (_, tick, lanes) => lossy(tick, lanes), 'tcp')).toEqual([])
})

test('a machine that stalls again and again brings none, and does not keep them', () => {
  const stalling = (tick) => (tick % 50 < 6 ? 'lost' : tick % 50 === 8 && 'up')
  expect(changes(60, (_, tick) => stalling(tick))).toEqual([])
  expect(changes(60, (seconds, tick, lanes) => (seconds < 1 ? lossy(tick, lanes) : stalling(tick)))).toEqual([
    [1, 8],
    [21, 1],
  ])
})

test('light loss brings a leader no lanes until its masks are uploaded', () => {
  expect(changes(30, (_, tick) => tick % 50 === 5 && 'up', 'udp', false, 20)).toEqual([[22, 8]])
})

test('a busy device gets lanes, and keeps them, only for heavy loss', () => {
  const light = (tick, lanes) => tick % 40 === 5 && (lanes === 1 ? 'lost' : 'damaged')
  const fate = (seconds, tick, lanes) => (seconds > 20 && seconds < 45 ? lossy : light)(tick, lanes)
  expect(changes(90, fate)).toEqual([[2, 8]])
  expect(changes(90, fate, 'udp', true)).toEqual([
    [23, 8],
    [63, 1],
  ])
})

test('a link that is clean only with lanes is tried without them less and less often', () => {
  const drops = changes(400, (_, tick, lanes) => lanes === 1 && lossy(tick, lanes)).filter(
    ([, lanes]) => lanes === 1,
  )
  expect(drops.map(([seconds]) => Math.round(seconds / 20))).toEqual([1, 3, 7, 15])
})

test('on a line that is too slow, parity is given up', () => {
  expect(changes(60, (_, tick, lanes) => tick % (lanes === 1 ? 5 : 2) === 0 && 'lost')).toEqual([
    [0, 8],
    [8, 1],
  ])
})

test('so are lanes that jam the channel twice running', () => {
  const watch = new ConnectionMonitor()
  watch.startChannel(DEFAULT_SETTINGS)
  const lanesAfter = [0, 3000].map((start) => {
    for (let tick = 0; tick < 20; tick += 2)
      watch.observe({ tick: start / 40 + tick, arrivalMarginMs: 9 }, DOWN_BYTES, undefined, start + 40 * tick)
    expect([watch.isStuck(start + 2400), watch.isStuck(start + 2900)]).toEqual([false, true])
    watch.startChannel(DEFAULT_SETTINGS)
    return watch.lanesWanted
  })
  expect(lanesAfter).toEqual([8, 1])
})

test('a channel is stuck if the socket works and it does not, in either direction, but not after a stall of the page', () => {
  for (const downlinkWorks of [false, true]) {
    const watch = new ConnectionMonitor()
    watch.startChannel(DEFAULT_SETTINGS)
    watch.observe({ tick: 1, arrivalMarginMs: 9 }, DOWN_BYTES, undefined, 0)
    expect([watch.isStuck(3000), watch.isStuck(3001)]).toEqual([false, false])
    if (downlinkWorks) watch.observe({ tick: 2 }, DOWN_BYTES, undefined, 3400)
    expect(watch.isStuck(3500)).toBe(true)
    watch.observe({ tick: 3, arrivalMarginMs: 9 }, DOWN_BYTES, undefined, 3600)
    expect(watch.isStuck(4000)).toBe(false)
  }
})
