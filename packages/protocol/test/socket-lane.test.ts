import { expect, test } from 'vitest'
import { SocketLane } from '../src/index.ts'

/** Sends a frame every 40 ms over a reliable path, and returns how long each that was sent took to arrive. */
function delaysOver(arrival: (sentAt: number, lastArrival: number) => number, backMs = 25) {
  const delays = []
  let [now, lastArrival] = [0, 0]
  const acknowledgedAt = []
  const lane = new SocketLane(() => {
    lastArrival = Math.max(lastArrival, arrival(now, lastArrival))
    delays.push(lastArrival - now)
    acknowledgedAt.push(lastArrival + backMs)
  })
  for (; now < 20_000; now += 40) {
    while (acknowledgedAt[0] <= now)
      expect(lane.receive(new Uint8Array(1), acknowledgedAt.shift())).toBe(false)
    lane.laneAt(now)?.(new Uint8Array(100))
  }
  return delays
}

test.each([5, 25, 250])('a steady path of %i ms each way carries every frame', (ms) => {
  expect(delaysOver((sentAt) => sentAt + ms, ms)).toHaveLength(500)
})

test('five dead seconds leave only a few frames in the queue', () => {
  const delays = delaysOver((sentAt) => (sentAt > 2000 && sentAt < 7000 ? 7000 : sentAt + 25))
  expect(delays.filter((delay) => delay > 150).length).toBeLessThanOrEqual(6)
  expect(delays.length).toBeGreaterThan(375)
})

test('a path with half the bandwidth loses frames, and builds up no delay', () => {
  const delays = delaysOver((sentAt, lastArrival) => Math.max(sentAt, lastArrival) + 80)
  expect(Math.max(...delays)).toBeLessThan(600)
  expect(delays.length).toBeGreaterThan(200)
})

test('a path that has become longer is followed', () => {
  expect(delaysOver((sentAt) => sentAt + (sentAt > 2000 ? 300 : 25)).length).toBeGreaterThan(480)
})

test('a frame is acknowledged only when its reader says so, and an acknowledgement of nothing is a bad frame', () => {
  const written = []
  const lane = new SocketLane((bytes) => written.push(bytes.length))
  expect([lane.receive(new Uint8Array(100), 0), lane.receive(new Uint8Array(1), 0), written]).toEqual([
    true,
    true,
    [],
  ])
  lane.acknowledge()
  lane.acknowledge()
  expect(written).toEqual([1])
})
