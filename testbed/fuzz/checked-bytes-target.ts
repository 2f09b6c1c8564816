import { harness, type Target } from './fuzzer.ts'
import { mutateBytes } from './mutate-bytes.ts'

/**
 * A target for bytes that are checked and then computed on. `prepare` returns valid bytes, and a function
 * that checks any bytes and computes on those that pass.
 */
export function checkedBytesTarget(
  name: string,
  oneIn: number,
  prepare: () => [Uint8Array, (bytes: Uint8Array) => unknown],
): Target {
  return {
    name,
    oneIn,
    open(random) {
      const [sample, feed] = prepare()
      return harness({
        next: () => (random.oneIn(8) ? sample : mutateBytes(sample, random)),
        feed: (bytes) => Boolean(feed(bytes)),
      })
    },
  }
}
