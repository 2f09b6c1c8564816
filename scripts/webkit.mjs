import { aptInstall, isDebian } from './apt.mjs'
import { findProgram } from './processes.mjs'

/** @import { Step } from './prepare.mjs' */

/** WebKitGTK plays and captures sound through GStreamer, and needs a display. */
const PACKAGES = ['webkit2gtk-driver', 'gstreamer1.0-plugins-base', 'gstreamer1.0-plugins-good', 'xvfb']

/** @returns {string | undefined} Why WebKit cannot be driven here, if it cannot. */
export function webKitObstacle() {
  const missing = ['WebKitWebDriver', 'Xvfb', 'pulseaudio'].find((program) => !findProgram(program))
  return missing && `${missing} was not found.`
}

/**
 * Installs it on Debian only. Elsewhere, the test that needs a missing WebKit is skipped.
 * @type {Step}
 */
export const webKit = {
  title: 'Getting WebKit',
  isDone: () => !isDebian() || !webKitObstacle(),
  perform: () => aptInstall(PACKAGES),
}
