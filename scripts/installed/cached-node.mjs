import { spawnSync } from 'node:child_process'
import { mkdtempSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { addToCache, writableCache } from '../cache.mjs'
import { forgetOuterNpm } from '../npm-context.mjs'
import { cacheDirectory, ROOT } from '../paths.mjs'
import { isExecutable, runQuietly } from '../processes.mjs'
import { SetupError } from '../report.mjs'
import { OLDEST_NODE } from './node-version.mjs'

/** @import { Step } from '../prepare.mjs' */

/** @type {string} */
const VERSION = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8')).devDependencies.node
const PLATFORM = `${process.platform}-${process.arch}`
/** The package that a checkout's `node` dependency installs. It has no install script. */
const PACKAGE = PLATFORM === 'darwin-arm64' ? `node-bin-${PLATFORM}` : `node-${PLATFORM}`
const REMEDY = `put Node ${OLDEST_NODE} or later on the PATH.`

/** @returns {string} */
export function cachedNodePath() {
  return join(cacheDirectory(), `node-${VERSION}-${PLATFORM}`)
}

/** @type {Step} */
export const cachedNode = {
  title: `Node ${process.versions.node} is too old for Sotto. Fetching ${VERSION}, once, for Sotto's own use`,
  duration: 'this can take a minute',
  isDone: () => isExecutable(cachedNodePath()),
  async perform() {
    // Not in /tmp, which a hardened system mounts with noexec.
    const scratch = mkdtempSync(join(writableCache(), 'node-download-'))
    try {
      const node = await download(scratch)
      if (spawnSync(node, ['--version']).status !== 0)
        throw new SetupError(`The Node in ${PACKAGE} does not run on this system, so ${REMEDY}`)
      addToCache(node, cachedNodePath())
    } finally {
      rmSync(scratch, { recursive: true, force: true })
    }
  },
}

/**
 * Goes through npm, which knows the user's registry and proxy, and checks the download's hash.
 * @param {string} directory
 * @returns {Promise<string>} The binary.
 */
async function download(directory) {
  forgetOuterNpm()
  // A service's user may have no home for npm's cache.
  const places = ['--prefix', directory, '--cache', join(directory, 'npm')]
  const quietly = ['--no-audit', '--no-fund', '--no-update-notifier', '--loglevel=error']
  try {
    await runQuietly('npm', ['install', `${PACKAGE}@${VERSION}`, '--ignore-scripts', ...places, ...quietly])
  } catch (error) {
    if (!(error instanceof SetupError)) throw error
    throw new SetupError(`npm could not fetch ${PACKAGE}@${VERSION}. Try again, or ${REMEDY}`, error.exitCode)
  }
  return join(directory, 'node_modules', PACKAGE, 'bin/node')
}
