import { type Browser, launch, type Page } from 'puppeteer-core'
import { routeThrough, type ShapingProxy } from '../../testbed/network/shaping-proxy.ts'
import { CHROMIUM } from '../../testbed/processes/chromium.ts'

/** Not Playwright, which copies every WebSocket message out of the page at a cost that would be measured. */
export function launchBrowser(...more: string[]): Promise<Browser> {
  const args = [...CHROMIUM.args, ...more, ...(process.getuid?.() === 0 ? ['--no-sandbox'] : [])]
  return launch({ ...CHROMIUM, args, networkEnabled: false, defaultViewport: { width: 1280, height: 800 } })
}

/** A host in a real tab, with a tone for a voice, who reaches the server through a slow line. */
export async function openHostTab(browser: Browser, line: ShapingProxy, hz: number): Promise<Page> {
  const page = await browser.newPage()
  await page.evaluateOnNewDocument((frequency) => {
    // In the app's own context: a second one would have a second clock, and slip against the first.
    AudioContext.prototype.createMediaStreamSource = function (mediaStream) {
      const tone = new OscillatorNode(this, { frequency })
      tone.start()
      return Object.assign(tone.connect(new GainNode(this, { gain: 0.1 })), { mediaStream })
    }
  }, hz)
  await page.evaluateOnNewDocument(routeThrough, { udpPort: line.udpPort })
  await hostIn(page, line)
  return page
}

/** With the waiting room off. */
export async function hostIn(page: Page, line: ShapingProxy): Promise<void> {
  await page.goto(`http://127.0.0.1:${line.tcpPort}/`)
  await page.locator('button::-p-text(New meeting)').click()
  await joinAs(page, 'Host')
  await page.locator('::-p-text(Waiting room)').click()
}

export async function joinAs(page: Page, name: string): Promise<void> {
  await page.locator('input[autocomplete=name]').fill(name)
  await page.locator('button::-p-text(Join)').click()
}

/** The same link, for a tab that reaches the server through a relay. */
export function linkThrough(line: ShapingProxy, link: string): string {
  return `http://127.0.0.1:${line.tcpPort}/join${new URL(link).hash}`
}

export function inviteLinkIn(page: Page): Promise<string> {
  return page.$eval('input[readonly]', ({ value }) => value)
}

/** Presses a button or a tab, with no search that would hold up the page, and gives the time at which it did. */
export function press(page: Page, label: string): Promise<number> {
  return page.evaluate((wanted) => {
    const controls = [...document.querySelectorAll<HTMLElement>('button, [role=tab]')]
    const now = Date.now()
    controls.find((control) => (control.ariaLabel ?? control.textContent).trim() === wanted)!.click()
    return now
  }, label)
}
