// What an earlier release left in browsers, in a key file and in an invite link must still open.
import { earlier, linkOn, openWith } from './support/earlier-release.ts'
import { expect, test } from './support/fixtures.ts'

test('an earlier release’s stored keys host their meeting, and its co-host is admitted at once and can lead @long', async ({
  server,
  openTab,
}) => {
  const [ada, ben] = [await openTab('Ada'), await openTab('Ben')]
  await openWith(earlier.host, ada, server)
  expect(await ada.inviteLink()).toBe(linkOn(server))
  await expect.poll(() => ada.page.evaluate(() => window.soundCard.asked[0]?.noiseSuppression)).toBe(false)
  await openWith(earlier.coHost, ben, server)
  await ben.hears('Ada')
  await expect(ben.rosterEntry('Ada')).toContainText('recognised')
  await expect(ada.rosterEntry('Ben')).toContainText('co-host')

  await ada.page.close()
  expect(await ben.inviteLink()).toBe(linkOn(server))
})

test('an earlier release’s key file hosts the meeting of that release’s invite link', async ({
  server,
  openTab,
  silentGuests,
}) => {
  const ada = await openTab('Ada')
  const { page } = ada
  await page.goto(server.url)
  await page.getByText('Your meetings').click()
  await ada.button('Import keys').click()
  await page
    .getByLabel('Key file')
    .setInputFiles({ name: 'keys.json', mimeType: 'application/json', buffer: Buffer.from(earlier.keyFile) })
  await page.getByLabel('Passphrase').fill(earlier.passphrase)
  await ada.button('Unlock and import').click()
  await expect(page.getByRole('dialog')).toContainText('Imported your host key and 1 meeting')
  await ada.button('Close').click()
  await ada.button('Start Board').click()
  await ada.join()
  await expect(page.getByLabel('Invite link')).toHaveValue(linkOn(server))
  await silentGuests(['Cleo'], linkOn(server), ada)
  await expect(ada.rosterEntry('Cleo')).toBeVisible()
})
