import { expect, test } from 'vitest'
import { LocalMediaPipeline } from '../src/media/local-media-pipeline.ts'

test("after a stall, the mix's frames do not crowd the side stream's out of the queue", () => {
  let processBlock
  let received = 0
  const pipeline = new LocalMediaPipeline({
    audio: {},
    sideStream: { createSender() {}, createReceiver: () => ({ receive: () => received++ }) },
    every: (_, callback) => (processBlock = callback),
  })
  for (const expected of [256, 512]) {
    for (const side of [false, true])
      for (let tick = 0; tick < 300; tick++) pipeline.toReceiver({ type: 'frame', frame: { tick }, side })
    processBlock()
    expect(received).toBe(expected)
  }
})
