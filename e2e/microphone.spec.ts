// A tab's microphone opens only by its owner's act.
import type { Page } from '@playwright/test'
import type { BrowserTab } from './support/browser-tab.ts'
import { expect, test as base } from './support/fixtures.ts'
import type { ToneBot } from './support/tone-bot.ts'

const test = base.extend<{ meeting: { ada: ToneBot; ben: BrowserTab; link: string; page: Page } }>({
  /** Ada, a bot, hosts. Ben's tab has joined, and she hears him. */
  meeting: async ({ server, openTab, startBot }, provide) => {
    const ada = await startBot('Ada')
    const ben = await openTab('Ben', { permissions: ['microphone'] })
    const link = await ada.host(server.url)
    await ben.walkIn(link)
    await ada.hears('Ben')
    await provide({ ada, ben, link, page: ben.page })
  },
})

test('only a prompt reload keeps the microphone open: the link and the history lead to the lobby @long', async ({
  meeting: { ada, ben, link, page },
}) => {
  await page.reload()
  await ben.hears('Ada')
  await ada.hears('Ben')

  const elsewhere = new URL('healthz', link).href
  const waysBack = {
    'the link': async () => (await page.goto(elsewhere), page.goto(link)),
    Back: async () => (await page.goto(elsewhere), page.goBack()),
    'a page that the browser kept alive': () =>
      page.evaluate(() => {
        for (const type of ['pagehide', 'pageshow'])
          dispatchEvent(new PageTransitionEvent(type, { persisted: true }))
      }),
  }
  for (const [way, comeBack] of Object.entries(waysBack)) {
    await test.step(way, async () => {
      await comeBack()
      await expect(ben.button('Join')).toBeVisible()
      await ada.participant.until(({ people }) => people.length === 1)
      await ben.button('Join').click()
      await ada.hears('Ben')
    })
  }
})

test('a reload after a long absence comes back muted @long', async ({ meeting: { ada, ben, page } }) => {
  await page.evaluate(() => {
    const earlier = Date.now() - 5 * 60_000
    addEventListener('beforeunload', () => (Date.now = () => earlier))
  })
  await page.reload()
  await ben.hears('Ada')
  await expect(ben.button('Unmute')).toBeVisible()
  await ada.hears()
})

test('a duplicated tab asks before it takes the seat, and comes in muted @long', async ({
  meeting: { ada, ben, link, page },
  openTab,
}) => {
  const copy = await openTab('Ben', { context: page.context() })
  await copy.page.addInitScript(
    (stored) => sessionStorage.length === 0 && Object.assign(sessionStorage, stored),
    await page.evaluate(() => Object.fromEntries(Object.entries(sessionStorage))),
  )
  await copy.page.goto(link)
  await expect(copy.page.getByRole('heading', { level: 1 })).toHaveText(
    'You are in this meeting in another tab',
  )
  await copy.page.reload()
  await expect(copy.button('Use this tab instead')).toBeVisible()
  await copy.expectAccessible()
  expect(await copy.microphones()).toEqual([])
  await ben.hears('Ada')

  await copy.button('Use this tab instead').click()
  await copy.hears('Ada')
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('You are not in the meeting')
  await ada.hears()
  await copy.button('Unmute').click()
  await ada.hears('Ben')
})

test('a device that is unplugged or comes back closes the microphone and pauses the sound until a click @long', async ({
  meeting: { ada, ben, page },
}) => {
  const unplug = (...ids) => page.evaluate((gone) => window.soundCard.unplug(gone), ids)
  const idsOf = (kind) =>
    page.evaluate(
      async (wanted) =>
        (await navigator.mediaDevices.enumerateDevices())
          .filter((device) => device.kind === wanted && device.deviceId !== 'default')
          .map(({ deviceId }) => deviceId),
      kind,
    )
  async function expectPauseAfter(change) {
    await change()
    await expect(ben.button('Unmute')).toBeVisible()
    await ada.hears()
    await ben.hears()
    expect(await ben.microphones()).not.toContain('live')
    await ben.button('Turn sound on').click()
    await ada.hears('Ben')
    await ben.hears('Ada')
  }
  const [speakers, microphones] = [await idsOf('audiooutput'), await idsOf('audioinput')]

  await test.step('the system’s choice', async () => {
    await expectPauseAfter(() =>
      page.evaluate(() => window.soundCard.tracks.at(-1).dispatchEvent(new Event('ended'))),
    )
    await expectPauseAfter(() => unplug(...speakers))
    await expectPauseAfter(() => unplug())
  })

  await ben.button('Settings').click()
  await page.getByLabel('Speaker', { exact: true }).selectOption(speakers[0])
  await page.getByLabel('Microphone', { exact: true }).selectOption(microphones[0])
  await ben.button('Done').click()
  await test.step('chosen devices', async () => {
    await expectPauseAfter(() => unplug(speakers[0]))
    await expectPauseAfter(() => unplug(speakers[0], microphones[0]))
    await expectPauseAfter(() => unplug(speakers[0]))
  })

  await test.step('a reload does not count as the click', async () => {
    await unplug(speakers[0], microphones[0])
    await expect(ben.button('Turn sound on')).toBeVisible()
    await ben.expectAccessible()
    await page.reload()
    await ben.hears('Ada')
    await expect(ben.button('Unmute')).toBeVisible()
  })
})

