import { spawnSync } from 'node:child_process'
import { existsSync, readFileSync } from 'node:fs'
import { askAtTerminal, consentToInstall } from './consent.mjs'
import { findProgram, run, runQuietly } from './processes.mjs'
import { reportProgress, SetupError } from './report.mjs'

const OS_RELEASE = '/etc/os-release'
const WAIT_FOR_OTHER_INSTALLS = ['-o', 'DPkg::Lock::Timeout=600']

/** @returns {boolean} Whether this is Debian itself, rather than a relative such as Ubuntu. */
export function isDebian() {
  return /^ID="?debian"?$/m.test(osRelease())
}

/** @returns {boolean} */
export function isDebianFamily() {
  return /^ID(_LIKE)?=.*\b(debian|ubuntu)\b/m.test(osRelease())
}

/**
 * Installs the packages that are missing, or tells the user how to.
 * @param {string[]} packages
 * @param {{ areServers?: boolean }} [options] Stop and disable them, since Debian starts what it installs.
 */
export async function aptInstall(packages, { areServers = false } = {}) {
  const missing = packages.filter((name) => !isInstalled(name))
  if (missing.length === 0) return
  const install = ['install', '-y', '--no-install-recommends', ...missing]

  const consent = await consentToInstall(missing, {
    isRoot: process.getuid?.() === 0,
    hasSudo: findProgram('sudo') !== undefined,
    isAtTerminal: process.stdin.isTTY && process.stderr.isTTY,
    ask: askAtTerminal,
  })
  if (consent === 'refused') {
    const command = `sudo apt-get update && sudo apt-get ${install.join(' ')}`
    throw new SetupError(`System packages are missing. Install them, then try again:\n\n  ${command}\n`)
  }

  // Logging in is a command of its own, so that the user sees all that sudo says. `sudo -v` would not do:
  // it can ask for a password where running a command needs none.
  if (consent === 'with-sudo') await run('sudo', ['env', 'true'])
  reportProgress({ title: `Installing ${missing.join(', ')}`, duration: 'this can take a few minutes' })
  /** @type {(...command: string[]) => Promise<unknown>} */
  const asRoot = (...command) =>
    consent === 'with-sudo' ? runQuietly('sudo', ['env', ...command]) : runQuietly('env', command)
  for (const args of [['update'], install])
    await asRoot('DEBIAN_FRONTEND=noninteractive', 'apt-get', '-q', ...WAIT_FOR_OTHER_INSTALLS, ...args)
  if (areServers && existsSync('/run/systemd/system'))
    await asRoot('systemctl', 'disable', '--now', ...missing)
}

/**
 * @param {string} name
 * @returns {boolean}
 */
function isInstalled(name) {
  const query = spawnSync('dpkg-query', ['--show', '--showformat=${Status}\n', name], { encoding: 'utf8' })
  return query.status === 0 && query.stdout.includes('ok installed')
}

/** @returns {string} */
function osRelease() {
  return existsSync(OS_RELEASE) ? readFileSync(OS_RELEASE, 'utf8') : ''
}
