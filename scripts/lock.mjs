// A lock between processes. It is a directory that holds one file, named after the holder's process id.
// Taking it is one atomic rename, which succeeds only while the directory is missing or empty. A dead holder's
// file is removed by its name, so two waiters that both find it dead cannot evict each other.
import { mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { report } from './report.mjs'

const POLL_MS = 100

/**
 * Runs `work` while no other process holds the lock. Not re-entrant.
 * @param {string} lock
 * @param {() => Promise<void>} work
 */
export async function withLock(lock, work) {
  let announced = false
  while (!tryToLock(lock)) {
    for (const holder of readdirSync(lock)) {
      if (!isAnotherLiveProcess(Number(holder))) {
        rmSync(join(lock, holder), { force: true })
      } else if (!announced) {
        report(`Waiting for the setup in process ${holder}. If that is no setup, delete ${lock}.`)
        announced = true
      }
    }
    await sleep(POLL_MS)
  }
  try {
    await work()
  } finally {
    rmSync(join(lock, String(process.pid)), { force: true })
  }
}

/**
 * @param {string} lock
 * @returns {boolean}
 */
function tryToLock(lock) {
  const claim = `${lock}.${process.pid}`
  mkdirSync(claim, { recursive: true })
  writeFileSync(join(claim, String(process.pid)), '')
  try {
    renameSync(claim, lock)
    return true
  } catch (error) {
    rmSync(claim, { recursive: true })
    if (codeOf(error) === 'ENOTEMPTY' || codeOf(error) === 'EEXIST') return false
    throw error
  }
}

/**
 * @param {number} pid
 * @returns {boolean}
 */
function isAnotherLiveProcess(pid) {
  // A restarted container reuses process ids, so a dead holder may have had the id of this process.
  if (pid === process.pid) return false
  try {
    return process.kill(pid, 0)
  } catch (error) {
    return codeOf(error) === 'EPERM'
  }
}

/**
 * @param {unknown} error
 * @returns {string | undefined}
 */
function codeOf(error) {
  return /** @type {NodeJS.ErrnoException} */ (error).code
}
