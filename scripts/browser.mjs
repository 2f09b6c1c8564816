import { createRequire } from 'node:module'
import { join, resolve } from 'node:path'
import { aptInstall, isDebian } from './apt.mjs'
import { PINNED_NODE, TOOLS, USER_DIRECTORY } from './paths.mjs'
import { findProgram, isExecutable, runQuietly } from './processes.mjs'
import { SetupError } from './report.mjs'

/** @import { Step } from './prepare.mjs' */

const PROGRAM_NAMES = ['chromium', 'chromium-browser', 'google-chrome']

/** @returns {string | undefined} The browser that tests and benchmarks drive. */
export function findChromium() {
  const chosen = process.env.SOTTO_CHROMIUM
  if (chosen) return findProgram(chosen) ?? resolve(USER_DIRECTORY, chosen)
  return PROGRAM_NAMES.map(findProgram).find(Boolean) ?? downloadedByPlaywright()
}

/** @type {Step} */
export const browser = {
  title: 'Getting Chromium',
  duration: 'this can take a few minutes',
  isDone: () => isExecutable(findChromium() ?? ''),
  async perform() {
    if (process.env.SOTTO_CHROMIUM) {
      throw new SetupError(`SOTTO_CHROMIUM names ${findChromium()}, which is not a program.`)
    }
    // Ubuntu's package only installs a snap, which cannot read the tests' temporary files.
    if (isDebian()) await aptInstall(['chromium'])
    else await runQuietly(PINNED_NODE, [join(TOOLS, 'playwright'), 'install', 'chromium'])
  },
}

/** @returns {string | undefined} */
function downloadedByPlaywright() {
  // Not a static import: Playwright is slow to load, and absent until the dependencies are installed.
  /** @type {typeof import('@playwright/test')} */
  const playwright = createRequire(import.meta.url)('@playwright/test')
  const path = playwright.chromium.executablePath()
  return isExecutable(path) ? path : undefined
}
