import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { FecEncoder, FecDecoder, lanesFor, LIMITS } from '../src/index.ts'

function deal(frame, lanes, encoder = new FecEncoder()) {
  const sent = Array.from({ length: lanes }, () => [])
  encoder.send(
    frame,
    sent.map((lane) => (shard) => lane.push(shard)),
  )
  return sent
}

test('a frame comes back once from any shards that are enough, in any order', async () => {
  const cases = fc.uint8Array({ minLength: 1, maxLength: 20_000, size: 'max' }).chain((frame) => {
    const shards = deal(frame, 6).flat()
    const enough = Math.ceil(frame.length / 1100)
    return fc.tuple(
      fc.constant(frame),
      fc.constant(enough),
      fc.shuffledSubarray(shards, { minLength: enough }),
    )
  })
  await fc.assert(
    fc.property(cases, ([frame, enough, arriving]) => {
      const decoder = new FecDecoder()
      const given = arriving.map((shard) => decoder.receive(shard.slice()))
      expect(given.flatMap((one, i) => (one ? i : []))).toEqual([enough - 1])
      expect(Buffer.from(given[enough - 1]).equals(frame)).toBe(true)
    }),
  )
})

test('a downlink frame outlasts any three of its eight lanes', () => {
  const frame = Uint8Array.from({ length: 4623 }, (_, i) => (i * i) % 251)
  const lanes = deal(frame, lanesFor(frame.length))
  expect(lanes.map((lane) => lane.map((shard) => shard.length))).toEqual(Array(8).fill([933]))
  const decoder = new FecDecoder()
  expect(
    lanes
      .flat()
      .slice(3)
      .map((shard) => decoder.receive(shard))
      .at(-1),
  ).toEqual(frame)
})

test('on one lane a frame goes as it is', () => {
  const frame = Uint8Array.of(1, 2, 3)
  expect(new FecDecoder().receive(deal(frame, 1)[0][0])).toBe(frame)
})

test('a shard that parity made up for still counts as damage', () => {
  const [encoder, decoder] = [new FecEncoder(), new FecDecoder()]
  const damage = [0, 1, 0, 0].map((lost) => {
    for (const shard of deal(new Uint8Array(3000), 2, encoder).flat().slice(lost)) decoder.receive(shard)
    return decoder.takeDamage()
  })
  expect(damage).toEqual([false, false, true, false])
})

const patterned = (length) => Uint8Array.from({ length }, (_, i) => (i * 7) % 251)
const same = (a, b) => Buffer.compare(a, b) === 0

test.each([LIMITS.frameBytes + 1, 131_084, LIMITS.splitFrameBytes])(
  'a frame of %i bytes goes in parts that fit a data channel, and comes back once in any order',
  (length) => {
    const frame = patterned(length)
    const [parts, unused] = deal(frame, 2)
    expect([unused, parts.filter((part) => part.length > LIMITS.frameBytes)]).toEqual([[], []])
    const decoder = new FecDecoder()
    const given = [parts.at(-1), ...parts.toReversed(), ...parts].map((part) =>
      decoder.receive(part, [length]),
    )
    expect(given.flatMap((one, i) => (one ? i : []))).toEqual([parts.length])
    expect(same(given[parts.length], frame)).toBe(true)
  },
)

test('only a few unfinished frames are kept, and none above the largest size', () => {
  const [encoder, decoder] = [new FecEncoder(), new FecDecoder()]
  const frames = Array.from({ length: LIMITS.splitFrames + 1 }, () => deal(patterned(70_000), 1, encoder)[0])
  for (const [first] of frames) decoder.receive(first)
  expect(frames.toReversed().map(([, last]) => decoder.receive(last)?.length)).toEqual([
    ...Array(LIMITS.splitFrames).fill(70_000),
    undefined,
  ])
  const [[tooLarge]] = deal(new Uint8Array(LIMITS.splitFrameBytes + 1), 1)
  expect(decoder.receive(tooLarge)).toBe(tooLarge)
})

test('told what size to expect, a decoder takes up no shard or part of another', () => {
  for (const [length, expected] of [
    [LIMITS.frameBytes, 2556],
    [131_084, 2556],
    [131_084, 262_156],
    [32_780, 32_780],
  ]) {
    const decoder = new FecDecoder()
    const pieces = deal(patterned(length), 2).flat()
    expect(pieces.every((piece) => decoder.receive(piece, [expected]) === piece)).toBe(true)
  }
})
