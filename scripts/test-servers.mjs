import { aptInstall, isDebian } from './apt.mjs'
import { findProgram, isExecutable } from './processes.mjs'

/** @import { Step } from './prepare.mjs' */

/** The programs that tests start, keyed by the name of Debian's package. */
const PROGRAMS = {
  nginx: 'nginx',
  coturn: 'turnserver',
  'nats-server': 'nats-server',
  'tinyproxy-bin': 'tinyproxy',
}

/**
 * @param {string} program
 * @returns {string | undefined}
 */
export function findServer(program) {
  return findProgram(program) ?? [`/usr/sbin/${program}`].find(isExecutable)
}

/** @returns {string[]} */
function missingPackages() {
  return Object.entries(PROGRAMS).flatMap(([name, program]) => (findServer(program) ? [] : [name]))
}

/**
 * Installs them on Debian only. Elsewhere, a test whose server is missing is skipped.
 * @type {Step}
 */
export const testServers = {
  title: 'Getting the servers that tests run Sotto with',
  isDone: () => !isDebian() || missingPackages().length === 0,
  perform: () => aptInstall(missingPackages(), { areServers: true }),
}
