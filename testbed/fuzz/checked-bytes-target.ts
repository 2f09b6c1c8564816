import type { Random } from '../random.ts'
import { harness, type Target } from './fuzzer.ts'
import { mutateBytes } from './mutate-bytes.ts'

export interface CheckedBytes {
  sample: Uint8Array
  /** Checks any bytes, and computes on those that pass. The result is truthy if they did. */
  feed(bytes: Uint8Array): unknown
  mutate?: (random: Random) => Uint8Array
}

/** A target for bytes that are checked and then computed on. Each input is for one of the prepared cases. */
export function checkedBytesTarget(name: string, oneIn: number, prepare: () => CheckedBytes[]): Target {
  return {
    name,
    oneIn,
    open(random) {
      const cases = prepare()
      return harness({
        next() {
          const index = random.below(cases.length)
          const { sample, mutate } = cases[index]!
          return {
            index,
            bytes: mutate?.(random) ?? (random.oneIn(8) ? sample : mutateBytes(sample, random)),
          }
        },
        feed: ({ index, bytes }) => Boolean(cases[index]!.feed(bytes)),
      })
    },
  }
}
