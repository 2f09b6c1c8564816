import { spawnSync } from 'node:child_process'
import { existsSync, mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { addToCache, writableCache } from '../cache.mjs'
import { report, SetupError } from '../report.mjs'
import { compileWorker } from './compile.mjs'
import { downloadWorker } from './download.mjs'
import { MEDIASOUP, workerPath } from './locate.mjs'

/** @import { Step } from '../prepare.mjs' */

/** Where mediasoup's install script leaves a worker, if the user let it run. */
const INSTALLED_BY_MEDIASOUP = join(MEDIASOUP, 'worker/out/Release/mediasoup-worker')
/** The exit code of a healthy worker when it is started without mediasoup's Node library. */
const EXIT_WITHOUT_MEDIASOUP = 41

/** @type {Step} */
export const mediasoupWorker = {
  title: 'Getting a mediasoup worker',
  isDone: () => runsHere(workerPath()),
  async perform() {
    if (process.env.MEDIASOUP_WORKER_BIN) {
      throw new SetupError(
        `MEDIASOUP_WORKER_BIN names ${workerPath()}, which is not a worker that runs here.`,
      )
    }
    if (process.platform === 'win32')
      throw new SetupError(
        'Sotto’s server does not run on Windows itself. Run it in WSL 2, with Debian or Ubuntu.',
      )
    writableCache()
    const scratch = mkdtempSync(join(tmpdir(), 'sotto-worker-'))
    try {
      addToCache(await obtainWorker(scratch), workerPath())
    } finally {
      rmSync(scratch, { recursive: true, force: true })
    }
  },
}

/**
 * @param {string} scratch
 * @returns {Promise<string>}
 */
async function obtainWorker(scratch) {
  if (runsHere(INSTALLED_BY_MEDIASOUP)) return INSTALLED_BY_MEDIASOUP

  const prebuilt = await downloadWorker(scratch)
  if (prebuilt && runsHere(prebuilt)) return prebuilt
  if (prebuilt) {
    const cause = existsSync('/etc/alpine-release')
      ? 'needs glibc, which Alpine lacks'
      : 'does not run on this system'
    report(`The prebuilt worker ${cause}, so it must be compiled.`)
  }

  const compiled = await compileWorker(join(scratch, 'build'))
  if (!runsHere(compiled)) throw new SetupError(`The worker compiled, but does not run from ${tmpdir()}.`)
  return compiled
}

/**
 * Starts the worker to find out, because one that exists can fail after a shared library has been removed.
 * @param {string} binary
 * @returns {boolean}
 */
function runsHere(binary) {
  const env = { LD_LIBRARY_PATH: process.env.LD_LIBRARY_PATH }
  return spawnSync(binary, { env, stdio: 'ignore', timeout: 10_000 }).status === EXIT_WITHOUT_MEDIASOUP
}
