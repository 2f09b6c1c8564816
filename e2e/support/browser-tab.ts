import { readFile } from 'node:fs/promises'
import { AxeBuilder } from '@axe-core/playwright'
import { expect, type Page } from '@playwright/test'
import { readSpeaker } from './fake-sound-card.ts'
import { ToneListener, voicesIn } from './tone-listener.ts'

/** Drives one tab of the web app by the labels on its screen, and listens at its speaker. */
export class BrowserTab extends ToneListener {
  readonly page: Page

  constructor(page: Page, name: string) {
    super(name)
    this.page = page
  }

  button(name) {
    return this.page.getByRole('button', { name, exact: true })
  }

  panel(name) {
    return this.page.getByRole('tab', { name })
  }

  /** Opens Connection or What the server sees, which are behind the encryption's mark. */
  async showDetails(name) {
    await this.page.getByRole('button', { name: 'Security code' }).click()
    await this.button(name).click()
  }

  /** Opens a dialog, does something in it, and closes it. */
  async within(button, act) {
    await this.page.getByRole('button', { name: button }).first().click()
    const dialog = this.page.getByRole('dialog').first()
    const result = await act(dialog)
    await this.page.keyboard.press('Escape')
    await expect(dialog).toBeHidden()
    return result
  }

  setOption(label, on = true) {
    return this.within('Host options', (dialog) => dialog.getByLabel(label).setChecked(on))
  }

  expectOption(label) {
    return this.within('Host options', (dialog) => expect(dialog.getByLabel(label)).toBeChecked())
  }

  replaceLink() {
    return this.within('Host options', async () => {
      for (const name of ['Replace link', 'Replace it']) await this.button(name).click()
      await expect(this.button('Replace it')).toBeHidden()
    })
  }

  inviteLink() {
    return this.within(/^Invite$/, (dialog) => dialog.getByLabel('Invite link').inputValue())
  }

  securityCode() {
    return this.within('Security code', (dialog) => dialog.locator('code').textContent())
  }

  get chat() {
    return this.page.getByRole('log')
  }

  async say(text, to?) {
    await this.panel('Chat').click()
    if (to) await this.page.getByLabel('Send to').selectOption({ label: to })
    await this.page.getByLabel('Message', { exact: true }).fill(text)
    await this.button('Send').click()
  }

  async download(button) {
    const [file] = await Promise.all([
      this.page.waitForEvent('download'),
      this.button(button).first().click(),
    ])
    return readFile(await file.path(), 'utf8')
  }

  get notices() {
    return this.page.getByRole('region', { name: 'Notices' })
  }

  microphones() {
    return this.page.evaluate(() => window.soundCard.tracks.map((track) => track.readyState))
  }

  rosterEntry(name) {
    return this.page.getByRole('region', { name: 'People' }).getByRole('listitem').filter({ hasText: name })
  }

  /** Blocks the page's main thread, and checks that the bot hears this tab meanwhile. */
  async isHeardWhileBlocked(bot) {
    let isBlocked = true
    const blocking = this.page.evaluate(() => {
      for (const end = Date.now() + 3000; Date.now() < end;);
    })
    void blocking.then(() => (isBlocked = false))
    const { ticks } = bot
    await expect.poll(() => bot.ticks, { intervals: [50] }).toBeGreaterThan(ticks + 25)
    await expect
      .poll(() => ({ isBlocked, voices: bot.voices() }), { intervals: [50], timeout: 5000 })
      .toEqual({ isBlocked: true, voices: [this.name] })
    await blocking
  }

  async join() {
    await this.page.getByLabel('Your name').fill(this.name)
    await this.button('Join').click()
  }

  /** Creates a meeting from the home page, joins it, and returns its invite link. */
  async host(url: string, choose?: (page: Page) => Promise<void>) {
    await this.page.goto(url)
    await choose?.(this.page)
    await this.button('New meeting').click()
    await this.join()
    return this.page.getByLabel('Invite link').inputValue()
  }

  async enter(link: string, host: BrowserTab) {
    await this.page.goto(link)
    await this.join()
    await host.button(`Admit ${this.name}`).click()
    await expect(this.panel('People')).toBeVisible()
  }

  /** Joins a meeting that has no waiting room. */
  async walkIn(link) {
    await this.page.goto(link)
    await this.join()
    await expect(this.panel('People')).toBeVisible()
  }

  async remove(name) {
    await this.button(`Remove ${name}`).click()
    await this.button('Remove').click()
  }

  async place(name, room) {
    await this.button(`Move ${name}`).click()
    await this.page.getByRole('menuitem', { name: room }).click()
  }

  /**
   * A speaker's microphone is held at each move until they pause, and a test tone never pauses. This presses
   * "Speak now" whenever it appears, until the tab reloads.
   */
  async speakThroughMoves() {
    await this.page.evaluate(() => {
      const press = () =>
        [...document.querySelectorAll('button')]
          .find(({ textContent }) => textContent === 'Speak now')
          ?.click()
      new MutationObserver(press).observe(document.body, { subtree: true, childList: true })
    })
  }

  async closeRooms() {
    await this.button('Close the rooms').click()
    await this.button('Close now').click()
  }

  /** Opens the first breakout room with these people in it. */
  async openRoomFor(...names: string[]) {
    await this.panel('Rooms').click()
    await this.button('Add a room').click()
    for (const name of names) await this.place(name, 'Room 1')
    await this.button('Open the rooms').click()
  }

  /**
   * Expects a notice that may last too short a time for polling to see. It records every notice from before
   * `cause`.
   */
  async expectNoticeAfter(cause: () => unknown, notice: RegExp) {
    const shown = await this.notices.evaluateHandle((region) => {
      const texts = []
      const record = () => texts.push(region.textContent)
      new MutationObserver(record).observe(region, { subtree: true, childList: true, characterData: true })
      return texts
    })
    await cause()
    await expect.poll(() => shown.jsonValue()).toContainEqual(expect.stringMatching(notice))
  }

  async speaker() {
    const { samples, sampleRate } = await this.page.evaluate(readSpeaker)
    return { samples: samples.split(',').map(Number), sampleRate }
  }

  async voices() {
    try {
      const { samples, sampleRate } = await this.speaker()
      return voicesIn(samples, sampleRate)
    } catch (error) {
      // The app reloads itself in several tests. No test expects this answer, so `hears` looks again.
      if (/context was destroyed|navigat/i.test(error.message)) return ['(reloading)']
      throw error
    }
  }

  async tabTo(target) {
    await expect(target).toBeVisible()
    for (let presses = 0; presses < 80; presses++) {
      if (await target.evaluate((element) => element === document.activeElement)) return
      await this.page.keyboard.press('Tab')
    }
    await expect(target).toBeFocused({ timeout: 1 })
  }

  /** Operates a control with the keyboard alone. */
  async press(target, key = 'Enter') {
    await this.tabTo(target)
    await this.page.keyboard.press(key)
  }

  /** Expects the page to pass axe, and to need no horizontal scrolling. */
  async expectAccessible() {
    const overflowing = await this.page.evaluate(() =>
      [...document.querySelectorAll('html, main, .stage, dialog, [role=tabpanel]')].some(
        (box) => box.scrollWidth > box.clientWidth,
      ),
    )
    expect(overflowing).toBe(false)
    const { violations } = await new AxeBuilder({ page: this.page }).analyze()
    expect(violations.map(({ id, nodes }) => `${id}: ${nodes.map(({ html }) => html).join(' ')}`)).toEqual([])
  }
}
