import { execFileSync } from 'node:child_process'
import { chmodSync } from 'node:fs'
import { release } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { report } from '../report.mjs'
import { mediasoupManifest, workerName } from './locate.mjs'

const TRIES = 3
const RETRY_MS = 1000
const ANSWER_TIMEOUT_MS = 5_000
const DOWNLOAD_TIMEOUT_MS = 120_000

/**
 * Fetches the worker that mediasoup publishes. It honours the same environment variables as mediasoup's
 * own install script.
 * @param {string} directory
 * @returns {Promise<string | undefined>} The binary, or undefined if it could not be downloaded.
 */
export async function downloadWorker(directory) {
  if (process.env.MEDIASOUP_SKIP_WORKER_PREBUILT_DOWNLOAD) return undefined
  const { version, repository } = mediasoupManifest()
  const releases =
    process.env.MEDIASOUP_WORKER_PREBUILT_DOWNLOAD_BASE_URL ||
    `${repository.url.replace(/^git\+|\.git$/g, '')}/releases/download`
  // The kernel's number only names the system that built it. `kernel6` is from Ubuntu 22.04, and runs on kernel 5.
  const kernels = process.platform === 'linux' ? [`-kernel${parseInt(release(), 10)}`, '-kernel6'] : ['']
  const urls = [...new Set(kernels)].map((kernel) => `${releases}/${version}/${workerName()}${kernel}.tgz`)

  try {
    const archive = await fetchFirst(urls)
    execFileSync('tar', ['-xzf', '-', '-C', directory], { input: archive, stdio: 'pipe' })
    const binary = join(directory, 'mediasoup-worker')
    chmodSync(binary, 0o755)
    return binary
  } catch (error) {
    report(`No prebuilt worker could be downloaded (${String(error).trim()}), so it must be compiled.`)
    return undefined
  }
}

/**
 * @param {string[]} urls
 * @returns {Promise<Uint8Array>} The first that exists.
 */
async function fetchFirst(urls) {
  for (let tries = 1; ; tries++) {
    try {
      for (const url of urls) {
        const bytes = await fetchBytes(url)
        if (bytes) return bytes
      }
      break
    } catch (error) {
      if (tries === TRIES) throw error
      await sleep(RETRY_MS)
    }
  }
  throw new Error(`none is published for ${process.platform} on ${process.arch}`)
}

/**
 * @param {string} url
 * @returns {Promise<Uint8Array | undefined>} Undefined if there is no such file.
 */
async function fetchBytes(url) {
  const request = new AbortController()
  const giveUp = () => request.abort(new Error('timed out'))
  let deadline = setTimeout(giveUp, ANSWER_TIMEOUT_MS)
  try {
    const response = await fetch(url, { signal: request.signal })
    if (response.status === 404) return undefined
    if (!response.ok) throw new Error(`HTTP ${response.status}`)
    clearTimeout(deadline)
    deadline = setTimeout(giveUp, DOWNLOAD_TIMEOUT_MS)
    return new Uint8Array(await response.arrayBuffer())
  } finally {
    clearTimeout(deadline)
  }
}
