import type { Browser } from 'puppeteer-core'
import { joinAs } from '../bench/support/browser.ts'
import { isDebian } from '../scripts/apt.mjs'
import { firefoxObstacle } from '../scripts/firefox.mjs'
import { launchFirefox } from '../testbed/processes/firefox.ts'
import { microphoneAt, nullSink, startPulseAudio } from '../testbed/processes/pulseaudio.ts'
import { BrowserTab } from './support/browser-tab.ts'
import { installFakeSoundCard } from './support/fake-sound-card.ts'
import { expect, test as base, TONES } from './support/fixtures.ts'

const test = base.extend<{ firefox: Browser }>({
  // oxlint-disable-next-line no-empty-pattern
  firefox: async ({}, provide) => {
    const sound = await startPulseAudio(nullSink('speaker'), microphoneAt('speaker'))
    try {
      const firefox = await launchFirefox(sound)
      await provide(firefox)
      await firefox.close()
    } finally {
      await sound.stop()
    }
  },
})

/** Firefox uses loopback only while a real microphone is open, and the fake sound card releases it. */
function holdMicrophone() {
  const ask = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices)
  navigator.mediaDevices.getUserMedia = async (constraints) => (window.microphone = await ask(constraints))
}

// On Debian, setup installs Firefox and PulseAudio, so a missing one is a failure and no reason to skip.
test.skip(!isDebian() && Boolean(firefoxObstacle()), firefoxObstacle())

test('Firefox joins a meeting with Chromium, and each hears the other', async ({
  server,
  openTab,
  firefox,
}) => {
  const page = await firefox.newPage()
  const errors = []
  // Firefox also reports violations of the content security policy as page errors.
  page.on('pageerror', (error) => errors.push(error.message))
  // Firefox also runs this script in its first blank page, which has no `mediaDevices`.
  await page.evaluateOnNewDocument(`if (navigator.mediaDevices) {
    (${String(holdMicrophone)})();
    (${String(installFakeSoundCard)})(${TONES.Ben})
  }`)
  const [ada, ben] = [await openTab('Ada'), new BrowserTab(page, 'Ben')]

  await page.goto(await ada.host(server.url))
  await joinAs(page, 'Ben')
  await ada.button('Admit Ben').click()
  await ada.hears('Ben')
  await ben.hears('Ada')
  expect(errors).toEqual([])
})
