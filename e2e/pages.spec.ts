import { chromium } from '@playwright/test'
import { formatInvite, parseInvite } from '@sotto/protocol'
import { CHROMIUM } from '../testbed/processes/chromium.ts'
import { expect, test } from './support/fixtures.ts'

test('a link that does not work says why', async ({ tabHosts: { ada, link }, openTab }) => {
  const ben = await openTab('Ben')
  const invite = parseInvite(link)
  const alert = ben.page.getByRole('alert')

  await ben.page.goto(formatInvite({ ...invite, meeting: new Uint8Array(16) }))
  await expect(alert).toContainText('This meeting is not running')
  await ben.page.goto(formatInvite({ ...invite, secret: new Uint8Array(20) }))
  await ben.join()
  await expect(alert).toContainText('its secret does not open this meeting')
  await ben.page.goto(link.replace('#', '%23'))
  await expect(alert).toContainText('This link is exposed')
  await ben.page.goto(link.replace(/.$/, (last) => (last === 'a' ? 'b' : 'a')))
  await expect(alert).toContainText('This link is wrong')

  await ben.page.goto(`${link.replace('#', '/?utm_source=mail#')}).`)
  await expect(ben.button('Join')).toBeVisible()
  await ben.page.goto(link.slice(0, -10))
  await expect(alert).toContainText('This link is incomplete')
  await ben.page.getByLabel('Paste the whole link').fill(`(${link}).`)
  await ben.button('Open').click()
  await ben.join()
  await ada.button('Deny Ben').click()
  await expect(alert).toHaveText('The host did not let you in.')
})

test('a browser without WebAssembly SIMD is told so', async ({ server, openTab }) => {
  const { page } = await openTab('Ada')
  await page.addInitScript(
    () =>
      (WebAssembly.Module = function () {
        throw new WebAssembly.CompileError()
      }),
  )
  await page.goto(server.url)
  await expect(page.getByRole('alert')).toContainText('no WebAssembly SIMD')
})

test('a page opened over plain HTTP from another machine names the remedies', async ({ server }) => {
  // The browser treats this name as another machine.
  const elsewhere = '--host-resolver-rules=MAP meet.test 127.0.0.1'
  await using browser = await chromium.launch({ ...CHROMIUM, args: [...CHROMIUM.args, elsewhere] })
  const page = await browser.newPage()
  await page.goto(`http://meet.test:${new URL(server.url).port}/join`)
  await expect(page.getByRole('alert')).toContainText(
    /plain HTTP.*https:\/\/.*--cert and --key.*--self-signed/,
  )
})

test('someone whose microphone is refused is told how to mend it, and can listen', async ({
  server,
  openTab,
}) => {
  const [ada, ben] = [await openTab('Ada'), await openTab('Ben')]
  await ben.page.addInitScript(() => {
    navigator.mediaDevices.getUserMedia = () => Promise.reject(new DOMException('', 'NotAllowedError'))
  })
  await ben.page.goto(await ada.host(server.url))
  await expect(ben.page.getByRole('alert')).toContainText('not allowed to use your microphone')
  await ben.page.getByLabel('Your name').fill('Ben')
  await ben.page.keyboard.press('Enter')
  await ada.button('Admit Ben').click()
  await expect(ada.rosterEntry('Ben')).toContainText('muted')
  await expect(ben.page.getByRole('alert')).toContainText('not allowed to use your microphone')
  await ben.hears('Ada')
})

test('the browser’s own microphone is heard', async ({ server, openTab }) => {
  // This tab has no test tone, so Chromium's fake microphone beeps through the echo canceller and noise
  // suppressor.
  const [ada, beeper] = [await openTab('Ada'), await openTab('Beeper')]
  await beeper.enter(await ada.host(server.url), ada)
  await expect
    .poll(async () => Math.max(...(await ada.speaker()).samples), { intervals: [100] })
    .toBeGreaterThan(0.02)
})

test('every screen works by keyboard and passes axe at 400% zoom @long', async ({ server, openTab }) => {
  const options = {
    colorScheme: 'dark',
    viewport: { width: 320, height: 256 },
    permissions: ['clipboard-read', 'clipboard-write'],
  }
  const [ada, ben] = [await openTab('Ada', options), await openTab('Ben', options)]
  await ada.page.goto(server.url)
  await ada.press(ada.page.getByText('Advanced'))
  await ada.expectAccessible()
  await ada.press(ada.button('New meeting'))
  await ada.press(ada.button('Join'))
  await expect(ada.page.getByText('Enter a name')).toBeVisible()
  await ada.expectAccessible()
  await ada.tabTo(ada.page.getByLabel('Your name'))
  await ada.page.keyboard.type('Ada\n')
  await ada.press(ada.button('Copy'))
  await expect(ada.button('Copied')).toBeVisible()

  await ben.page.goto(await ada.page.evaluate(() => navigator.clipboard.readText()))
  await ben.join()
  await expect(ada.button('Admit Ben')).toBeVisible()
  for (const tab of [ada, ben]) await tab.expectAccessible()
  await ada.press(ada.button('Admit Ben'))
  await ben.hears('Ada')
  await ben.press(ben.button('Mute'))
  await ben.press(ben.button('Raise hand'))
  await ben.expectAccessible()
  for (const name of ['Invite', 'Host options']) {
    await ada.press(ada.button(name))
    await ada.expectAccessible()
    await ada.page.keyboard.press('Escape')
  }
  await ada.tabTo(ada.panel('Meeting'))
  for (const name of ['People', 'Chat', 'Rooms', 'Poll']) {
    await ada.page.keyboard.press('ArrowRight')
    await expect(ada.panel(name)).toHaveAttribute('aria-selected', 'true')
    await ada.expectAccessible()
  }
  await ben.page.evaluate(() => history.back())
  await ben.press(ben.button('Stay'))
  await ben.press(ben.button('Leave'))
  await ben.expectAccessible()
})

test('the menu changes the language of the page and of its errors, and Arabic runs from right to left', async ({
  server,
  openTab,
}) => {
  const ada = await openTab('Ada', { locale: 'fr-CH', viewport: { width: 360, height: 740 } })
  const { page } = ada
  const root = page.locator('html')
  await page.goto(`${server.url}join#cut`)
  await expect(root).toHaveAttribute('lang', /^fr/)
  await expect(page.getByRole('alert')).toContainText('lien')
  await page.getByRole('combobox').selectOption('ar')
  await page.reload()
  await expect(root).toHaveAttribute('dir', 'rtl')
  await expect(page.getByRole('alert')).toContainText('الرابط')
  await ada.expectAccessible()
})

test('a guest goes on waiting for the next time after a reload, and a host is warned before forgetting a meeting that runs @long', async ({
  server,
  tabHosts: { ada, link },
  openTab,
}) => {
  const [ben, home] = [await openTab('Ben'), await openTab('Ada', { context: ada.page.context() })]
  await home.page.goto(server.url)
  await home.page.getByText('Your meetings').click()
  await home.within(/^Forget/, (dialog) => expect(dialog).toContainText('may still be running'))
  for (const name of ['End', 'End for everyone']) await ada.button(name).click()
  await expect(ada.panel('People')).toBeHidden()
  await ben.page.goto(link)
  await ben.button('Wait for the next time').click()
  await ben.join()
  const waiting = ben.page.getByText('The host has not opened this meeting yet')
  await expect(waiting).toBeVisible()
  await ben.page.reload()
  await expect(waiting).toBeVisible()
})
