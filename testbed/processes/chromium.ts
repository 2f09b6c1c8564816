import { findChromium } from '../../scripts/browser.mjs'

/** Launch options for Playwright and Puppeteer. */
export const CHROMIUM = {
  executablePath: findChromium(),
  args: [
    // But for the first, these are the browser's own pages and services, which take a processor from the sound.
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
