import { expect, test } from './support/fixtures.ts'

async function middleOf(control) {
  await control.click({ trial: true })
  const { x, y, width, height } = await control.boundingBox()
  return [x + width / 2, y + height / 2]
}

/** Two presses at one spot, with the click counts that an operating system would report. */
async function doubleClick({ page }, control, gapMs) {
  await page.mouse.move(...(await middleOf(control)))
  for (const clickCount of [1, 2]) {
    await page.mouse.down({ clickCount })
    await page.mouse.up({ clickCount })
    if (clickCount === 1) await page.waitForTimeout(gapMs)
  }
}

/**
 * The app ignores presses on a control that has just moved, for the length of an animation. Stopping all
 * animations keeps the test from racing its end.
 */
async function withTimeStopped({ page }, act) {
  const session = await page.context().newCDPSession(page)
  await session.send('Animation.setPlaybackRate', { playbackRate: 0 })
  await act()
  await session.send('Animation.setPlaybackRate', { playbackRate: 1 })
}

const waitingNames = ({ page }) => page.getByRole('region', { name: 'Waiting' }).locator('.name')

async function knockInTurn(host, link, silentGuests, names) {
  for (const name of names) {
    await silentGuests([name], link)
    await expect(host.button(`Admit ${name}`)).toBeVisible()
  }
}

for (const gapMs of [30, 500]) {
  test(`a double click of ${gapMs} ms acts once, on one person @long`, async ({
    tabHosts: { ada, link },
    silentGuests,
  }) => {
    await ada.page.getByLabel('Audience on entry').check()
    await knockInTurn(ada, link, silentGuests, ['Ben', 'Cleo', 'Dev', 'Eli'])

    await doubleClick(ada, ada.button('Admit Ben'), gapMs)
    await expect(waitingNames(ada)).toHaveText(['Cleo', 'Dev', 'Eli'])
    await doubleClick(ada, ada.button('Deny Cleo'), gapMs)
    await expect(waitingNames(ada)).toHaveText(['Dev', 'Eli'])
    await ada.button('Let everyone in').click()

    await doubleClick(ada, ada.button('Invite Ben to speak'), gapMs)
    await expect(ada.button('Mute Ben')).toBeVisible()

    await doubleClick(ada, ada.button('Remove Ben'), gapMs)
    await expect(ada.page.getByRole('dialog')).toContainText('Remove Ben?')
    await ada.expectAccessible()
    await ada.button('Keep them').click()
    await ada.button('Remove Ben').click()
    await doubleClick(ada, ada.button('Remove'), gapMs)
    await expect(ada.rosterEntry('').locator('.name')).toHaveText(['Ada', 'Dev', 'Eli'])
    await expect(ada.page.getByRole('dialog')).toHaveCount(0)

    await doubleClick(ada, ada.button('Mute'), gapMs)
    await expect(ada.button('Unmute')).toBeVisible()
    await ada.within('Host options', (dialog) => doubleClick(ada, dialog.getByLabel('Lock meeting'), gapMs))
    await ada.expectOption('Lock meeting')
  })
}

test('knocks, notices and departures move no control, and a key that is held down presses once @long', async ({
  tabHosts: { ada, link },
  silentGuests,
}) => {
  const { page } = ada
  const [ben, cleo] = await silentGuests(['Ben', 'Cleo'], link, ada)
  const places = () =>
    Promise.all(
      ['Invite', 'Mute all', 'Mute Cleo', 'Remove Cleo', 'Leave'].map((name) =>
        ada.button(name).boundingBox(),
      ),
    )
  await ada.button('Mute Cleo').hover()
  const before = await places()
  await knockInTurn(ada, link, silentGuests, ['Dev', 'Eli'])
  cleo.askForHelp()
  await expect(ada.button('Go there')).toBeVisible()
  ben.leave()
  await expect(ada.rosterEntry('Ben')).toHaveCount(0)
  expect(await places()).toEqual(before)

  await ada.button('Mute').focus()
  for (let repeats = 0; repeats < 4; repeats++) await page.keyboard.down('Enter')
  await page.keyboard.up('Enter')
  await expect(ada.button('Unmute')).toBeVisible()
  await ada.button('Remove Cleo').focus()
  for (let repeats = 0; repeats < 4; repeats++) await page.keyboard.down('Enter')
  await page.keyboard.up('Enter')
  await expect(page.getByRole('dialog')).toContainText('Remove Cleo?')
})

test('a tap does not hit a control that has just moved under the finger @long', async ({
  server,
  openTab,
  silentGuests,
}) => {
  const ada = await openTab('Ada', { hasTouch: true, viewport: { width: 360, height: 740 } })
  const { page } = ada
  const link = await ada.host(server.url)
  const [ben] = await silentGuests(['Ben'], link)
  await expect(ada.button('Admit Ben')).toBeInViewport()
  await knockInTurn(ada, link, silentGuests, ['Cleo', 'Dev'])
  const spot = await middleOf(ada.button('Admit Ben'))
  await page.mouse.move(0, 0)

  await withTimeStopped(ada, async () => {
    ben.leave()
    await expect(waitingNames(ada)).toHaveText(['Cleo', 'Dev'])
    await page.touchscreen.tap(...spot)
  })
  await ada.button('Deny Dev').tap()
  await expect(waitingNames(ada)).toHaveText(['Cleo'])
  await ada.button('Admit Cleo').tap()
  await ada.panel('People').tap()
  await expect(ada.rosterEntry('Cleo')).toBeVisible()
})
