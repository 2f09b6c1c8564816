import { setFlagsFromString } from 'node:v8'

/**
 * For a process that carries many frames. Their buffers count against a heap that is small, so V8 would collect all of
 * it several times a second, for a sixth of a core.
 */
export function reduceGarbageCollection(): void {
  setFlagsFromString('--heap-growing-percent=200')
}