test('the host’s mute shows on the button, and neither lifting it nor turning off push to talk opens the microphone @long', async ({
  meeting: { ada, ben, page },
}) => {
  const { host } = ada.participant
  host.muteAll()
  await expect(ben.button('Muted by host')).toBeDisabled()
  await expect(ben.button('Muted by host').locator('svg')).toHaveClass(/mic-off/)
  await ada.hears()
  host.unmuteAll()
  await expect(ben.notices).toContainText('Your microphone stays off until you unmute')
  await ada.participant.until(({ people }) => people.every(({ silenced }) => !silenced))
  await ada.hears()
  await ben.button('Unmute').click()
  await ada.hears('Ben')

  await ben.button('Settings').click()
  await page.getByLabel('Push to talk').check()
  await page.getByLabel('Push to talk').uncheck()
  await ben.button('Done').click()
  await expect(ben.button('Unmute')).toBeVisible()
  await ada.hears()
})

test('a speaker whose listeners change is held silent, until they pause or choose to go on @long', async ({
  meeting: { ada, ben, page },
}) => {
  const { host } = ada.participant
  const play = (on) => page.evaluate((enabled) => void (window.soundCard.tracks.at(-1).enabled = enabled), on)
  async function expectHeldAfter(move) {
    move()
    await expect(ben.notices).toContainText('Your microphone is held until you pause')
    await ada.participant.until(({ people }) => people.every(({ room, nextRoom }) => room === nextRoom))
  }
  host.addRoom()
  host.shuffle()
  await expectHeldAfter(() => host.openRooms())
  await ben.hears()
  await ben.button('Speak now').click()

  await expectHeldAfter(() => host.visit(1))
  await ben.hears('Ada')
  await ada.hears()
  await expect(ben.button('Mute').locator('svg')).toHaveClass(/mic-off/)
  await ben.expectAccessible()
  await ben.button('Speak now').click()
  await ada.hears('Ben')

  host.visit(0)
  await ben.hears()
  await expectHeldAfter(() => host.closeRooms())
  await ben.hears('Ada')
  await ada.hears()
  await play(false)
  await expect(ben.button('Speak now')).toHaveCount(0)
  await play(true)
  await ada.hears('Ben')
})

test('a laptop that wakes after five minutes is muted, and says why @long', async ({
  meeting: { ada, ben, page },
}) => {
  await page.evaluate(() => {
    const { now } = Date
    Date.now = () => now() + 5 * 60_000
  })
  await ada.hears()
  await expect(ben.notices).toContainText('You were away for a while')
  await ben.button('Unmute').click()
  await ada.hears('Ben')
})

test('a tab in the audience uploads no sound, and stays muted when invited to speak @long', async ({
  meeting: { ada, ben },
  server,
}) => {
  const { host, view } = ada.participant
  const { member } = view.people.find(({ me }) => !me)
  async function afterASecondOfSound() {
    const { ticks } = ada
    await expect.poll(() => ada.ticks).toBeGreaterThan(ticks + 25)
    return server.stats.framesDropped.unmixed ?? 0
  }
  host.setAudience(member, true)
  await expect(ben.notices).toContainText('You are in the audience')
  const dropped = await afterASecondOfSound()
  expect(await afterASecondOfSound()).toBe(dropped)
  await expect(ben.button('Listening')).toBeDisabled()

  host.setAudience(member, false)
  await ben.button('Unmute').click()
  await ada.hears('Ben')
})
