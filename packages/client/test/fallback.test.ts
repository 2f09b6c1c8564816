import { expect, test } from 'vitest'
import { FallbackPolicy } from '../src/transport/fallback-policy.ts'
import { ReconnectPolicy } from '../src/transport/reconnect-policy.ts'
import { answerTo } from '../src/transport/sdp.ts'

/** The policy's steps, with their seconds. WebRTC connects at the start or at a retry, if it `works` then. */
function stepsOf(seconds, works) {
  const policy = new FallbackPolicy()
  const steps = []
  let [webRtc, socket] = [true, false]
  policy.start(0)
  for (let now = 0; now < 1000 * seconds; now += 100) {
    webRtc &&= works(now / 1000)
    if (webRtc) policy.handleFrame(false, now)
    if (socket) policy.handleFrame(true, now)
    const step = now % 500 === 0 && policy.nextStep(now)
    if (!step) continue
    steps.push(`${now / 1000} ${step}`)
    if (step === 'retry-webrtc') webRtc = true
    else socket = step === 'open-socket'
  }
  return steps
}

test('WebRTC that works needs no socket', () => {
  expect(stepsOf(60, () => true)).toEqual([])
})

test('the socket opens within two seconds of a block, and closes once a retry has worked', () => {
  expect(stepsOf(120, (second) => second < 10 || second > 30)).toEqual([
    '11.5 open-socket',
    '21.5 retry-webrtc',
    '41.5 retry-webrtc',
    '44 close-socket',
  ])
})

test('a whole day of retries stays under the 500 peer connections that Chrome allows', () => {
  expect(stepsOf(86_400, () => false).length).toBeLessThan(300)
})

test('a seat that has had no sound yet is tried three times', () => {
  const policy = new ReconnectPolicy()
  const retries = [1, 2, 3].map(
    () => (policy.handleHeartbeat(), policy.delayAfter('media-failed') !== undefined),
  )
  expect(retries).toEqual([true, true, false])
})

test('every direct candidate outranks a relay, and UDP outranks TCP', () => {
  const candidates = ['udp', 'udp', 'tcp', 'tcp'].map((protocol) => ({
    protocol,
    address: '203.0.113.7',
    port: 3000,
  }))
  const sdp = answerTo('', { candidates, fingerprint: {} })
  const priorities = [...sdp.matchAll(/ (?:udp|tcp) (\d+) /g)].map(([, priority]) => Number(priority))
  // Chrome gives a relay over UDP a type preference of at most 3.
  const bestRelay = 4 * 2 ** 24
  expect([...priorities, bestRelay]).toEqual([...new Set([...priorities, bestRelay])].sort((a, b) => b - a))
})
