import { ALL_ROOMS_PLACE, DEFAULT_SETTINGS, PLACES } from '@sotto/protocol'
import { expect, test } from 'vitest'
import { PadGenerator } from '../src/member/compact/pads.ts'
import { loadCryptosystems, speakersIn } from '../src/member/index.ts'
import { loadEvaluators } from '../src/mixer/index.ts'
import { LEVELS } from '../src/params/compact/parameters.ts'
import { centred } from '../src/params/compact/parity.ts'
import { suiteOf } from '../src/params/index.ts'
import { noise, open, render, sum } from './signals.ts'

const suite = suiteOf(DEFAULT_SETTINGS)
const cipher = open((await loadCryptosystems())(DEFAULT_SETTINGS))
const evaluator = (await loadEvaluators())(DEFAULT_SETTINGS)
const [roomKey, allRoomsKey, otherKey] = [1, 2, 3].map((byte) => new Uint8Array(32).fill(byte))
const KEYS = { roomKey, allRoomsKey, tick: 7 }

const voiceAt = (place, speaking = false) => ({
  samples: noise(suite, place, 1000),
  member: place + 1,
  speaking,
  place,
})

function sealed({ samples, member, speaking, place }, change = {}) {
  const key = place === ALL_ROOMS_PLACE ? allRoomsKey : roomKey
  return cipher.encrypt(samples, member, speaking, { key, place, tick: 7, applied: true, ...change })
}

function mixOf(bodies) {
  bodies.forEach((body, seat) => evaluator.add(seat, body))
  const mix = render(evaluator, suite, 0)
  evaluator.clear()
  return mix
}

test('a full room mixes exactly, and a listener reads whose frames are in it', () => {
  const voices = Array.from({ length: PLACES }, (_, place) => voiceAt(place, place < 3))
  const heard = cipher.decrypt(mixOf(voices.map((voice) => sealed(voice))), voices[1], KEYS)
  expect(heard.samples).toEqual(
    sum(
      suite,
      voices.toSpliced(1, 1).map(({ samples }) => samples),
    ),
  )
  expect(heard.places).toEqual([...voices.keys()])
  expect(speakersIn(heard.hint, [1, 2, 3, 4]).members).toEqual([1, 3])
})

test('a listener whose own frame is not in the mix takes nothing out, whatever the server says', () => {
  const [own, other] = [voiceAt(1, true), voiceAt(2)]
  expect(cipher.decrypt(mixOf([sealed(other)]), own, KEYS).samples).toEqual(Int32Array.from(other.samples))
  const unsealed = mixOf([cipher.encrypt(other.samples, other.member, true)])
  expect(cipher.decrypt(unsealed, { ...own, place: undefined }).samples).toEqual(
    Int32Array.from(other.samples),
  )
})

test('a frame whose pad is not applied leaves no presence bit', () => {
  const silent = { ...voiceAt(5), samples: noise(suite, 0, 0) }
  expect(cipher.decrypt(mixOf([sealed(silent, { applied: false })]), silent, KEYS)).toMatchObject({
    places: [],
    samples: sum(suite, []),
  })
})

test.each([
  ['the audio key alone', [sealed(voiceAt(1))], undefined],
  ['another room’s key', [sealed(voiceAt(1))], { ...KEYS, roomKey: otherKey }],
  ['another tick', [sealed(voiceAt(1))], { ...KEYS, tick: 8 }],
  ['a frame from another room', [sealed(voiceAt(1)), sealed(voiceAt(2), { key: otherKey })], KEYS],
  ['a frame that is in it twice', [sealed(voiceAt(1)), sealed(voiceAt(1))], KEYS],
])('a mix does not open with %s', (_, bodies, keys) => {
  expect(cipher.decrypt(mixOf(bodies), undefined, keys)).toBeUndefined()
})

test('pads are spread evenly mod t, and differ for each place and tick', () => {
  const { t } = LEVELS[128]
  const generator = new PadGenerator(668, t)
  const pads = Array.from({ length: 100 }, (_, i) => {
    const words = new Float64Array(668)
    generator.add(words, { key: roomKey, place: i % 10, tick: Math.floor(i / 10) }, 1)
    return Array.from(words, (word) => centred(word, t))
  })
  expect(new Set(pads.map((pad) => pad.slice(0, 3).join())).size).toBe(100)
  const tenths = Map.groupBy(pads.flat(), (word) => Math.floor((10 * word) / t))
  expect([...tenths.values()].map(({ length }) => Math.abs(length / 6680 - 1) < 0.05)).toEqual(
    Array(10).fill(true),
  )
})
