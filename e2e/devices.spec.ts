import { expect, test } from './support/fixtures.ts'

/**
 * Runs in a tab. The app's audio contexts get these sample rates in turn. While `sessionStorage.blocked` is
 * set, only a real click starts one, as when autoplay is blocked.
 */
function installHardware(rates) {
  window.contexts = []
  window.AudioContext = class extends AudioContext {
    constructor(options) {
      super(options && { ...options, sampleRate: rates[window.contexts.length] })
      if (!options) return
      window.contexts.push(this)
      if (sessionStorage.blocked) void this.suspend()
    }

    async resume() {
      if (window.event?.type === 'click') delete sessionStorage.blocked
      if (!sessionStorage.blocked) await super.resume()
    }
  }
}

test('pitch and mute hold at any sample rate, through unplugging, a phone call and blocked autoplay @long', async ({
  server,
  openTab,
  admitBot,
}) => {
  const ada = await openTab('Ada')
  const { page } = ada
  // The first context lasts only until there is a microphone.
  await page.addInitScript(installHardware, [48_000, 16_000, 44_100, 48_000])
  const ben = await admitBot('Ben', await ada.host(server.url), ada)
  await ben.hears('Ada')
  await ada.hears('Ben')

  for (const { sampleRate, button, heard } of [
    { sampleRate: 44_100, button: 'Mute', heard: [] },
    { sampleRate: 48_000, button: 'Unmute', heard: ['Ada'] },
  ]) {
    await ada.button(button).click()
    await page.evaluate(() => window.soundCard.tracks.at(-1).dispatchEvent(new Event('ended')))
    await ada.button('Turn sound on').click()
    await expect.poll(async () => (await ada.speaker()).sampleRate).toBe(sampleRate)
    await ada.hears('Ben')
    await ben.hears(...heard)
  }

  await test.step('an interruption ends by itself, or else by one button', async () => {
    await page.evaluate(() => window.contexts.at(-1).suspend())
    await expect.poll(() => page.evaluate(() => window.contexts.at(-1).state)).toBe('running')
    await page.evaluate(() => ((sessionStorage.blocked = 'yes'), window.contexts.at(-1).suspend()))
    await ben.hears()
    await ada.button('Turn sound on').click()
    await ben.hears('Ada')
  })

  await test.step('after a reload with autoplay blocked, one button brings the sound back', async () => {
    await page.evaluate(() => (sessionStorage.blocked = 'yes'))
    await page.reload()
    await ben.hears()
    await ada.button('Turn sound on').click()
    await ada.hears('Ben')
    await ben.hears('Ada')
  })
})

test('changing devices keeps one microphone track open, and push to talk sends only while the key is held @long', async ({
  server,
  openTab,
  admitBot,
}) => {
  const ada = await openTab('Ada', { permissions: ['microphone'] })
  const { page } = ada
  await page.addInitScript(() => {
    navigator.wakeLock.request = async () => (
      (window.awake = true),
      { release: () => (window.awake = false) }
    )
  })
  await page.goto(server.url)
  await ada.button('New meeting').click()
  await expect(page.getByLabel('Checks')).toContainText(/This device can keep up.*The connection can keep up/)
  await ada.button('Settings').click()
  await ada.button('Play a test sound').click()
  await expect
    .poll(async () => Math.max(...(await ada.speaker()).samples), { intervals: [100] })
    .toBeGreaterThan(0.1)
  await ada.button('Done').click()
  await ada.join()
  const ben = await admitBot('Ben', await page.getByLabel('Invite link').inputValue(), ada)

  await ada.button('Mute').click()
  await expect(page.getByText('You are talking, but nobody hears you')).toBeVisible()
  await ada.button('Unmute').click()

  await ada.button('Settings').click()
  expect(await ada.microphones()).toEqual(['live'])
  await page.getByLabel('Microphone', { exact: true }).selectOption({ index: 2 })
  await expect.poll(() => ada.microphones()).toEqual(['ended', 'live'])
  expect(await page.evaluate(() => window.soundCard.asked.at(-1))).toMatchObject({
    echoCancellation: true,
    deviceId: { exact: await page.getByLabel('Microphone', { exact: true }).inputValue() },
  })
  await test.step('a chosen microphone that was unplugged is used again, at a click, when it is back', async () => {
    const chosen = await page.getByLabel('Microphone', { exact: true }).inputValue()
    await ada.button('Done').click()
    for (const missing of [[chosen], []]) {
      await page.evaluate((ids) => window.soundCard.unplug(ids), missing)
      await ada.button('Turn sound on').click()
      await expect.poll(async () => (await ada.microphones()).at(-1)).toBe('live')
    }
    expect(await ada.microphones()).toEqual(['ended', 'ended', 'ended', 'live'])
    expect(await page.evaluate(() => window.soundCard.asked.at(-1).deviceId)).toEqual({ exact: chosen })
    await ada.button('Settings').click()
  })
  const [speaker] = await page.getByLabel('Speaker', { exact: true }).selectOption({ index: 1 })
  await expect.poll(() => page.evaluate(() => window.soundCard.speaker.context.sinkId)).toBe(speaker)
  await ben.hears('Ada')
  await ada.hears('Ben')
  await page.getByLabel('Push to talk').check()
  await ada.expectAccessible()
  await ada.button('Done').click()

  await ben.hears()
  // The space bar must talk, and not press the button that was clicked last.
  await ada.button('Raise hand').click()
  await page.keyboard.down('Space')
  await ben.hears('Ada')
  await page.evaluate(() => dispatchEvent(new Event('blur')))
  await ben.hears()

  expect(await page.evaluate(() => window.awake)).toBe(true)
  await ada.button('Leave').click()
  await expect.poll(() => page.evaluate(() => window.awake)).toBe(false)
})

test('sound goes on when the page’s timers are stopped and its thread is blocked', async ({
  server,
  openTab,
  admitBot,
}) => {
  const ada = await openTab('Ada')
  const ben = await admitBot('Ben', await ada.host(server.url), ada)
  await ben.hears('Ada')
  await ada.page.evaluate(() => {
    for (let timer = setTimeout(() => {}); timer > 0; timer--) clearTimeout(timer)
    window.setTimeout = window.setInterval = () => 0
  })
  await ada.isHeardWhileBlocked(ben)
  await ada.hears('Ben')
  ben.participant.raiseHand()
  await ben.participant.until(({ me }) => me.hand)
})
