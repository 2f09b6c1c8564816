import { type Browser, launch } from 'puppeteer-core'
import { findFirefox } from '../../scripts/firefox.mjs'
import type { PulseAudio } from './pulseaudio.ts'

/** Through Puppeteer, since Playwright drives only its own build. With no sound server, no AudioContext would start. */
export function launchFirefox({ env }: PulseAudio): Promise<Browser> {
  return launch({
    browser: 'firefox',
    executablePath: findFirefox(),
    env,
    defaultViewport: { width: 1280, height: 800 },
    extraPrefsFirefox: {
      'media.navigator.permission.disabled': true,
      // Without this, and an open microphone, Firefox does not reach a server on loopback.
      'media.peerconnection.ice.loopback': true,
    },
  })
}
