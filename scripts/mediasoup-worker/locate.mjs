import { readFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { cacheDirectory, CARRIED, IS_CHECKOUT, ROOT, USER_DIRECTORY } from '../paths.mjs'

export const MEDIASOUP = join(IS_CHECKOUT ? join(ROOT, 'node_modules') : CARRIED, 'mediasoup')

/** @returns {string} Where the worker is once setup has run. The cache is shared between checkouts. */
export function workerPath() {
  const chosen = process.env.MEDIASOUP_WORKER_BIN
  if (chosen) return resolve(USER_DIRECTORY, chosen)
  return join(cacheDirectory(), workerName())
}

/** @returns {string} */
export function workerName() {
  return `mediasoup-worker-${mediasoupManifest().version}-${process.platform}-${process.arch}`
}

/** @returns {{ version: string, repository: { url: string } }} */
export function mediasoupManifest() {
  return JSON.parse(readFileSync(join(MEDIASOUP, 'package.json'), 'utf8'))
}
