import { type Browser, launch, type Page } from 'puppeteer-core'
import { routeThrough, type ShapingProxy } from '../../testbed/network/shaping-proxy.ts'
import { CHROMIUM } from '../../testbed/processes/chromium.ts'

/** Uses Puppeteer, because Playwright copies every WebSocket message out of the page, which would skew times. */
export function launchBrowser(...more: string[]): Promise<Browser> {
  const args = [...CHROMIUM.args, ...more, ...(process.getuid?.() === 0 ? ['--no-sandbox'] : [])]
  return launch({ ...CHROMIUM, args, networkEnabled: false, defaultViewport: { width: 1280, height: 800 } })
}

/** A host in a real tab, with a tone for a voice, who reaches the server through a shaping proxy. */
export async function openHostTab(browser: Browser, proxy: ShapingProxy, hz: number): Promise<Page> {
  const page = await browser.newPage()
  await page.evaluateOnNewDocument((frequency) => {
    // The tone is made in the app's own AudioContext, since a second context's clock would drift against it.
    AudioContext.prototype.createMediaStreamSource = function (mediaStream) {
      const tone = new OscillatorNode(this, { frequency })
      tone.start()
      return Object.assign(tone.connect(new GainNode(this, { gain: 0.1 })), { mediaStream })
    }
  }, hz)
  await page.evaluateOnNewDocument(routeThrough, { udpPort: proxy.udpPort })
  await hostIn(page, proxy)
  return page
}

/** Starts a meeting as its host, and turns the waiting room off. */
export async function hostIn(page: Page, proxy: ShapingProxy): Promise<void> {
  await page.goto(`http://127.0.0.1:${proxy.tcpPort}/`)
  await page.locator('button::-p-text(New meeting)').click()
  await joinAs(page, 'Host')
  // The page ignores a real click on a control that has just moved.
  for (const selector of [
    'button::-p-text(Host options)',
    'label::-p-text(Waiting room)',
    'button::-p-text(Done)',
  ]) {
    const control = await page.waitForSelector(selector)
    await control!.evaluate((element) => (element as HTMLElement).click())
  }
}

export async function joinAs(page: Page, name: string): Promise<void> {
  await page.locator('input[autocomplete=name]').fill(name)
  await page.locator('button::-p-text(Join)').click()
}

/** Fails with what the page shows instead. */
export async function waitForSound(page: Page): Promise<void> {
  await page.waitForSelector('::-p-text(Sound is encrypted)').catch(async (cause: unknown) => {
    throw new Error(`The tab has no sound: ${await page.evaluate(() => document.body.innerText)}`, { cause })
  })
}

/** The same invite link, for a tab that reaches the server through a proxy. */
export function linkThrough(proxy: ShapingProxy, link: string): string {
  return `http://127.0.0.1:${proxy.tcpPort}/join${new URL(link).hash}`
}

export function inviteLinkIn(page: Page): Promise<string> {
  return page.$eval('input[readonly]', ({ value }) => value)
}

/** Clicks a button, a tab or a menu's item, and gives the time of the click. A locator's search would hold up the page. */
export function press(page: Page, label: string): Promise<number> {
  return page.evaluate((wanted) => {
    const controls = [...document.querySelectorAll<HTMLElement>('button, [role=tab], [role^=menuitem]')]
    const control = controls.find((one) => (one.ariaLabel ?? one.textContent).trim() === wanted)
    if (!control) throw new Error(`The page has no control named “${wanted}”.`)
    const now = Date.now()
    control.click()
    return now
  }, label)
}
