import { setFlagsFromString } from 'node:v8'

/**
 * For a process that carries many frames. Their buffers count against a small heap, so V8 would run a full
 * collection several times a second, which costs a sixth of a CPU core.
 */
export function reduceGarbageCollection(): void {
  setFlagsFromString('--heap-growing-percent=200')
}
