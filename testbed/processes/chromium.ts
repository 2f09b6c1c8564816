import { findChromium } from '../../scripts/browser.mjs'

/** Launch options for Playwright and Puppeteer. */
export const CHROMIUM = {
  executablePath: findChromium(),
  args: [
    // All but the first are the browser's own pages and services, which would take CPU time from the audio.
    `--disable-features=${[
      'WebRtcHideLocalIpsWithMdns',
      'AimEnabled,InitialWebUI,MediaRouter,OptimizationHints,PreloadTopChromeWebUI',
      'WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,WebUIOmniboxPopup,WebUIReloadButton',
    ].join()}`,
    '--disable-gpu',
    '--allow-loopback-in-peer-connection',
    '--use-fake-device-for-media-stream',
    '--use-fake-ui-for-media-stream',
  ],
}
