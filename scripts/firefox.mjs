import { resolve } from 'node:path'
import { aptInstall, isDebian } from './apt.mjs'
import { USER_DIRECTORY } from './paths.mjs'
import { findProgram, isExecutable } from './processes.mjs'
import { SetupError } from './report.mjs'

/** @import { Step } from './prepare.mjs' */

const PROGRAM_NAMES = ['firefox-esr', 'firefox']

/** @returns {string | undefined} The second browser that tests and benchmarks drive. */
export function findFirefox() {
  const chosen = process.env.SOTTO_FIREFOX
  if (chosen) return findProgram(chosen) ?? resolve(USER_DIRECTORY, chosen)
  return PROGRAM_NAMES.map(findProgram).find(Boolean)
}

/** @returns {string | undefined} Why Firefox cannot be driven here, if it cannot. */
export function firefoxObstacle() {
  if (!isExecutable(findFirefox() ?? ''))
    return 'Firefox was not found. Install it, or name it in SOTTO_FIREFOX.'
  if (!findProgram('pulseaudio')) return 'PulseAudio was not found. It stands in for a sound card.'
  return undefined
}

/**
 * Installs them on Debian only. Elsewhere, tests that need a missing Firefox are skipped.
 * @type {Step}
 */
export const firefox = {
  title: 'Getting Firefox and PulseAudio',
  isDone: () => !isMisnamed() && (!isDebian() || !firefoxObstacle()),
  async perform() {
    if (isMisnamed()) throw new SetupError(`SOTTO_FIREFOX names ${findFirefox()}, which is not a program.`)
    await aptInstall(findFirefox() ? ['pulseaudio'] : ['firefox-esr', 'pulseaudio'])
  },
}

/** @returns {boolean} */
function isMisnamed() {
  return Boolean(process.env.SOTTO_FIREFOX) && !isExecutable(findFirefox() ?? '')
}
