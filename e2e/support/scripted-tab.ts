import { expect } from '@playwright/test'
import { BrowserTab } from './browser-tab.ts'
import { installFakeSoundCard } from './fake-sound-card.ts'
import { TONES } from './tone-listener.ts'

/** Firefox uses loopback only while a real microphone is open, and the fake sound card releases it. */
function holdMicrophone() {
  const ask = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices)
  navigator.mediaDevices.getUserMedia = async (constraints) => (window.microphone = await ask(constraints))
}

/** A tab in a browser that Playwright cannot drive. It needs only a page's `goto` and `evaluate`. */
export class ScriptedTab extends BrowserTab {
  /** It opens the first page, and moves to the link from there, since not every driver can run a script before the app. */
  override async walkIn(link) {
    await this.page.goto(new URL('.', link).href)
    await this.shows('New meeting')
    await this.page.evaluate(holdMicrophone)
    await this.page.evaluate(installFakeSoundCard, TONES[this.name])
    await this.page.evaluate((url) => {
      window.errors = []
      addEventListener('error', ({ message }) => window.errors.push(message))
      addEventListener('securitypolicyviolation', ({ blockedURI }) => window.errors.push(blockedURI))
      history.pushState(null, '', url)
      dispatchEvent(new PopStateEvent('popstate'))
    }, link)
    await this.shows('Your name')
    await this.page.evaluate((name) => {
      document.querySelector('input[autocomplete=name]').select()
      document.execCommand('insertText', false, name)
    }, this.name)
    await this.click('Join')
  }

  async shows(text) {
    await expect.poll(() => this.page.evaluate(() => document.body.innerText)).toContain(text)
  }

  async click(label) {
    const press = (wanted) => {
      const control = [...document.querySelectorAll('button:enabled, label')].find(
        (one) => (one.getAttribute('aria-label') ?? one.textContent).trim() === wanted,
      )
      control?.click()
      return control ? 'clicked' : document.body.innerText
    }
    await expect.poll(() => this.page.evaluate(press, label), { message: label }).toBe('clicked')
  }

  errors() {
    return this.page.evaluate(() => window.errors)
  }
}
