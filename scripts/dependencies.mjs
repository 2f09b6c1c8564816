import { existsSync, readFileSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { PINNED_NODE, ROOT, TOOLS } from './paths.mjs'
import { runQuietly, searchPath } from './processes.mjs'

/** @import { Step } from './prepare.mjs' */
/** @typedef {{ version?: string, integrity?: string, optional?: boolean }} LockedPackage */

const LOCKFILE = join(ROOT, 'package-lock.json')
/** npm's own record of a finished install. Reading it means that a manual `npm install` counts too. */
const INSTALL_RECORD = join(ROOT, 'node_modules/.package-lock.json')

/** @type {Step} */
export const packages = {
  title: 'Installing dependencies',
  duration: 'this can take a minute',
  isDone: () => existsSync(INSTALL_RECORD) && installMatchesLockfile(),
  perform: () =>
    npm([
      // `npm ci` first deletes node_modules, which would break a server that is running from this checkout.
      ...(existsSync(INSTALL_RECORD) ? ['install', '--no-save'] : ['ci']),
      // mediasoup's install script fails if GitHub is unreachable, and npm 10 ignores `allowScripts`.
      '--ignore-scripts',
      '--include=dev',
      '--include=optional',
    ]),
}

/** @type {Step} */
export const pinnedNode = {
  title: 'Installing the pinned version of Node',
  isDone: () => existsSync(PINNED_NODE),
  perform: () => npm(['rebuild', 'node', '--ignore-scripts=false']),
}

/** @returns {boolean} */
function installMatchesLockfile() {
  const installed = packagesIn(INSTALL_RECORD)
  return Object.entries(packagesIn(LOCKFILE)).every(([path, wanted]) => {
    if (!path.includes('node_modules/')) return true
    const found = installed[path]
    if (!found) return wanted.optional === true
    return (
      found.version === wanted.version && found.integrity === wanted.integrity && existsSync(join(ROOT, path))
    )
  })
}

/**
 * @param {string} lockfile
 * @returns {Record<string, LockedPackage>}
 */
function packagesIn(lockfile) {
  return JSON.parse(readFileSync(lockfile, 'utf8')).packages
}

/**
 * Runs npm on the system's Node, because an install may replace the pinned Node while it runs.
 * @param {string[]} args
 */
async function npm(args) {
  const PATH = searchPath()
    .filter((directory) => directory !== TOOLS)
    .join(delimiter)
  // The log level is explicit because `npm run -s` would otherwise silence the errors as well.
  await runQuietly('npm', [...args, '--no-audit', '--no-fund', '--loglevel=error'], {
    env: { ...process.env, PATH },
  })
}
