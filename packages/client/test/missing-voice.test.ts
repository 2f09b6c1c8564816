import { expect, test } from 'vitest'
import { MissingVoiceDetector } from '../src/media/missing-voice.ts'

/** Each mix is its number of speakers and of senders. */
test.each([
  [
    'the only speaker misses one mix',
    [
      [1, 3],
      [0, 2],
      [1, 3],
    ],
    [false, true, false],
  ],
  [
    'the speaker stops',
    [
      [1, 3],
      [0, 3],
      [0, 2],
    ],
    [false, false, false],
  ],
  [
    'one of two speakers is missing',
    [
      [2, 3],
      [1, 2],
    ],
    [false, false],
  ],
  [
    'the speaker is gone for good',
    [
      [1, 3],
      [0, 2],
      [0, 2],
      [0, 2],
      [0, 2],
    ],
    [false, true, true, true, false],
  ],
])('what is concealed when %s', (_, mixes, concealed) => {
  const detector = new MissingVoiceDetector()
  const frames = mixes.map(([speakers, senders]) => ({
    hint: { sums: [speakers] },
    places: Array.from({ length: senders }),
  }))
  expect(frames.map((frame) => detector.lacksVoice(frame, 40))).toEqual(concealed)
})
