import { type Browser, launch } from 'puppeteer-core'
import { findFirefox } from '../../scripts/firefox.mjs'
import type { PulseAudio } from './pulseaudio.ts'

/** Playwright drives only its own Firefox, so this uses Puppeteer. An AudioContext needs PulseAudio. */
export function launchFirefox({ env }: PulseAudio, { loopback } = { loopback: true }): Promise<Browser> {
  return launch({
    browser: 'firefox',
    executablePath: findFirefox(),
    env,
    defaultViewport: { width: 1280, height: 800 },
    extraPrefsFirefox: {
      'media.navigator.permission.disabled': true,
      // WebRTC reaches a server on loopback only with this set, and with a microphone open.
      'media.peerconnection.ice.loopback': loopback,
    },
  })
}
