import { setFlagsFromString } from 'node:v8'

/** Frame buffers count against V8's small heap, forcing full collections that would cost a sixth of a CPU core. */
export function reduceGarbageCollection(): void {
  setFlagsFromString('--heap-growing-percent=200')
}
