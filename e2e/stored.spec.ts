// What an earlier release left in browsers, in a key file and in an invitation still opens.
import { readFileSync } from 'node:fs'
import { expect, test } from './support/fixtures.ts'

const earlier = JSON.parse(readFileSync(new URL('data/written-by-3d4da66.json', import.meta.url), 'utf8'))
const linkOn = ({ url }) => `${url}join${new URL(earlier.link).hash}`

async function openWith(stored, tab, server) {
  await tab.page.goto(`${server.url}healthz`)
  await tab.page.evaluate((areas) => {
    for (const [area, items] of Object.entries(areas)) Object.assign(window[area], items)
  }, stored)
  await tab.page.goto(linkOn(server))
  await expect(tab.page.getByLabel('Your name')).toHaveValue(tab.name)
  await tab.button('Join').click()
}

test('stored keys host their meeting, whose co-host comes back unasked, is known on a line, and can lead @long', async ({
  server,
  openTab,
}) => {
  const [ada, ben] = [await openTab('Ada'), await openTab('Ben')]
  await openWith(earlier.host, ada, server)
  await expect(ada.page.getByLabel('Invite link')).toHaveValue(linkOn(server))
  expect(await ada.page.evaluate(() => window.soundCard.asked[0].noiseSuppression)).toBe(false)
  await openWith(earlier.coHost, ben, server)
  await ben.hears('Ada')
  await expect(ben.rosterEntry('Ada')).toContainText('recognised')
  await expect(ada.rosterEntry('Ben')).toContainText('co-host')

  await ada.button('Call Ben privately').click()
  await ben.button('Answer Ada').click()
  for (const tab of [ada, ben]) {
    await expect(tab.notices).toContainText('You are on a private line')
    await expect(tab.notices).not.toContainText(/has not met their key|not the key/)
  }
  await ada.page.getByRole('region', { name: 'Private line' }).getByRole('button', { name: /code/i }).click()
  await expect(ada.page.getByRole('dialog').locator('code')).toHaveText(earlier.contactCode)

  await ada.page.close()
  await expect(ben.page.getByLabel('Invite link')).toHaveValue(linkOn(server))
})

test('an earlier key file hosts the meeting of an earlier link', async ({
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
