import { suiteOf } from '@sotto/he-wasm'
import { decodeFrame, DEFAULT_SETTINGS } from '@sotto/protocol'
import { expect, test } from 'vitest'
import { AudioSender } from '../src/media/audio-sender.ts'

const { upBytes } = suiteOf(DEFAULT_SETTINGS)

/** A sender in epoch 1 that has sent for a while. `speak` gives the last frame of 200 ms more. */
function rig() {
  const clock = { ms: 0 }
  let last, samples
  const encrypt = (plain) => ((samples = plain.slice()), new Uint8Array(upBytes))
  const sender = new AudioSender({
    cryptosystems: () => ({ open: () => ({ encrypt, close() {} }) }),
    settings: DEFAULT_SETTINGS,
    sendAhead: { marginMs: 6 },
    levelling: true,
    toReceiver() {},
    wallClock: () => clock.ms,
    emit: ({ frame }) => (last = { ...decodeFrame(frame, upBytes), samples }),
  })
  function speak(alter = (sound) => sound) {
    sender.push({
      samples: alter(Float32Array.from({ length: 9600 }, (_, i) => 0.3 * Math.sin(i / 20))),
      sampleRate: 48_000,
    })
    return last
  }
  sender.handle({
    type: 'keys',
    keys: { epoch: 1, audioKey: Uint8Array.of(1), seed: new Uint8Array() },
    serial: 1,
    startsAt: 0,
  })
  sender.handle({ type: 'microphone', member: 1, muted: false })
  sender.handle({ type: 'arrival', header: { tick: 0 } })
  speak()
  return { sender, clock, speak }
}

test('an old key runs out while the microphone is paused, whatever tick the next one waits for', () => {
  const { sender, clock, speak } = rig()
  sender.handle({
    type: 'keys',
    keys: { epoch: 2, audioKey: Uint8Array.of(2), seed: new Uint8Array() },
    serial: 2,
    startsAt: 1e9,
  })
  expect(speak().epoch).toBe(1)
  clock.ms += 3100
  expect(speak().epoch).toBe(2)
})

test('after an hour’s pause the next frames are for the present', () => {
  const { sender, speak } = rig()
  sender.handle({ type: 'arrival', header: { tick: 90_000 } })
  expect(speak().tick).toBe(90_006)
})

test('a sample that is no number silences nothing', () => {
  const { speak } = rig()
  speak((sound) => sound.with(100, NaN).with(200, Infinity))
  expect(Math.max(...speak().samples)).toBeGreaterThan(1000)
})
