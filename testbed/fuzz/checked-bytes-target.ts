import { harness, type Target } from './fuzzer.ts'
import { mutateBytes } from './mutate-bytes.ts'

/** `prepare` gives valid bytes, and a function that checks any bytes and hands those that pass to the arithmetic. */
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
