import { execFileSync } from 'node:child_process'
import { chmodSync } from 'node:fs'
import { release } from 'node:os'
import { join } from 'node:path'
import { report } from '../report.mjs'
import { mediasoupManifest, workerName } from './locate.mjs'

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
  const kernel = process.platform === 'linux' ? `-kernel${parseInt(release(), 10)}` : ''

  try {
    const archive = await fetchBytes(`${releases}/${version}/${workerName()}${kernel}.tgz`)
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
 * @param {string} url
 * @returns {Promise<Uint8Array>}
 */
async function fetchBytes(url) {
  const request = new AbortController()
  const giveUp = () => request.abort(new Error('timed out'))
  let deadline = setTimeout(giveUp, ANSWER_TIMEOUT_MS)
  try {
    const response = await fetch(url, { signal: request.signal })
    if (!response.ok) throw new Error(`HTTP ${response.status}`)
    clearTimeout(deadline)
    deadline = setTimeout(giveUp, DOWNLOAD_TIMEOUT_MS)
    return new Uint8Array(await response.arrayBuffer())
  } finally {
    clearTimeout(deadline)
  }
}
